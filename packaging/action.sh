#!/usr/bin/env bash
# The steps of action.yml.
set -euo pipefail
bin=$RUNNER_TEMP/chartfit-bin

# identify names the source, so that the program built from it can be cached.
identify() {
  cd "$GITHUB_ACTION_PATH"
  local hash
  hash=$(find go.mod go.sum plugin.yaml cmd recommend render rules -type f | LC_ALL=C sort | tr '\n' '\0' |
    xargs -0 cat | git hash-object --stdin)
  echo "hash=$hash" >>"$GITHUB_OUTPUT"
  echo "go=$(sed -n 's/^go \([0-9]*\.[0-9]*\).*/\1/p' go.mod)" >>"$GITHUB_OUTPUT"
}

install() {
  if [[ -n $CHARTFIT_RELEASE_URL || ! -x $bin/chartfit ]]; then
    sh "$GITHUB_ACTION_PATH/packaging/install.sh" "$bin"
  fi
  echo "$bin" >>"$GITHUB_PATH"
}

lint() {
  local base=$INPUT_BASE reports line words status=0
  if [[ $base == auto ]]; then
    base=${MERGE_QUEUE_BASE:-${GITHUB_BASE_REF:+origin/$GITHUB_BASE_REF}}
  fi
  reports=$(mktemp -d "$RUNNER_TEMP/chartfit.XXXXXX")
  set -- --output=github "--fail-on=$INPUT_FAIL_ON" ${base:+"--base=$base"} \
    "--output=sarif=$reports/chartfit.sarif" "--output=markdown=$reports/chartfit.md"
  read -rd '' -a words <<<"$INPUT_ARGS" || true
  set -- "$@" ${words[@]+"${words[@]}"} --
  while read -r line; do
    [[ -z $line ]] || set -- "$@" "$line"
  done <<<"$INPUT_PATHS"

  "$bin/chartfit" lint "$@" || status=$?
  if [[ -s $reports/chartfit.md ]]; then
    cat "$reports/chartfit.md" >>"$GITHUB_STEP_SUMMARY"
    printf 'sarif=%s\nmarkdown=%s\n' "$reports/chartfit.sarif" "$reports/chartfit.md" >>"$GITHUB_OUTPUT"
  fi
  return "$status"
}

"$1"
