#!/bin/sh
# Usage: release-manifest.sh VERSION FILE
#
# Writes the plugin.yaml of a release archive: it has the release's version, and no hooks, since the
# archive holds the program.
set -eu
mkdir -p "$(dirname "$2")"
sed -e "s/^version: .*/version: $1/" -e '/^hooks:/,$d' plugin.yaml >"$2"
