package skill

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/shelf-skills/shelf/internal/base/fsx"
)

// Leaves room for a suffix within the 255 bytes that file systems allow.
const maxFolderBytes = 200

// SafeName reports whether name can be a skill's folder on every platform:
// letters and digits of any script, with "-", "_" and "." between them.
func SafeName(name string) bool {
	unsafe := func(r rune) bool { return !wordRune(r) && !strings.ContainsRune("-_.", r) }
	if name == "" || len(name) > maxFolderBytes || strings.ContainsFunc(name, unsafe) {
		return false
	}

	badEdge := name[0] == '.' || name[0] == '-' || strings.HasSuffix(name, ".")
	return !badEdge && !windowsDevice(name) && !fsx.Litter(name)
}

func wordRune(r rune) bool {
	invisible := r > unicode.MaxASCII && unicode.In(r, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
	return (unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r)) && !invisible
}

func windowsDevice(name string) bool {
	stem, _, _ := strings.Cut(strings.ToLower(name), ".")
	numbered := len(stem) == 4 && (stem[:3] == "com" || stem[:3] == "lpt") && stem[3] >= '1' && stem[3] <= '9'
	return numbered || slices.Contains([]string{"con", "prn", "aux", "nul"}, stem)
}

// folderFor derives the installed name from a skill's name, else from its folder.
func folderFor(name, folder string) string {
	if SafeName(name) {
		return name
	}

	for _, candidate := range []string{slug(name), folder, slug(folder)} {
		if SafeName(candidate) {
			return candidate
		}
	}
	return withNameHash("skill", name+"/"+folder)
}

func slug(name string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !wordRune(r) }), "-")
}

// withNameHash appends a short hash of name to folder, for names that would share a
// folder.
func withNameHash(folder, name string) string {
	sum := sha256.Sum256([]byte(name))
	return fmt.Sprintf("%s-%x", strings.ToValidUTF8(folder[:min(len(folder), maxFolderBytes-7)], ""), sum[:3])
}
