package eval

import (
	"context"
	"os"
	"slices"
	"strings"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/internal/eval/cases"
	"github.com/shelf-skills/shelf/resolver"
	"github.com/shelf-skills/shelf/skill"
)

// NoSkill, as the version to run against, means the agent alone.
const NoSkill = "none"

// Baseline returns what a skill is run against, and its label. That is the
// version or folder that against names, or else the locked version of an
// installed skill that is edited. A nil bundle means the agent alone.
func Baseline(ctx context.Context, project *resolver.Project, subject *skill.Bundle, installed bool, against string) (*skill.Bundle, string, error) {
	if against == NoSkill || (against == "" && !installed) {
		return nil, "", nil
	}

	if against == "" {
		locked, err := project.FetchVersion(ctx, subject.Folder, "")
		if err != nil || locked == nil || sameToAgent(subject, locked) {
			return nil, "", err
		}
		return locked, "the locked version", nil
	}

	other, err := loadVersion(ctx, project, subject.Folder, against)
	if err != nil {
		return nil, "", err
	}
	if sameToAgent(subject, other) {
		return nil, "", fault.Usage("%s is the same as %s, so there is nothing to compare", subject.Folder, against).
			WithHint("name another version, or leave out --against")
	}
	return other, against, nil
}

func loadVersion(ctx context.Context, project *resolver.Project, name, against string) (*skill.Bundle, error) {
	// A bare word is a version, even where a folder has that name.
	if info, err := os.Stat(against); err == nil && info.IsDir() && strings.ContainsAny(against, `/\`) {
		return skill.Load(against)
	}
	return project.FetchVersion(ctx, name, against)
}

// sameToAgent passes over the cases, which no agent sees, and line endings, which git converts.
func sameToAgent(a, b *skill.Bundle) bool {
	return slices.EqualFunc(withoutCases(a), withoutCases(b), func(x, y skill.File) bool {
		return x.Path == y.Path && text.LF(string(x.Data)) == text.LF(string(y.Data))
	})
}

func withoutCases(bundle *skill.Bundle) []skill.File {
	return slices.DeleteFunc(slices.Clone(bundle.Files), func(file skill.File) bool {
		return strings.HasPrefix(file.Path, cases.Folder+"/")
	})
}
