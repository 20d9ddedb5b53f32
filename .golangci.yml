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
      # A package imports only those before it: leaves, skill, index, registry,
      # resolver, features (the rest of internal/), cmd. In each rule the longest
      # matching prefix wins, so the module is denied and then opened in part.
      rules:
        leaves:
          list-mode: lax
          files:
            - ${config-path}/internal/address/**
            - ${config-path}/internal/agent/**
            - ${config-path}/internal/hidden/**
            - ${config-path}/internal/fault/**
            - ${config-path}/internal/fsx/**
            - ${config-path}/internal/gitx/**
            - ${config-path}/internal/home/**
            - ${config-path}/internal/httpx/**
            - ${config-path}/internal/builtin/**
            - ${config-path}/internal/linediff/**
            - ${config-path}/internal/model/**
            - ${config-path}/internal/ocilayout/**
            - ${config-path}/internal/rank/**
            - ${config-path}/internal/secret/**
            - ${config-path}/internal/served/**
            - ${config-path}/internal/shell/**
            - ${config-path}/internal/testenv/**
            - ${config-path}/internal/text/**
            - ${config-path}/internal/tomldoc/**
            - ${config-path}/internal/transcript/**
          allow: &leaves
            - github.com/shelf-skills/shelf/internal/address
            - github.com/shelf-skills/shelf/internal/agent
            - github.com/shelf-skills/shelf/internal/hidden
            - github.com/shelf-skills/shelf/internal/fault
            - github.com/shelf-skills/shelf/internal/fsx
            - github.com/shelf-skills/shelf/internal/gitx
            - github.com/shelf-skills/shelf/internal/home
            - github.com/shelf-skills/shelf/internal/httpx
            - github.com/shelf-skills/shelf/internal/builtin
            - github.com/shelf-skills/shelf/internal/linediff
            - github.com/shelf-skills/shelf/internal/model
            - github.com/shelf-skills/shelf/internal/ocilayout
            - github.com/shelf-skills/shelf/internal/rank
            - github.com/shelf-skills/shelf/internal/secret
            - github.com/shelf-skills/shelf/internal/served
            - github.com/shelf-skills/shelf/internal/shell
            - github.com/shelf-skills/shelf/internal/testenv
            - github.com/shelf-skills/shelf/internal/text
            - github.com/shelf-skills/shelf/internal/tomldoc
            - github.com/shelf-skills/shelf/internal/transcript
          deny:
            - {pkg: github.com/shelf-skills/shelf/, desc: a leaf imports only other leaves}
        skill:
          list-mode: lax
          files: ["${config-path}/skill/**"]
          allow: *leaves
          deny:
            - {pkg: github.com/shelf-skills/shelf/index, desc: it comes after skill}
            - {pkg: github.com/shelf-skills/shelf/registry, desc: it comes after skill}
            - {pkg: github.com/shelf-skills/shelf/resolver, desc: it comes after skill}
            - {pkg: github.com/shelf-skills/shelf/cmd, desc: it comes after skill}
            - {pkg: github.com/shelf-skills/shelf/internal/, desc: features come after skill}
        index:
          list-mode: lax
          files: ["${config-path}/index/**"]
          allow: *leaves
          deny:
            - {pkg: github.com/shelf-skills/shelf/registry, desc: it comes after index}
            - {pkg: github.com/shelf-skills/shelf/resolver, desc: it comes after index}
            - {pkg: github.com/shelf-skills/shelf/cmd, desc: it comes after index}
            - {pkg: github.com/shelf-skills/shelf/internal/, desc: features come after index}
        registry:
          list-mode: lax
          files: ["${config-path}/registry/**"]
          allow: *leaves
          deny:
            - {pkg: github.com/shelf-skills/shelf/resolver, desc: it comes after registry}
            - {pkg: github.com/shelf-skills/shelf/cmd, desc: it comes after registry}
            - {pkg: github.com/shelf-skills/shelf/internal/, desc: features come after registry}
        resolver:
          list-mode: lax
          files: ["${config-path}/resolver/**"]
          allow: *leaves
          deny:
            - {pkg: github.com/shelf-skills/shelf/cmd, desc: it comes after resolver}
            - {pkg: github.com/shelf-skills/shelf/internal/, desc: features come after resolver}
        features:
          list-mode: lax
          files: ["${config-path}/internal/**"]
          deny:
            - {pkg: github.com/shelf-skills/shelf/cmd, desc: nothing imports the command}
        offline:
          list-mode: lax
          files: ["${config-path}/skill/**", "${config-path}/index/**"]
          deny:
            - {pkg: net/http, desc: skill and index use no network}
            - {pkg: github.com/shelf-skills/shelf/internal/httpx, desc: skill and index use no network}
            - {pkg: github.com/shelf-skills/shelf/internal/model, desc: skill and index use no network}
