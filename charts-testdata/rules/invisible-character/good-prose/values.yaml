# Prix : 5 €
title: Bonjour !
"Prix net": 5
banner: |
  Bienvenue
    à bord : tous
