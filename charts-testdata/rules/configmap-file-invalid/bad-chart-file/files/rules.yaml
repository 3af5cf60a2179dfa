groups: 1
title: disk: full # want
