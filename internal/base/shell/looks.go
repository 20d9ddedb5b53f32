package shell

import (
	"path"
	"slices"
	"strings"
)

var (
	lookers = strings.Fields(`[ awk basename cat cd cut date df diff dirname du echo env false fd file find grep head jq ls lsof
		nl pgrep printf ps pwd readlink realpath rg sed sleep sort stat tail test tr tree true type uname uniq wc which whoami xargs
		Get-ChildItem Get-Content Select-String`)
	gitLookers = strings.Fields("blame branch diff grep log ls-files remote rev-parse show status")
)

// OnlyLooks reports whether the program is one that agents use to look around, in any project and for any job.
func (c Command) OnlyLooks() bool {
	if c.Assigns {
		return true
	}

	program := path.Base(c.Words[0])
	if program == "git" {
		return slices.ContainsFunc(c.Words[1:min(len(c.Words), 4)], func(word string) bool { return slices.Contains(gitLookers, word) })
	}
	return slices.Contains(lookers, program)
}
