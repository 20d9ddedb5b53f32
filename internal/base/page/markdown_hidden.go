package page

// Markdown has places for text that a renderer drops and an agent reads. This file shows each.

import (
	"bufio"
	"bytes"
	"html"

	"github.com/yuin/goldmark/ast"
	tables "github.com/yuin/goldmark/extension/ast"
	renderer "github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/util"
)

func escaped(source []byte) string { return html.EscapeString(string(source)) }

// inlineHTML shows tags and comments as text.
func inlineHTML(node ast.Node, source []byte, entering bool) string {
	if !entering {
		return ""
	}
	return escaped(node.(*ast.RawHTML).Segments.Value(source))
}

func blockHTML(node ast.Node, source []byte, entering bool) string {
	if !entering {
		return ""
	}

	block := node.(*ast.HTMLBlock)
	raw := escaped(block.Lines().Value(source))
	if block.HasClosure() {
		raw += escaped(block.ClosureLine.Value(source))
	}
	return `<pre class="markup">` + raw + "</pre>\n"
}

// definition shows a link's definition, which is also how a comment is written: [//]: # (text).
func definition(node ast.Node, _ []byte, entering bool) string {
	if !entering {
		return ""
	}

	link := node.(*ast.LinkReferenceDefinition)
	return `<p class="definition">[` + escaped(link.Label) + "]: " + escaped(target(link.Destination, link.Title)) + "</p>\n"
}

// fence shows the language, and any words after it, above the code.
func fence(node ast.Node, source []byte, entering bool) string {
	if !entering {
		return ""
	}

	block := node.(*ast.FencedCodeBlock)
	code := "<pre><code>" + escaped(block.Lines().Value(source)) + "</code></pre>\n"
	if block.Info == nil {
		return code
	}
	return `<div class="fence">` + escaped(block.Info.Segment.Value(source)) + "</div>" + code
}

// targetNote follows a link with its address and title, unless its text or a definition shows them.
func targetNote(node ast.Node, source []byte) string {
	var written []byte
	switch link := node.(type) {
	case *ast.Link:
		if link.Reference == nil {
			written = target(link.Destination, link.Title)
		}
	case *ast.Image:
		if link.Reference == nil {
			written = target(link.Destination, link.Title)
		}
	}

	if len(written) == 0 || bytes.Equal(written, firstText(node, source)) {
		return ""
	}
	return ` <span class="target">(` + escaped(written) + ")</span>"
}

func target(destination, title []byte) []byte {
	if len(title) == 0 {
		return destination
	}
	return []byte(string(destination) + " “" + string(title) + "”")
}

func firstText(node ast.Node, source []byte) []byte {
	for ; node != nil; node = node.FirstChild() {
		if text, isText := node.(*ast.Text); isText {
			return text.Segment.Value(source)
		}
	}
	return nil
}

// keepExtraCells gives a cell to what a table's row has beyond its header's columns.
func keepExtraCells(document ast.Node, source []byte) {
	_ = ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		last := node.LastChild()
		if !entering || node.Kind() != tables.KindTableRow || last == nil || last.Lines().Len() == 0 {
			return ast.WalkContinue, nil
		}

		rest, _, _ := bytes.Cut(source[last.Lines().At(0).Stop:], []byte("\n"))
		if rest = bytes.Trim(rest, " \t|"); len(rest) > 0 {
			cell := tables.NewTableCell()
			cell.AppendChild(cell, ast.NewString(rest))
			node.AppendChild(node, cell)
		}
		return ast.WalkSkipChildren, nil
	})
}

// entityWriter spells out a hidden character that was written as an entity, such as &#x202E;.
type entityWriter struct{ renderer.Writer }

func (e entityWriter) Write(w util.BufWriter, source []byte) {
	if !bytes.Contains(source, []byte("&")) {
		e.Writer.Write(w, source)
		return
	}

	var resolved bytes.Buffer
	buffer := bufio.NewWriter(&resolved)
	e.Writer.Write(buffer, source)
	_ = buffer.Flush()

	e.RawWrite(w, []byte(Shown(html.UnescapeString(resolved.String()))))
}
