# Copy into .gitlab-ci.yml. Set the variable CHARTFIT_GIT_URL to the URL of chartfit's repository, and
# CHARTFIT_REF to the commit or tag to use.
chartfit:
  image: golang:1.26
  variables:
    GIT_DEPTH: "0" # --base needs the history
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  cache:
    key: chartfit-$CHARTFIT_REF
    paths: [.chartfit-bin]
    when: always
  before_script:
    - |
      if [ ! -x .chartfit-bin/chartfit ]; then
        source=$(mktemp -d)
        git clone --quiet "$CHARTFIT_GIT_URL" "$source"
        git -C "$source" checkout --quiet "$CHARTFIT_REF"
        sh "$source/packaging/install.sh" .chartfit-bin
        rm -rf "$source"
      fi
  script:
    - base=${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}
    # --explore is for a repository of charts; take it out where you only deploy them.
    # GitLab compares this report with the default branch's, so it has to be complete.
    - .chartfit-bin/chartfit lint --explore --fail-on never -o gitlab >code-quality.json
    # --fail-on-skipped keeps a release or values file that was not checked from passing.
    - .chartfit-bin/chartfit lint --explore --fail-on-skipped ${base:+--base "$base"} -o junit=junit.xml
  artifacts:
    when: always
    reports:
      codequality: code-quality.json
      junit: junit.xml
