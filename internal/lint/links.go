package lint

import (
	"net/url"
	"path"
	"strings"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/parser"
	"golang.org/x/text/unicode/norm"

	"github.com/shelf-skills/shelf/skill"
)

// targets holds the paths of a skill's files and folders, by their lowercase form.
type targets map[string]string

func linkTargets(bundle *skill.Bundle) targets {
	all := targets{".": "."}
	for _, file := range bundle.Files {
		for name := norm.NFC.String(file.Path); name != "."; name = path.Dir(name) {
			all[strings.ToLower(name)] = name
		}
	}
	return all
}

func (c *checker) checkLinks(file, content string, all targets) {
	extension := strings.ToLower(path.Ext(file))
	isMarkdown := extension == ".md" || extension == ".markdown"
	if !isMarkdown || len(content) > skill.MaxDocumentSize {
		return
	}

	for folder := path.Dir(file); folder != "."; folder = path.Dir(folder) {
		if document := all[strings.ToLower(path.Join(folder, skill.FileName))]; path.Base(document) == skill.FileName {
			return // a nested skill's links start from its own folder
		}
	}

	first := 1
	if file == c.Document {
		content, first = c.Body, c.BodyLine
	}

	for _, link := range linksIn(content) {
		if name, ok := localPath(link.destination); ok {
			c.checkLink(file, first+link.line, name, all)
		}
	}
}

func (c *checker) checkLink(file string, line int, name string, all targets) {
	// The specification has paths start at the skill's folder; Markdown, at the file's.
	beside := path.Join(path.Dir(file), name)
	spelling := all[strings.ToLower(beside)]
	if spelling == beside || all[strings.ToLower(path.Clean(name))] == path.Clean(name) {
		return
	}

	outside, leaves := strings.CutPrefix(beside+"/", "../")
	sibling, _, _ := strings.Cut(outside, "/")

	switch {
	case leaves && c.isBeside(sibling):
	case leaves:
		c.add(Warning, "outside-link", file, line, "the link to %s leaves the skill, so it breaks once installed; if that is a skill, name it in shelf.requires", name)
	case spelling != "":
		c.add(Warning, "broken-link", file, line, "the link to %s breaks where case matters; the file is %s", name, spelling)
	default:
		c.add(Warning, "broken-link", file, line, "the link to %s leads to no file of the skill", name)
	}
}

type link struct {
	destination string
	line        int // counted from 0
}

func linksIn(content string) []link {
	if !strings.Contains(content, "](") && !strings.Contains(content, "]:") {
		return nil
	}

	content = limitLinksPerParagraph(content)
	var links []link
	line, counted := 0, 0
	source := []byte(content)
	document := parser.New().Parse(source)
	_ = ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) { // no visit fails
		var destination string
		switch node := node.(type) {
		case *ast.Link:
			destination = node.Destination.Value(source)
		case *ast.Image:
			destination = node.Destination.Value(source)
		}

		if entering && destination != "" {
			at := min(max(node.Pos(), counted), len(content))
			line, counted = line+strings.Count(content[counted:at], "\n"), at
			links = append(links, link{destination, line})
		}
		return ast.WalkContinue, nil
	})

	return links
}

// limitLinksPerParagraph empties the line on which a paragraph passes hundreds of
// links, since the parser's time grows with the square of their number.
func limitLinksPerParagraph(content string) string {
	const maxLinks = 500

	brackets := 0
	lines := strings.Split(content, "\n")
	for i, line := range lines {
		brackets += strings.Count(line, "]")
		if brackets > maxLinks || strings.Trim(line, " \t\r") == "" {
			lines[i], brackets = "", 0
		}
	}
	return strings.Join(lines, "\n")
}

// localPath gives the relative path that a link names. An address, an anchor
// and a template's blank, such as {file} or a bare "url", name none.
func localPath(destination string) (string, bool) {
	name := strings.TrimPrefix(destination, "${CLAUDE_SKILL_DIR}/")
	if end := strings.IndexAny(name, "#?"); end >= 0 {
		name = name[:end]
	}
	if unescaped, err := url.PathUnescape(name); err == nil {
		name = unescaped
	}

	blank := !strings.ContainsAny(name, "./") || strings.ContainsAny(name, "{}<>[]$*") || strings.Contains(name, "...")
	return norm.NFC.String(name), !blank && !strings.Contains(name, ":") && !strings.ContainsAny(name[:1], "/~")
}
