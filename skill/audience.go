package skill

import (
	"path"
	"slices"
	"strings"
)

// markWithheld sets Withheld on the skills that serve the tree's own authors.
// A skill's place counts only if the tree offers other skills: many keep all
// that they share in an agent's folder.
func markWithheld(found []Found) {
	offersOthers := slices.ContainsFunc(found, func(f Found) bool {
		return !f.Internal && !f.Nested && authorsPlace(f.Dir) == ""
	})

	for i, f := range found {
		if f.Internal {
			found[i].Withheld = "it is marked metadata.internal"
		} else if offersOthers {
			found[i].Withheld = authorsPlace(f.Dir)
		}
	}
}

// authorsPlace says why a skill in dir is not for others, or returns "".
func authorsPlace(dir string) string {
	parents := strings.Split(path.Dir(dir), "/")
	inDotFolder := len(parents) > 1 && strings.HasPrefix(parents[0], ".")
	if inDotFolder && parents[1] == "skills" {
		return "it is in " + parents[0] + "/skills, for the source's own agents"
	}

	for _, parent := range parents {
		switch parent {
		case "skills", "plugins": // the folders beneath are named for their subject, which may be testing
			return ""
		case "test", "tests", "__tests__", "testdata", "fixtures", "__fixtures__":
			return "it is among the source's tests"
		}
	}
	return ""
}
