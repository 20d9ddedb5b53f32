package distill

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/shelf-skills/shelf/internal/agent/record"
	"github.com/shelf-skills/shelf/internal/agent/transcript"
	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/skill"
)

const maxBundled = 50

// A bundledFile is one that the job created, at its place in the draft.
type bundledFile struct {
	skill.File
	original string
	exact    bool // no command may have changed it after it was last written
}

// bundleFiles puts the files that the job created in assets/ or scripts/, the latest if there are too many.
func bundleFiles(files []record.File) ([]bundledFile, []Dropped) {
	var bundled []bundledFile
	var dropped []Dropped
	taken := map[string]bool{}

	for _, file := range slices.Backward(files) {
		switch {
		case !file.Created:
		case file.Private:
			dropped = append(dropped, leftOut(file.Path, "it is a credential file, or an agent's own"))
		case !file.Whole && (file.Content == "" || strings.Contains(file.Content, transcript.Gap)):
			dropped = append(dropped, leftOut(file.Path, "the conversation does not show how it finally stood"))
		case len(bundled) == maxBundled:
			dropped = append(dropped, leftOut(file.Path, fmt.Sprintf("a draft holds the last %d files", maxBundled)))
		default:
			placed := skill.File{Path: freePath(file, taken), Exec: strings.HasPrefix(file.Content, "#!"), Data: []byte(file.Content)}
			bundled = append(bundled, bundledFile{placed, file.Path, file.Whole})
		}
	}

	slices.Reverse(bundled)
	return bundled, dropped
}

func freePath(file record.File, taken map[string]bool) string {
	name := safeFileName(path.Base(strings.ReplaceAll(file.Path, `\`, "/")))
	extension := path.Ext(name)

	folder := "assets/"
	if strings.HasPrefix(file.Content, "#!") || isScriptName(name) {
		folder = "scripts/"
	}

	free := folder + name
	for n := 2; taken[strings.ToLower(free)]; n++ {
		free = fmt.Sprintf("%s%s-%d%s", folder, strings.TrimSuffix(name, extension), n, extension)
	}

	taken[strings.ToLower(free)] = true
	return free
}

func isScriptName(name string) bool {
	return slices.Contains(strings.Fields(".sh .bash .zsh .ps1 .bat .py .js .mjs .cjs .rb .pl .r .applescript"), strings.ToLower(path.Ext(name)))
}

// safeFileName gives a name that every system can hold, and that neither shelf nor git acts on.
func safeFileName(name string) string {
	const longest = 60

	runes := []rune(strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("._-", r) {
			return r
		}
		return '-'
	}, name))

	name = strings.TrimRight(string(runes[max(len(runes)-longest, 0):]), ".")

	isSpecial := strings.EqualFold(name, skill.FileName) || strings.HasPrefix(name, ".") || fsx.Litter(name)
	if isSpecial || !skill.SafeName(name) {
		return "example-" + strings.TrimPrefix(name, ".")
	}
	return name
}
