version: 2
project_name: shelf

builds:
  - main: ./cmd/shelf
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    env: [CGO_ENABLED=0]
    flags: [-trimpath]
    ldflags: ["-s -X github.com/shelf-skills/shelf/cmd/internal/cli.version=v{{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [tar.gz]
    format_overrides:
      - {goos: windows, formats: [zip]}
    files: [README.md, CHANGELOG.md, CONTRIBUTING.md, docs]

checksum:
  name_template: checksums.txt

release:
  github: {owner: shelf-skills, name: shelf}
  draft: true
  prerelease: auto
