# Copy to .github/workflows/. Set the variable CHARTFIT_REPOSITORY to the owner/name of chartfit's
# repository, and CHARTFIT_REF to the commit to use.
name: Lint charts
on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read
  security-events: write

jobs:
  chartfit:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0 # --base needs the history
          persist-credentials: false
      - uses: actions/checkout@v6
        with:
          repository: ${{ vars.CHARTFIT_REPOSITORY }}
          ref: ${{ vars.CHARTFIT_REF }}
          path: .github/chartfit
          persist-credentials: false
      - id: chartfit
        uses: ./.github/chartfit
        with:
          fail-on: error
          # --fail-on-skipped keeps a release or values file that was not checked from passing.
          # --explore is for a repository of charts; take it out where you only deploy them.
          args: --fail-on-skipped --explore
      # Optional: code scanning. A pull request's report holds only new findings, so only full runs are uploaded.
      - if: ${{ !cancelled() && github.event_name == 'push' && steps.chartfit.outputs.sarif != '' }}
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: ${{ steps.chartfit.outputs.sarif }}
