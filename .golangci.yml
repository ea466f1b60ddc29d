version: "2"

run:
  timeout: 30m

linters:
  # errcheck, govet, ineffassign, staticcheck and unused.
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - gocritic
    - misspell
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - usestdlibvars
    - wastedassign
  settings:
    depguard:
      rules:
        runtime:
          files: ["**/pkg/runtime/**", "**/pkg/apis/**", "!$test"]
          deny:
            - pkg: github.com/jetway-io/jetway/internal/generator
              desc: a provider binary must not link the generator
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      rules:
        - name: context-as-argument
          arguments:
            - allowTypesBefore: "*testing.T,testing.TB"
        - name: error-return
        - name: error-strings
        - name: exported
          arguments: [disableStutteringCheck] # schema.Schema and the like read well.
        - name: indent-error-flow
        - name: package-comments
        - name: receiver-naming
        - name: superfluous-else
  exclusions:
    generated: strict
    presets:
      # Errors from Close, Flush, os.Remove and printing, where nothing could be done about them.
      - std-error-handling

formatters:
  enable:
    - gofmt
    - goimports
  settings:
    goimports:
      local-prefixes: [github.com/jetway-io/jetway]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
