package source

import (
	"slices"

	"github.com/shelf-skills/shelf/skill"
)

// CodeGitIgnored marks a file that git ignores, in a version that was locked with it.
const CodeGitIgnored = "git-ignored"

// Lacking picks the problems that name content which a skill lacks.
func Lacking(problems []skill.Problem) []skill.Problem {
	return slices.DeleteFunc(slices.Clone(problems), func(problem skill.Problem) bool {
		return problem.Code != skill.CodeLFSPointer && problem.Code != skill.CodeEmptySubmodule
	})
}

// A fileTree is a tree whose skills are picked from its files. A site lists them ready-made.
type fileTree interface {
	LoadAsIs(dir string) (*skill.Bundle, error)
}

// LoadLocked reads the skill in a folder. If it lacks the locked hash, it is read
// again with its private files, which an older shelf may have locked with it.
func (s *Snapshot) LoadLocked(dir, hash string) (*skill.Bundle, error) {
	bundle, err := s.Load(dir)
	files, isTree := s.tree.(fileTree)
	matches := err == nil && bundle.Hash() == hash
	if matches || !isTree {
		return bundle, err
	}

	whole, wholeErr := files.LoadAsIs(dir)
	if wholeErr != nil || whole.Hash() != hash {
		return bundle, err
	}

	if err == nil {
		for _, out := range bundle.LeftOut {
			if out.Reason == skill.ReasonGitIgnored {
				whole.Problems = append(whole.Problems, skill.Problem{Code: CodeGitIgnored, File: out.Path, Message: out.Reason})
			}
		}
	}
	return whole, nil
}
