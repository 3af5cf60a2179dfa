#!/bin/sh
# Usage: sign.sh ARCHIVE VERSION IS_SNAPSHOT
#
# Writes ARCHIVE.prov, the signed provenance that Helm 4 verifies, with the GnuPG key CHARTFIT_SIGNING_KEY.
set -eu
if [ -z "${CHARTFIT_SIGNING_KEY:-}" ]; then
  [ "$3" = true ] && exit 0
  echo "set CHARTFIT_SIGNING_KEY, or release unsigned with --skip=sign" >&2
  exit 1
fi
sum=$(gpg --batch --with-colons --print-md SHA256 <"$1" | cut -d : -f 3 | tr 'A-F' 'a-f')
manifest=$(tar -xzOf "$1" plugin.yaml)
# Helm checks the download under its own name, and later the copy that it keeps under the second.
gpg --batch --yes --local-user "$CHARTFIT_SIGNING_KEY" --digest-algo SHA512 --clearsign --output "$1.prov" <<END
$manifest
...
files:
  $(basename "$1"): sha256:$sum
  chartfit-$2.tgz: sha256:$sum
END
