version: 2
project_name: chartfit

before:
  hooks:
    - sh packaging/release-manifest.sh {{ .Version }} bin/release/plugin.yaml

builds:
  - main: ./cmd/chartfit
    env: [CGO_ENABLED=0]
    flags: [-trimpath]
    ldflags: ["-s -w -X github.com/chartfit/chartfit/cmd/internal/command.version={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]

# Each archive is a Helm plugin as it stands, and flat, since Helm 3 creates no folders for it.
# Helm names the plugin's folder after what comes before "-VERSION".
archives:
  - formats: [tgz]
    name_template: "chartfit-{{ .Version }}-{{ .Os }}-{{ .Arch }}"
    files:
      - { src: bin/release/plugin.yaml, strip_parent: true }
      - plugin.complete
      - README*
      - LICENSE*

checksum:
  name_template: checksums.txt

signs:
  - artifacts: archive
    cmd: sh
    args: [packaging/sign.sh, "${artifact}", "{{ .Version }}", "{{ .IsSnapshot }}"]
    signature: "${artifact}.prov"

snapshot:
  version_template: "{{ incpatch .Version }}-snapshot"

release:
  github:
    owner: chartfit
    name: chartfit
  draft: true
