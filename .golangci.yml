version: "2"

run:
  tests: true

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

linters:
  default: standard
  enable:
    - bidichk
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - nilerr
    - nolintlint
    - unconvert
    - usestdlibvars
    - wastedassign
  exclusions:
    presets: [std-error-handling]
  settings:
    staticcheck:
      # Naming an embedded field often reads better than leaving it out.
      checks: [all, -QF1008, -ST1000, -ST1003, -ST1016, -ST1020, -ST1021, -ST1022]
    nolintlint:
      allow-unused: true
      require-explanation: true
      require-specific: true
    depguard:
      # The table in docs/architecture.md, by prefix. The longest matching
      # prefix wins, so each rule denies the module and then opens a part of it.
      rules:
        base:
          list-mode: lax
          files: ["${config-path}/internal/base/**"]
          allow:
            - github.com/shelf-skills/shelf/internal/base
            - github.com/shelf-skills/shelf/internal/testenv
          deny:
            - {pkg: github.com/shelf-skills/shelf/, desc: base imports only base}
        agent:
          list-mode: lax
          files: ["${config-path}/internal/agent/**"]
          allow:
            - github.com/shelf-skills/shelf/internal/base
            - github.com/shelf-skills/shelf/internal/testenv
            - github.com/shelf-skills/shelf/internal/agent
          deny:
            - {pkg: github.com/shelf-skills/shelf/, desc: agent imports only base}
        skill:
          list-mode: lax
          files: ["${config-path}/skill/**"]
          allow:
            - github.com/shelf-skills/shelf/internal/base
            - github.com/shelf-skills/shelf/internal/testenv
            - github.com/shelf-skills/shelf/skill
          deny:
            - {pkg: github.com/shelf-skills/shelf/, desc: skill imports only base}
        index:
          list-mode: lax
          files: ["${config-path}/index/**"]
          allow:
            - github.com/shelf-skills/shelf/internal/base
            - github.com/shelf-skills/shelf/internal/testenv
            - github.com/shelf-skills/shelf/internal/agent
            - github.com/shelf-skills/shelf/skill
            - github.com/shelf-skills/shelf/index
          deny:
            - {pkg: github.com/shelf-skills/shelf/, desc: index comes before registry and resolver}
        registry:
          list-mode: lax
          files: ["${config-path}/registry/**"]
          allow:
            - github.com/shelf-skills/shelf/internal/base
            - github.com/shelf-skills/shelf/internal/testenv
            - github.com/shelf-skills/shelf/internal/agent
            - github.com/shelf-skills/shelf/skill
            - github.com/shelf-skills/shelf/index
            - github.com/shelf-skills/shelf/registry
          deny:
            - {pkg: github.com/shelf-skills/shelf/, desc: registry comes before resolver}
        resolver:
          list-mode: lax
          files: ["${config-path}/resolver/**"]
          allow:
            - github.com/shelf-skills/shelf/internal/base
            - github.com/shelf-skills/shelf/internal/testenv
            - github.com/shelf-skills/shelf/internal/agent
            - github.com/shelf-skills/shelf/skill
            - github.com/shelf-skills/shelf/index
            - github.com/shelf-skills/shelf/registry
            - github.com/shelf-skills/shelf/resolver
          deny:
            - {pkg: github.com/shelf-skills/shelf/, desc: a library imports no feature}
        memory:
          list-mode: lax
          files: ["${config-path}/internal/memory/**"]
          allow:
            - github.com/shelf-skills/shelf/internal/base
            - github.com/shelf-skills/shelf/internal/testenv
            - github.com/shelf-skills/shelf/internal/agent
            - github.com/shelf-skills/shelf/skill
            - github.com/shelf-skills/shelf/index
            - github.com/shelf-skills/shelf/registry
            - github.com/shelf-skills/shelf/resolver
            - github.com/shelf-skills/shelf/internal/memory
          deny:
            - {pkg: github.com/shelf-skills/shelf/, desc: it imports no other feature}
        audit:
          list-mode: lax
          files: ["${config-path}/internal/audit/**"]
          allow:
            - github.com/shelf-skills/shelf/internal/base
            - github.com/shelf-skills/shelf/internal/testenv
            - github.com/shelf-skills/shelf/internal/agent
            - github.com/shelf-skills/shelf/skill
            - github.com/shelf-skills/shelf/index
            - github.com/shelf-skills/shelf/registry
            - github.com/shelf-skills/shelf/resolver
            - github.com/shelf-skills/shelf/internal/audit
          deny:
            - {pkg: github.com/shelf-skills/shelf/, desc: it imports no other feature}
        lint:
          list-mode: lax
          files: ["${config-path}/internal/lint/**"]
          allow:
            - github.com/shelf-skills/shelf/internal/base
            - github.com/shelf-skills/shelf/internal/testenv
            - github.com/shelf-skills/shelf/internal/agent
            - github.com/shelf-skills/shelf/skill
            - github.com/shelf-skills/shelf/index
            - github.com/shelf-skills/shelf/registry
            - github.com/shelf-skills/shelf/resolver
            - github.com/shelf-skills/shelf/internal/lint
          deny:
            - {pkg: github.com/shelf-skills/shelf/, desc: it imports no other feature}
        server:
          list-mode: lax
          files: ["${config-path}/internal/server/**"]
          allow:
            - github.com/shelf-skills/shelf/internal/base
            - github.com/shelf-skills/shelf/internal/testenv
            - github.com/shelf-skills/shelf/internal/agent
            - github.com/shelf-skills/shelf/skill
            - github.com/shelf-skills/shelf/index
            - github.com/shelf-skills/shelf/registry
            - github.com/shelf-skills/shelf/resolver
            - github.com/shelf-skills/shelf/internal/server
          deny:
            - {pkg: github.com/shelf-skills/shelf/, desc: it imports no other feature}
        eval:
          list-mode: lax
          files: ["${config-path}/internal/eval/**"]
          allow:
            - github.com/shelf-skills/shelf/internal/base
            - github.com/shelf-skills/shelf/internal/testenv
            - github.com/shelf-skills/shelf/internal/agent
            - github.com/shelf-skills/shelf/skill
            - github.com/shelf-skills/shelf/index
            - github.com/shelf-skills/shelf/registry
            - github.com/shelf-skills/shelf/resolver
            - github.com/shelf-skills/shelf/internal/audit
            - github.com/shelf-skills/shelf/internal/connect/setup
            - github.com/shelf-skills/shelf/internal/eval
          deny:
            - {pkg: github.com/shelf-skills/shelf/, desc: of the other features it imports only audit and setup}
        view:
          list-mode: lax
          files: ["${config-path}/internal/view/**"]
          deny:
            - {pkg: github.com/shelf-skills/shelf/internal/server, desc: what the two pages share is in base/page}
        joining:
          list-mode: lax
          files: ["${config-path}/internal/learn/**", "${config-path}/internal/connect/**"]
          deny:
            - {pkg: github.com/shelf-skills/shelf/internal/view, desc: only commands import the view}
        features:
          list-mode: lax
          files: ["${config-path}/internal/**"]
          deny:
            - {pkg: github.com/shelf-skills/shelf/cmd, desc: nothing imports the commands}
        commands:
          list-mode: lax
          files: ["${config-path}/cmd/internal/**", "!${config-path}/cmd/internal/cli/**"]
          allow:
            - github.com/shelf-skills/shelf/cmd/internal/app
            - github.com/shelf-skills/shelf/cmd/internal/changes
            - github.com/shelf-skills/shelf/cmd/internal/cmdutil
            - github.com/shelf-skills/shelf/cmd/internal/complete
            - github.com/shelf-skills/shelf/cmd/internal/conversations
          deny:
            - {pkg: github.com/shelf-skills/shelf/cmd/, desc: only cli imports a group of commands}
        offline:
          list-mode: lax
          files: ["${config-path}/skill/**", "${config-path}/index/**"]
          deny:
            - {pkg: net/http, desc: skill and index use no network}
            - {pkg: github.com/shelf-skills/shelf/internal/base/httpx, desc: skill and index use no network}
            - {pkg: github.com/shelf-skills/shelf/internal/agent/model, desc: skill and index use no network}
