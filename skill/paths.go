package skill

import (
	"io/fs"
	"path"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/fsx"
)

// litterIn returns the part of name that ends in litter, or "".
func litterIn(name string) string {
	end := 0
	for segment := range strings.SplitSeq(name, "/") {
		end += len(segment)
		if fsx.Litter(segment) {
			return name[:end]
		}
		end++
	}
	return ""
}

// checkPath refuses a path that could land outside the skill on any platform.
func checkPath(name string) error {
	var why string
	switch {
	case path.IsAbs(name) || (len(name) > 2 && name[1:3] == ":/"):
		why = "is absolute"
	case strings.Contains("/"+name+"/", "/../"):
		why = `has ".." in it`
	case !fs.ValidPath(name) || name == ".":
		why = "is not a plain relative path in UTF-8"
	case strings.ContainsFunc(name, func(r rune) bool { return r == '\\' || unicode.IsControl(r) }):
		why = "has a backslash or a control character in it"
	default:
		return nil
	}

	return fault.New(fault.UnsafePath, "the path %q %s", name, why)
}

// A pathChecker validates one skill's paths. Packing and unpacking use the same rules.
type pathChecker struct {
	spellings map[string]string // folded path to first spelling; a folder's ends in "/"
}

func (c *pathChecker) add(name string) error {
	if err := checkPath(name); err != nil {
		return err
	}
	if strings.Count(name, "/") > MaxDepth {
		return overLimit("%s is deeper than the limit of %d folders", name, MaxDepth)
	}
	if litter := litterIn(name); litter != "" {
		return fault.New(fault.UnsafePath, "%q cannot be part of a skill", litter)
	}
	if c.spellings == nil {
		c.spellings = map[string]string{}
	}

	for suffix := ""; name != "."; name, suffix = path.Dir(name), "/" {
		first, taken := c.spellings[fold(name)]
		if taken && suffix == "/" && first == name+"/" {
			break
		}
		if taken {
			return fault.New(fault.UnsafePath, "%q and %q collide: they are one name where case is ignored, as on macOS and Windows", first, name+suffix)
		}

		c.spellings[fold(name)] = name + suffix
	}

	return nil
}

// fold normalizes case and Unicode form, so that names which some file system treats
// as the same compare equal.
func fold(name string) string { return strings.ToLower(strings.ToUpper(norm.NFC.String(name))) }
