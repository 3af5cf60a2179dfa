# Copy to .github/workflows/, and edit the env block. Set CHARTFIT_REPOSITORY and CHARTFIT_REF as for
# github-lint.yml. The runner must be able to reach Prometheus.
name: Rightsize
on:
  schedule:
    - cron: "17 5 * * 1"
  workflow_dispatch:

permissions:
  contents: write
  pull-requests: write

concurrency: rightsize

env:
  CHART: charts/shop
  VALUES: environments/prod.yaml
  RELEASE: shop
  NAMESPACE: shop
  BRANCH: rightsize/shop

jobs:
  rightsize:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/checkout@v4
        with:
          repository: ${{ vars.CHARTFIT_REPOSITORY }}
          ref: ${{ vars.CHARTFIT_REF }}
          path: .github/chartfit
          persist-credentials: false
      - uses: ./.github/chartfit
        with:
          install-only: true
      - name: Edit the values file
        env:
          PROMETHEUS_URL: ${{ vars.PROMETHEUS_URL }}
          CHARTFIT_PROMETHEUS_TOKEN: ${{ secrets.PROMETHEUS_TOKEN }}
        run: |
          chartfit recommend "$CHART" -f "$VALUES" --release "$RELEASE" -n "$NAMESPACE" \
            --prometheus "$PROMETHEUS_URL" --write -o markdown >"$RUNNER_TEMP/evidence.md"
      - name: Open or update the pull request
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          if git diff --quiet -- "$VALUES"; then
            echo "Nothing to change."
            exit 0
          fi
          git switch -C "$BRANCH"
          git -c user.name='github-actions[bot]' -c user.email='github-actions[bot]@users.noreply.github.com' \
            commit -m "Rightsize $RELEASE" -- "$VALUES"
          git push --force origin "$BRANCH"
          open=$(gh pr list --head "$BRANCH" --json number --jq '.[0].number // empty')
          if [ -n "$open" ]; then
            gh pr edit "$open" --body-file "$RUNNER_TEMP/evidence.md"
          else
            gh pr create --head "$BRANCH" --title "Rightsize $RELEASE" --body-file "$RUNNER_TEMP/evidence.md"
          fi
