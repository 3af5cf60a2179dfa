# The legacy form, which Helm 3 and Helm 4 both read.
name: chartfit
version: 0.1.0
usage: lint and rightsize a chart
description: Lints Helm charts, and sizes their requests, limits and autoscalers from Prometheus history.
platformCommand:
  - command: $HELM_PLUGIN_DIR/chartfit
  - os: windows
    command: $HELM_PLUGIN_DIR/chartfit.exe
hooks:
  install: sh "$HELM_PLUGIN_DIR/packaging/install.sh" "$HELM_PLUGIN_DIR"
  update: sh "$HELM_PLUGIN_DIR/packaging/install.sh" "$HELM_PLUGIN_DIR"
