package page

import (
	"bytes"
	"fmt"
	"html/template"
	"io"
	"net/url"
	"path"
	"strings"
	"unicode"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/extension"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/renderer"
	"github.com/yuin/goldmark/v2/renderer/html"
	"github.com/yuin/goldmark/v2/text"
	"github.com/yuin/goldmark/v2/util"
)

const (
	maxMarkdown    = 256 << 10
	maxInlineWork  = 200_000_000 // each paragraph's markup characters times its length
	maxTableCells  = 100_000
	maxNesting     = 160       // characters of indentation, quote marks and bullets before a line
	maxBlockWork   = 1_000_000 // each line's nesting, summed
	maxDestination = 2048
	maxLinkBytes   = 1 << 20 // one definition can be used many times
)

// Markdown turns untrusted Markdown into HTML that runs, loads and hides nothing.
// fileURL gives the address of a path relative to the document, or "" for none; it may be nil.
// The result is empty for text that would take too long.
func Markdown(source string, fileURL func(relative string) string) template.HTML {
	source = Shown(source)
	if !withinParseLimits(source) {
		return ""
	}

	data := []byte(source)
	syntax := parser.WithExtensions(extension.NewTableParser(), extension.NewStrikethroughParser(), extension.NewTaskListItemParser())
	document := parser.New(syntax).Parse(data)
	revealEntities(document, data)
	keepExtraCells(document, data)

	markup := html.WithExtensions(
		// The default is a style attribute, which the page's policy forbids.
		extension.NewTableHTMLRenderer(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute)),
		extension.NewStrikethroughHTMLRenderer(),
		extension.NewTaskListItemHTMLRenderer(),
		&inertNodes{fileURL: fileURL, headings: map[string]int{}})

	var out bytes.Buffer
	if err := html.New(markup).Render(&out, data, document); err != nil {
		return ""
	}

	// What scrolls sideways must be reachable by keyboard.
	focusable := strings.NewReplacer("<pre>", `<pre tabindex="0">`, "<table>", `<table tabindex="0">`)
	return highlight(focusable.Replace(out.String()))
}

// withinParseLimits reports whether source can be parsed quickly. The parser cannot be
// interrupted, and takes quadratic time on some shapes of input.
func withinParseLimits(source string) bool {
	if len(source) > maxMarkdown {
		return false
	}

	var work, cells, blockWork int64
	var marks, size, columns, depth int64 // of the current paragraph
	for line := range strings.Lines(source) {
		blockWork += depth
		if strings.Trim(line, " \t\n") == "" {
			work, marks, size, columns = work+marks*size, 0, 0, 0
			continue
		}

		if size == 0 {
			depth = 0
		}

		prefix := line[:len(line)-len(strings.TrimLeft(line, " \t>-+*.)0123456789"))]
		nesting := len(prefix) - 2*strings.Count(prefix, "--") // a rule nests nothing
		if nesting > maxNesting {
			return false
		}

		depth = max(depth, int64(nesting))
		for _, mark := range []string{"[", "]", "*", "_", "~", "<", "`"} {
			marks += int64(strings.Count(line, mark))
		}

		size += int64(len(line))
		columns = max(columns, int64(strings.Count(line, "|")))
		cells += columns
	}

	return work+marks*size <= maxInlineWork && cells <= maxTableCells && blockWork <= maxBlockWork
}

// inertNodes renders the nodes that could run, load or hide something.
type inertNodes struct {
	fileURL   func(relative string) string
	headings  map[string]int
	linkBytes int
}

func (in *inertNodes) RendererOptions(*html.Config) []html.Option {
	var options []html.Option
	for kind, render := range map[ast.NodeKind]func(ast.Node, []byte, bool) string{
		ast.KindHeading: in.heading, ast.KindLink: in.link, ast.KindImage: in.image,
		ast.KindAutoLink: in.autoLink, ast.KindRawHTML: inlineHTML, ast.KindHTMLBlock: blockHTML,
		ast.KindLinkReferenceDefinition: definition, ast.KindCodeBlock: codeBlock,
	} {
		write := func(w io.Writer, source []byte, node ast.Node, entering bool, _ renderer.Context) (ast.WalkStatus, error) {
			_, err := io.WriteString(w, render(node, source, entering))
			return ast.WalkContinue, err
		}
		options = append(options, html.WithNodeRenderer(kind, html.NodeRendererFunc(write)))
	}
	return options
}

// heading is one level down, under the page's own title.
func (in *inertNodes) heading(node ast.Node, source []byte, entering bool) string {
	heading := node.(*ast.Heading)
	level := min(heading.Level+1, 6)
	if !entering {
		return fmt.Sprintf("</h%d>\n", level)
	}

	id := anchor(text.NewLinesFromSegments(heading.Source()).Str(source))
	in.headings[id]++
	if in.headings[id] > 1 {
		id = fmt.Sprintf("%s-%d", id, in.headings[id]-1)
	}
	return fmt.Sprintf(`<h%d id="%s">`, level, id)
}

// anchor has a prefix, so that no heading takes an id of the page.
func anchor(title string) string {
	return "md-" + strings.Map(func(r rune) rune {
		switch {
		case r == ' ':
			return '-'
		case r == '-', r == '_', unicode.IsLetter(r), unicode.IsDigit(r):
			return unicode.ToLower(r)
		}
		return -1
	}, strings.TrimSpace(title))
}

func (in *inertNodes) link(node ast.Node, source []byte, entering bool) string {
	if !entering {
		return "</a>" + targetNote(node, source)
	}
	return in.open(node.(*ast.Link).Destination.Value(source))
}

// image is a link to the image, since loading it would tell its host who is reading.
func (in *inertNodes) image(node ast.Node, source []byte, entering bool) string {
	_, linked := node.Parent().(*ast.Link)
	switch {
	case linked && entering:
		return "Image: "
	case linked:
		return targetNote(node, source)
	case entering:
		return in.open(node.(*ast.Image).Destination.Value(source)) + "Image: "
	}
	return "</a>" + targetNote(node, source)
}

func (in *inertNodes) autoLink(node ast.Node, source []byte, entering bool) string {
	if !entering {
		return "</a>"
	}

	link := node.(*ast.AutoLink)
	return in.open(link.Destination.Value(source)) + escaped(link.Label.Bytes(source))
}

// open starts a link, which has no address unless it is a safe one.
func (in *inertNodes) open(destination string) string {
	if len(destination) > maxDestination || in.linkBytes > maxLinkBytes {
		return "<a>"
	}

	in.linkBytes += len(destination)

	// URLEscape also writes "&" for HTML, which is done below.
	address := strings.ReplaceAll(string(util.URLEscape([]byte(destination))), "&amp;", "&")
	target, err := url.Parse(address)
	var href string
	switch {
	case err != nil:
	case target.Scheme == "https", target.Scheme == "http", target.Scheme == "mailto":
		return `<a rel="nofollow noreferrer" href="` + template.HTMLEscapeString(target.String()) + `">`
	case target.Scheme != "", target.Host != "", path.IsAbs(target.Path):
	case target.Path == "":
		href = "#" + anchor(target.Fragment)
	case in.fileURL != nil:
		href = in.fileURL(target.Path)
		if href != "" && target.Fragment != "" {
			href += "#" + anchor(target.Fragment)
		}
	}

	if href == "" {
		return "<a>"
	}
	return `<a href="` + template.HTMLEscapeString(href) + `">`
}
