package page

// Markdown has places for text that a renderer drops and an agent reads. This file shows each.

import (
	"bytes"
	"html"

	"github.com/yuin/goldmark/v2/ast"
	tables "github.com/yuin/goldmark/v2/extension/ast"
	"github.com/yuin/goldmark/v2/text"
)

func escaped(source []byte) string { return html.EscapeString(string(source)) }

// inlineHTML shows tags and comments as text.
func inlineHTML(node ast.Node, source []byte, entering bool) string {
	if !entering {
		return ""
	}
	return escaped(node.(*ast.RawHTML).Value.Bytes(source))
}

func blockHTML(node ast.Node, source []byte, entering bool) string {
	if !entering {
		return ""
	}

	return `<pre class="markup">` + escaped(node.(*ast.HTMLBlock).Value.Bytes(source)) + "</pre>\n"
}

// definition shows a link's definition, which is also how a comment is written: [//]: # (text).
func definition(node ast.Node, source []byte, entering bool) string {
	if !entering {
		return ""
	}

	link := node.(*ast.LinkReferenceDefinition)
	written := target(link.Destination, link.Title, source)
	return `<p class="definition">[` + escaped(link.Label.Bytes(source)) + "]: " + escaped(written) + "</p>\n"
}

// codeBlock shows a fence's language, and any words after it, above the code.
func codeBlock(node ast.Node, source []byte, entering bool) string {
	if !entering {
		return ""
	}

	block := node.(*ast.CodeBlock)
	code := "<pre><code>" + escaped(block.Value.Bytes(source)) + "</code></pre>\n"
	if block.Info.IsEmpty() {
		return code
	}
	return `<div class="fence">` + escaped(block.Info.Bytes(source)) + "</div>" + code
}

// targetNote follows a link with its address and title, unless its text or a definition shows them.
func targetNote(node ast.Node, source []byte) string {
	var written []byte
	switch link := node.(type) {
	case *ast.Link:
		if link.Reference == nil {
			written = target(link.Destination, link.Title, source)
		}
	case *ast.Image:
		if link.Reference == nil {
			written = target(link.Destination, link.Title, source)
		}
	}

	if len(written) == 0 || bytes.Equal(written, firstText(node, source)) {
		return ""
	}
	return ` <span class="target">(` + escaped(written) + ")</span>"
}

func target(destination text.SingleLineValue, title text.MultiLineValue, source []byte) []byte {
	if title.IsEmpty() {
		return destination.Bytes(source)
	}
	return []byte(destination.Str(source) + " “" + title.Str(source) + "”")
}

func firstText(node ast.Node, source []byte) []byte {
	for ; node != nil; node = node.FirstChild() {
		switch node := node.(type) {
		case *ast.Text:
			return node.Value.Bytes(source)
		case *ast.CodeSpan:
			return node.Value.Bytes(source)
		}
	}
	return nil
}

// keepExtraCells gives a cell to what a table's row has beyond its header's columns.
func keepExtraCells(document ast.Node, source []byte) {
	_ = ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		last, isCell := node.LastChild().(*tables.TableCell)
		if !entering || node.Kind() != tables.KindTableRow || !isCell || len(last.Source()) == 0 {
			return ast.WalkContinue, nil
		}

		rest, _, _ := bytes.Cut(source[last.Source()[0].Stop:], []byte("\n"))
		if rest = bytes.Trim(rest, " \t|"); len(rest) > 0 {
			cell := tables.NewTableCell(tables.AlignNone)
			cell.AppendChild(ast.NewText(literal(string(rest))))
			node.AppendChild(cell)
		}
		return ast.WalkSkipChildren, nil
	})
}

// revealEntities spells out a hidden character that was written as an entity, such as &#x202E;.
func revealEntities(document ast.Node, source []byte) {
	_ = ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		words, isText := node.(*ast.Text)
		if entering && isText && bytes.Contains(words.Value.Bytes(source), []byte("&")) {
			words.Value = literal(Shown(words.Value.Value(source)))
		}
		return ast.WalkContinue, nil
	})
}

// literal is text in which nothing is an entity or an escape.
func literal(s string) text.SingleLineValue {
	return text.NewSingleLineValueFromString(s, text.IdentityDecoder)
}
