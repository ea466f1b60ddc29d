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
        # docs/architecture.md draws these directions.
        text:
          files: ["**/internal/text/**", "!$test"]
          deny:
            - {pkg: github.com/jetway-io/jetway/internal/tf, desc: text imports no other area}
            - {pkg: github.com/jetway-io/jetway/internal/resource, desc: text imports no other area}
            - {pkg: github.com/jetway-io/jetway/internal/generator, desc: text imports no other area}
            - {pkg: github.com/jetway-io/jetway/internal/runtime, desc: text imports no other area}
            - {pkg: github.com/jetway-io/jetway/internal/tool, desc: text imports no other area}
            - {pkg: github.com/jetway-io/jetway/pkg, desc: text imports no other area}
        tf:
          files: ["**/internal/tf/**", "!$test"]
          deny:
            - {pkg: github.com/jetway-io/jetway/internal/resource, desc: tf knows only Terraform}
            - {pkg: github.com/jetway-io/jetway/internal/generator, desc: tf knows only Terraform}
            - {pkg: github.com/jetway-io/jetway/internal/runtime, desc: tf knows only Terraform}
            - {pkg: github.com/jetway-io/jetway/internal/tool, desc: tf knows only Terraform}
            - {pkg: github.com/jetway-io/jetway/pkg, desc: tf knows only Terraform}
            - {pkg: k8s.io, desc: tf knows only Terraform}
            - {pkg: sigs.k8s.io, desc: tf knows only Terraform}
            - {pkg: github.com/crossplane, desc: tf knows only Terraform}
        resource:
          files: ["**/internal/resource/**", "**/pkg/apis/**", "!$test"]
          deny:
            - {pkg: github.com/jetway-io/jetway/internal/generator, desc: both halves build on resource}
            - {pkg: github.com/jetway-io/jetway/internal/runtime, desc: both halves build on resource}
            - {pkg: github.com/jetway-io/jetway/internal/tool, desc: both halves build on resource}
            - {pkg: github.com/jetway-io/jetway/pkg/runtime, desc: both halves build on resource}
        generator:
          files: ["**/internal/generator/**", "!$test"]
          deny:
            - {pkg: github.com/jetway-io/jetway/internal/runtime, desc: the generator builds on tf and resource}
            - {pkg: github.com/jetway-io/jetway/internal/tool, desc: the generator builds on tf and resource}
            - {pkg: github.com/jetway-io/jetway/pkg/runtime, desc: the generator builds on tf and resource}
        runtime:
          files: ["**/internal/runtime/**", "**/pkg/runtime/**", "!$test"]
          deny:
            - {pkg: github.com/jetway-io/jetway/internal/generator, desc: a provider binary links no generator or tool}
            - {pkg: github.com/jetway-io/jetway/internal/tool, desc: a provider binary links no generator or tool}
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
