version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errname
    - errorlint
    - gochecknoinits
    - gocritic
    - intrange
    - misspell
    - nilerr
    - nolintlint
    - predeclared
    - revive
    - sloglint
    - unconvert
    - usestdlibvars
    - wastedassign
  settings:
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      rules:
        - name: blank-imports
        - name: context-as-argument
          arguments: [{ allowTypesBefore: "*testing.T,testing.TB" }]
        - name: dot-imports
        - name: error-return
        - name: error-strings
        - name: indent-error-flow
        - name: package-comments
        - name: receiver-naming
        - name: superfluous-else
        - name: time-equal
        - name: unreachable-code
        - name: unused-parameter
        - name: var-naming
    # The architecture: data flows one way, from the cluster through the analysis to its views.
    # A lax rule allows what it does not deny, and the longest matching prefix decides.
    depguard:
      rules:
        rule-engine:
          list-mode: lax
          deny:
            - { pkg: github.com/prometheus/prometheus, desc: it brings three cloud SDKs }
        clientset:
          list-mode: lax
          deny:
            - { pkg: k8s.io/client-go/kubernetes, desc: every API group doubles the build time }
            - { pkg: k8s.io/client-go/informers, desc: every API group doubles the build time }
        client-go:
          list-mode: lax
          files: ["!$test", "!${config-path}/internal/source/**", "!${config-path}/test/**"]
          deny:
            - { pkg: k8s.io/client-go, desc: only a source talks to the API server }
        grafana:
          list-mode: lax
          files: ["!${config-path}/dashboards/**"]
          deny:
            - { pkg: github.com/grafana, desc: the SDK is for the dashboard generator alone }
        no-io:
          list-mode: lax
          files: ["${config-path}/internal/{base,model,engine,state,facts,words}/**", "!$test"]
          deny:
            - { pkg: os, desc: the analysis does no I/O }
            - { pkg: net, desc: the analysis does no I/O }
        # The layers: each imports itself and those above it.
        base:
          list-mode: lax
          files: ["${config-path}/internal/base/**", "!$test"]
          allow:
            - github.com/taint-exporter/taint-exporter/internal/base
          deny:
            - { pkg: github.com/taint-exporter/taint-exporter, desc: it is in a later layer }
        model:
          list-mode: lax
          files: ["${config-path}/internal/model/**", "!$test"]
          allow:
            - github.com/taint-exporter/taint-exporter/internal/base
            - github.com/taint-exporter/taint-exporter/internal/model
          deny:
            - { pkg: github.com/taint-exporter/taint-exporter, desc: it is in a later layer }
        engine:
          list-mode: lax
          files: ["${config-path}/internal/engine/**", "!$test"]
          allow:
            - github.com/taint-exporter/taint-exporter/internal/base
            - github.com/taint-exporter/taint-exporter/internal/model
            - github.com/taint-exporter/taint-exporter/internal/engine
          deny:
            - { pkg: github.com/taint-exporter/taint-exporter, desc: it is in a later layer }
        state:
          list-mode: lax
          files: ["${config-path}/internal/state/**", "!$test"]
          allow:
            - github.com/taint-exporter/taint-exporter/internal/base
            - github.com/taint-exporter/taint-exporter/internal/model
            - github.com/taint-exporter/taint-exporter/internal/engine
            - github.com/taint-exporter/taint-exporter/internal/state
          deny:
            - { pkg: github.com/taint-exporter/taint-exporter, desc: it is in a later layer }
        facts:
          list-mode: lax
          files: ["${config-path}/internal/facts/**", "!$test"]
          allow:
            - github.com/taint-exporter/taint-exporter/internal/base
            - github.com/taint-exporter/taint-exporter/internal/model
            - github.com/taint-exporter/taint-exporter/internal/engine
            - github.com/taint-exporter/taint-exporter/internal/state
            - github.com/taint-exporter/taint-exporter/internal/facts
          deny:
            - { pkg: github.com/taint-exporter/taint-exporter, desc: it is in a later layer }
        words:
          list-mode: lax
          files: ["${config-path}/internal/words/**", "!$test"]
          allow:
            - github.com/taint-exporter/taint-exporter/internal/base
            - github.com/taint-exporter/taint-exporter/internal/model
            - github.com/taint-exporter/taint-exporter/internal/engine
            - github.com/taint-exporter/taint-exporter/internal/state
            - github.com/taint-exporter/taint-exporter/internal/facts
            - github.com/taint-exporter/taint-exporter/internal/words
          deny:
            - { pkg: github.com/taint-exporter/taint-exporter, desc: it is in a later layer }
        outputs:
          list-mode: lax
          files: ["${config-path}/internal/output/**", "${config-path}/collector/**", "!$test"]
          allow:
            - github.com/taint-exporter/taint-exporter/internal/base
            - github.com/taint-exporter/taint-exporter/internal/model
            - github.com/taint-exporter/taint-exporter/internal/engine
            - github.com/taint-exporter/taint-exporter/internal/state
            - github.com/taint-exporter/taint-exporter/internal/facts
            - github.com/taint-exporter/taint-exporter/internal/words
            - github.com/taint-exporter/taint-exporter/internal/output
            - github.com/taint-exporter/taint-exporter/collector
          deny:
            - { pkg: github.com/taint-exporter/taint-exporter, desc: it is in a later layer }
        on-metrics:
          list-mode: lax
          files: ["${config-path}/alerts/**", "${config-path}/dashboards/**", "!$test"]
          allow:
            - github.com/taint-exporter/taint-exporter/internal/base
            - github.com/taint-exporter/taint-exporter/internal/model
            - github.com/taint-exporter/taint-exporter/internal/engine
            - github.com/taint-exporter/taint-exporter/internal/state
            - github.com/taint-exporter/taint-exporter/internal/facts
            - github.com/taint-exporter/taint-exporter/internal/words
            - github.com/taint-exporter/taint-exporter/internal/output
            - github.com/taint-exporter/taint-exporter/collector
            - github.com/taint-exporter/taint-exporter/alerts
          deny:
            - { pkg: github.com/taint-exporter/taint-exporter, desc: it is in a later layer }
        exporter:
          list-mode: lax
          files: ["${config-path}/exporter/**", "!$test"]
          allow:
            - github.com/taint-exporter/taint-exporter/internal/base
            - github.com/taint-exporter/taint-exporter/internal/model
            - github.com/taint-exporter/taint-exporter/internal/engine
            - github.com/taint-exporter/taint-exporter/internal/state
            - github.com/taint-exporter/taint-exporter/internal/facts
            - github.com/taint-exporter/taint-exporter/internal/words
            - github.com/taint-exporter/taint-exporter/internal/output
            - github.com/taint-exporter/taint-exporter/collector
            - github.com/taint-exporter/taint-exporter/alerts
          deny:
            - { pkg: github.com/taint-exporter/taint-exporter, desc: a source or the configuration is handed in by cmd }
        sources:
          list-mode: lax
          files: ["${config-path}/internal/source/**", "!$test"]
          allow:
            - github.com/taint-exporter/taint-exporter/internal/base
            - github.com/taint-exporter/taint-exporter/internal/model
            - github.com/taint-exporter/taint-exporter/internal/engine
            - github.com/taint-exporter/taint-exporter/internal/state
            - github.com/taint-exporter/taint-exporter/internal/source/kinds
            - github.com/taint-exporter/taint-exporter/internal/source/sample
            - github.com/taint-exporter/taint-exporter/internal/source/wire
          deny:
            - { pkg: github.com/taint-exporter/taint-exporter, desc: a source only feeds the state }
        config:
          list-mode: lax
          files: ["${config-path}/internal/config/**", "!$test"]
          allow:
            - github.com/taint-exporter/taint-exporter/internal/base
            - github.com/taint-exporter/taint-exporter/internal/model
            - github.com/taint-exporter/taint-exporter/internal/engine
            - github.com/taint-exporter/taint-exporter/internal/state
            - github.com/taint-exporter/taint-exporter/internal/facts
            - github.com/taint-exporter/taint-exporter/internal/words
            - github.com/taint-exporter/taint-exporter/internal/output
            - github.com/taint-exporter/taint-exporter/alerts
          deny:
            - { pkg: github.com/taint-exporter/taint-exporter, desc: the configuration only describes the layers above it }
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/taint-exporter/taint-exporter]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
