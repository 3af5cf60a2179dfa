#!/bin/sh
# Usage: install.sh FOLDER
#
# Puts the chartfit program into FOLDER. It builds this checkout with Go or, if CHARTFIT_RELEASE_URL
# names a folder of release files, downloads the archive for this platform and verifies its checksum.
set -eu

fail() {
  echo "chartfit: $*" >&2
  exit 1
}

[ $# -eq 1 ] || fail "usage: install.sh FOLDER"
mkdir -p "$1"
folder=$(cd "$1" && pwd)

build() {
  command -v go >/dev/null ||
    fail "building from source needs Go (https://go.dev/dl); install it, or install from a release archive"
  cd "$(dirname "$0")/.."
  version=$(sed -n 's/^version: *//p' plugin.yaml | tr -d '\r')
  if [ -e .git ] && commit=$(git rev-parse --short HEAD 2>/dev/null); then
    version=$version+$commit
  fi
  echo "Building chartfit $version; the first time takes a few minutes." >&2
  stamp=github.com/chartfit/chartfit/cmd/internal/command.version=$version
  CGO_ENABLED=0 go build -trimpath -ldflags "-s -w -X $stamp" -o "$folder/" ./cmd/chartfit
}

platform() {
  case $(uname -s) in
  Linux) os=linux ;;
  Darwin) os=darwin ;;
  MINGW* | MSYS* | CYGWIN*) os=windows ;;
  *) fail "there is no release for $(uname -s)" ;;
  esac
  case $(uname -m) in
  x86_64 | amd64) echo "$os-amd64" ;;
  aarch64 | arm64) echo "$os-arm64" ;;
  *) fail "there is no release for $(uname -m)" ;;
  esac
}

fetch() {
  curl --fail --silent --show-error --location --proto-redir =https --retry 2 \
    --output "$work/$1" --url "${CHARTFIT_RELEASE_URL%/}/$1" || fail "cannot download $1 from CHARTFIT_RELEASE_URL"
}

sha256() {
  if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi | cut -d ' ' -f 1
}

download() {
  platform=$(platform)
  work=$(mktemp -d)
  trap 'rm -rf "$work"' EXIT
  fetch checksums.txt
  entry=$(grep -E "^[0-9a-f]{64}  chartfit-[A-Za-z0-9.+-]+-$platform\.tgz\$" "$work/checksums.txt") ||
    fail "the release has no archive for $platform"
  archive=${entry##* }
  fetch "$archive"
  [ "$(sha256 <"$work/$archive")" = "${entry%% *}" ] ||
    fail "$archive does not match its checksum, so nothing was installed"
  mkdir "$work/unpacked"
  tar -xzf "$work/$archive" -C "$work/unpacked"
  mv -f "$work"/unpacked/chartfit* "$folder/"
}

if [ -n "${CHARTFIT_RELEASE_URL:-}" ]; then download; else build; fi
