package git

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/shelf-skills/shelf/internal/base/gitx"
)

// A setting is one line of git's configuration.
type setting struct {
	key, value string
	bare       bool // it has no =, which means true
}

// projectSettings returns the environment in which git, though it runs in the
// cache, has the user's settings as they apply in the project. They differ only
// through includeIf. The project's own settings, which can name programs, stay out.
func projectSettings(ctx context.Context, project, dir string) ([]string, error) {
	settings := userSettings(ctx, project)
	if !slices.ContainsFunc(settings, func(s setting) bool { return strings.HasPrefix(s.key, "includeif.") }) {
		return nil, nil
	}

	var content strings.Builder
	for _, s := range settings {
		content.WriteString(s.written())
	}

	file := filepath.Join(dir, "gitconfig")
	return []string{"GIT_CONFIG_GLOBAL=" + file, "GIT_CONFIG_SYSTEM=" + os.DevNull}, os.WriteFile(file, []byte(content.String()), 0o600)
}

// userSettings lists the system's and the user's settings in order, with what they include.
func userSettings(ctx context.Context, project string) []setting {
	cmd := gitx.Command(ctx, project, "config", "--list", "--show-scope", "-z")
	cmd.Env = environment()
	listing, err := cmd.Output()
	if err != nil {
		return nil // a broken project stops no fetch, and the fetch reports a missing git or a broken user's file
	}

	var settings []setting
	fields := strings.Split(string(listing), "\x00")
	for i := 0; i+1 < len(fields); i += 2 {
		if scope := fields[i]; scope == "system" || scope == "global" {
			key, value, hasValue := strings.Cut(fields[i+1], "\n")
			settings = append(settings, setting{key, value, !hasValue})
		}
	}
	return settings
}

// written is the setting as a file holds it. An include is left out, since its content is listed too.
func (s setting) written() string {
	section, name, ok := strings.Cut(s.key, ".")
	if !ok || section == "include" || section == "includeif" {
		return ""
	}

	if dot := strings.LastIndexByte(name, '.'); dot >= 0 {
		section, name = section+" "+quote(name[:dot]), name[dot+1:]
	}
	if s.bare {
		return fmt.Sprintf("[%s]\n%s\n", section, name)
	}
	return fmt.Sprintf("[%s]\n%s = %s\n", section, name, quote(s.value))
}

func quote(s string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace(s) + `"`
}
