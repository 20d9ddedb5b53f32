package pack

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/skill"
)

// The limits of an upload to Claude's apps.
const (
	maxFiles       = 200
	maxDescription = 1024
)

var (
	namePattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[a-z0-9-]{1,64}$`) })
	tagPattern  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`<[^<>\s][^<>]*>`) })
)

// UploadProblems lists why Claude's apps may refuse a skill that agents load.
// Their rules change without notice, so these are warnings.
func UploadProblems(bundle *skill.Bundle) []string {
	var problems []string
	add := func(format string, args ...any) { problems = append(problems, fmt.Sprintf(format, args...)) }

	if !namePattern().MatchString(bundle.Name) {
		add("its name is not 1 to 64 of a-z, 0-9 and hyphens")
	}
	if strings.Contains(bundle.Name, "claude") || strings.Contains(bundle.Name, "anthropic") {
		add("its name holds claude or anthropic, which are reserved")
	}

	if length := utf8.RuneCountInString(bundle.Description); length > maxDescription {
		add("its description has %d characters, and the limit is %d", length, maxDescription)
	}
	if tagPattern().MatchString(bundle.Description) {
		add("its description holds a tag in angle brackets")
	}
	if keys := unknownKeys(bundle.Fields); len(keys) > 0 {
		add("its frontmatter has keys outside the specification: %s", text.Some(keys, 8))
	}

	if len(bundle.Files) > maxFiles {
		add("it has %d files, and the limit is %d", len(bundle.Files), maxFiles)
	}
	if bundle.Document != skill.FileName || countDocuments(bundle.Files) > 1 {
		add("it does not have exactly one file named %s", skill.FileName)
	}
	return problems
}

func unknownKeys(fields skill.Fields) []string {
	specified := []string{"name", "description", "license", "compatibility", "metadata", "allowed-tools"}

	var unknown []string
	for _, field := range fields {
		if !slices.Contains(specified, field.Key) {
			unknown = append(unknown, field.Key)
		}
	}
	return unknown
}

func countDocuments(files []skill.File) int {
	count := 0
	for _, file := range files {
		if path.Base(file.Path) == skill.FileName {
			count++
		}
	}
	return count
}
