version: "2"

run:
  tests: true

linters:
  default: standard
  enable:
    - bidichk
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - gocheckcompilerdirectives
    - makezero
    - misspell
    - nilnesserr
    - nolintlint
    - unconvert
    - usestdlibvars
  settings:
    depguard:
      rules:
        # Imports run one way: cmd, recommend, rules, render.
        render:
          files: ["${base-path}/render/**"]
          deny:
            - { pkg: github.com/chartfit/chartfit/rules, desc: render is the lowest layer }
            - { pkg: github.com/chartfit/chartfit/recommend, desc: render is the lowest layer }
            - { pkg: github.com/chartfit/chartfit/cmd, desc: render is the lowest layer }
        rules:
          files: ["${base-path}/rules/**"]
          deny:
            - { pkg: github.com/chartfit/chartfit/recommend, desc: rules builds on render alone }
            - { pkg: github.com/chartfit/chartfit/cmd, desc: rules builds on render alone }
        recommend:
          files: ["${base-path}/recommend/**"]
          deny:
            - { pkg: github.com/chartfit/chartfit/cmd, desc: libraries do not import the command }
        helm:
          files: ["$all", "!${base-path}/render/**"]
          deny:
            - { pkg: helm.sh/helm, desc: "only render imports Helm, so that a new SDK is one change" }
    misspell:
      # Charts in tests are misspelt on purpose.
      mode: restricted
    staticcheck:
      # The default, without QF, which holds an editor's refactorings and not faults.
      checks: [all, "-QF*", -ST1000, -ST1003, -ST1016, -ST1020, -ST1021, -ST1022]
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets:
      - std-error-handling

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
