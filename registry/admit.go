package registry

import (
	"fmt"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/base/linediff"
	"github.com/shelf-skills/shelf/internal/base/secret"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/skill"
)

// checkPublishable returns an error if the skill would break for those who install it,
// or would leak a secret.
func checkPublishable(bundle *skill.Bundle, dir, registry string) error {
	var blocking []string
	for _, problem := range bundle.Problems {
		if problem.Blocking {
			blocking = append(blocking, problemWithPath(dir, problem))
		}
	}

	for _, file := range bundle.Files {
		if line := linediff.Unresolved(file.Data); line > 0 {
			blocking = append(blocking, problemWithPath(dir, skill.Problem{File: file.Path, Line: line, Message: "a merge left a conflict here"}))
		}
	}

	if len(blocking) > 0 {
		return fault.New(fault.InvalidSkill, "%s", strings.Join(blocking, "\n")).
			WithHint("fix that, then check with: shelf lint %s", text.ShellWord(dir))
	}

	if why := unusableName(bundle.Skill); why != "" {
		problem := skill.Problem{File: bundle.Document, Line: bundle.Fields.Get("name").Line, Message: why}
		return fault.New(fault.InvalidName, "%s", problemWithPath(dir, problem)).
			WithHint("give it a name of letters, digits and hyphens, such as name: release-notes")
	}

	if err := refuseOwnRegistry(bundle, dir, registry); err != nil {
		return err
	}
	return refuseSecrets(bundle, dir)
}

func refuseSecrets(bundle *skill.Bundle, dir string) error {
	var secrets []string
	for _, file := range bundle.Files {
		for _, found := range secret.Scan(file.Path, file.Data) {
			secrets = append(secrets, fmt.Sprintf("%s:%d (%s)", filepath.Join(dir, file.Path), found.Line, found.Rule))
		}
	}

	if len(secrets) > 0 {
		return fault.New(fault.Secret, "%s holds what looks like a secret: %s", bundle.Folder, text.Some(secrets, 10)).
			WithHint("remove it, name its file in .skillignore, or, if it is no secret, write %s on its line", secret.AllowMarker)
	}
	return nil
}

func problemWithPath(dir string, problem skill.Problem) string {
	problem.File = filepath.Join(dir, problem.File)
	return problem.String()
}

// unusableName returns why a skill cannot be published under its name, or "". A name
// such as "PDF Tools" is allowed, since its folder name is easy to predict.
func unusableName(s *skill.Skill) string {
	alphanumeric := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
	hasUnsafeCharacter := strings.ContainsAny(s.Name, `/\`) || strings.ContainsFunc(s.Name, unicode.IsControl)

	switch {
	case s.Name == "":
		return "has no name, and some agents skip a skill without one"
	case hasUnsafeCharacter || !strings.ContainsFunc(s.Name, alphanumeric):
		return fmt.Sprintf("the name %q cannot be a folder's name", s.Name)
	case strings.EqualFold(s.Folder, "shelf"):
		return "the name shelf is reserved for the built-in skill"
	case s.Folder == CatalogRepository:
		return "the name " + CatalogRepository + " is reserved for a registry's catalog"
	case derivedPattern().MatchString(s.Folder):
		return fmt.Sprintf("the name %q ends in __ and 16 hex digits, which is reserved for derived repository names", s.Name)
	}
	return ""
}

// refuseOwnRegistry returns an error if the skill's files include the folder registry
// that it is being published to.
func refuseOwnRegistry(bundle *skill.Bundle, dir, registry string) error {
	root, err := filepath.Abs(dir)
	if err != nil || !filepath.IsAbs(registry) || !fsx.Within(root, registry) {
		return err
	}

	for _, file := range bundle.Files {
		if fsx.Within(registry, filepath.Join(root, file.Path)) {
			return fault.New(fault.InvalidSkill, "the registry %s is inside the skill, and would be published with it", registry).
				WithHint("move the registry, or name it in .skillignore")
		}
	}
	return nil
}
