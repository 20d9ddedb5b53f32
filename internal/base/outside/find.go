package outside

import (
	"bytes"
	"net/url"
	"path"
	"strings"

	"github.com/shelf-skills/shelf/internal/base/lazy"
	"github.com/shelf-skills/shelf/internal/base/markdown"
	"github.com/shelf-skills/shelf/internal/base/text"
)

const (
	document   = "SKILL.md"
	pluginRoot = "CLAUDE_PLUGIN_ROOT"

	maxFileSize = 1 << 20
	maxLineSize = 16 << 10 // a longer line is data, or minified
	maxPerFile  = 200
)

var (
	// A path is an optional variable or placeholder, then the characters of file names.
	pathPattern = lazy.Regexp(`(?:(\$\{\w+\}|\$\w+|\{+\w+\}+|<[\w-]+>)"?/)?([\pL\pN_.%@+~/-]+)`)
	// These are the spellings of "this skill's folder".
	skillFolder = lazy.Regexp(`(?i)skill[_-]?(dir|root|path|home)|basedir`)
	// These are the parts of a skill that the specification names.
	intoSkill = lazy.Regexp(`^\.\./[^./][^/]*/(SKILL\.md$|(scripts|references|assets)(/|$))`)
	// The variable with no path after it.
	barePluginRoot = lazy.Regexp(pluginRoot + `(\}?[^}"/]|\}?$)`)
)

// Find lists the paths in one of a skill's files that leave the skill, each
// once. file is relative to the skill.
func Find(file string, data []byte) []Reference {
	content := candidateText(data)
	if content == "" {
		return nil
	}

	extension := strings.ToLower(path.Ext(file))
	isMarkdown := extension == ".md" || extension == ".markdown"
	s := scanner{file: file, isDocument: strings.EqualFold(file, document), seen: map[Reference]bool{}}
	s.explainsPlugins = strings.Contains(content, pluginRoot) && barePluginRoot().MatchString(content)

	var fence markdown.Fence
	for line := range strings.Lines(content) {
		s.line++
		s.inProse = isMarkdown && !fence.Scan(line)
		mayLeave := strings.Contains(line, "../") || strings.Contains(line, pluginRoot)
		if mayLeave && len(line) <= maxLineSize && len(s.found) < maxPerFile {
			s.scan(line)
		}
	}
	return s.found
}

// candidateText decodes a file only if a byte search shows that it may hold a reference.
func candidateText(data []byte) string {
	if len(data) > maxFileSize {
		return ""
	}

	isUTF16 := bytes.HasPrefix(data, []byte("\xff\xfe")) || bytes.HasPrefix(data, []byte("\xfe\xff"))
	if isUTF16 {
		return text.Decode(data)
	}

	mayLeave := bytes.Contains(data, []byte("../")) || bytes.Contains(data, []byte(pluginRoot))
	if !mayLeave || bytes.IndexByte(data, 0) >= 0 {
		return ""
	}
	return text.Decode(data)
}

type scanner struct {
	file            string
	isDocument      bool
	explainsPlugins bool // it speaks of the variable itself, so its paths may be examples

	line    int
	inProse bool

	found []Reference
	seen  map[Reference]bool // without their lines
}

func (s *scanner) scan(line string) {
	for _, at := range pathPattern().FindAllStringSubmatchIndex(line, -1) {
		variable, name := "", line[at[4]:at[5]]
		if at[2] >= 0 {
			variable = line[at[2]:at[3]]
		}

		reference, ok := s.read(line[:at[0]], variable, strings.TrimRight(name, "."))
		if ok && !s.seen[reference] {
			s.seen[reference] = true
			reference.Line = s.line
			s.found = append(s.found, reference)
		}
	}
}

// read makes a reference of a path, given the text before it, if it leaves the skill.
func (s *scanner) read(before, variable, name string) (Reference, bool) {
	r := Reference{File: s.file, Written: name}
	if variable != "" {
		r.Written = variable + "/" + name
	}

	if strings.Contains(variable, pluginRoot) {
		r.Target, r.InPlugin = path.Clean(name), true
		r.Certain = s.isDocument && !s.explainsPlugins
		return r, name != ""
	}

	if !strings.Contains(name, "../") || strings.Contains(name, "...") || strings.HasPrefix(name, "//") {
		return r, false
	}
	if unescaped, err := url.PathUnescape(name); err == nil {
		name = unescaped
	}

	r.Target = path.Join(path.Dir(s.file), name)
	switch {
	case skillFolder().MatchString(variable):
		r.Target, r.Certain = path.Clean(name), true
	case variable != "" || strings.HasPrefix(name, "/"): // as after $(dirname "$0"), which may be anywhere
	case s.inProse && opensLink(before):
		inTemplate := strings.HasPrefix(s.file, "assets/") // its links are those of the document made from it
		r.Link, r.Certain = true, !inTemplate
	default:
		r.Certain = s.isDocument && intoSkill().MatchString(r.Target)
	}

	leaves := strings.HasPrefix(r.Target, "../") && path.Base(r.Target) != ".."
	return r, leaves
}

// opensLink reports whether a link's destination comes next in a line of Markdown.
func opensLink(before string) bool {
	inCode := strings.Count(before, "`")%2 == 1
	before = strings.TrimRight(before, " <")
	return !inCode && (strings.HasSuffix(before, "](") || strings.HasSuffix(before, "]:"))
}
