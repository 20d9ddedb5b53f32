package page

import (
	"html/template"
	"strconv"
	"strings"

	"github.com/shelf-skills/shelf/internal/base/text"
)

func sharedFuncs() template.FuncMap {
	return template.FuncMap{
		"shown":    Shown,
		"marked":   marked,
		"count":    text.Count,
		"number":   number,
		"size":     size,
		"join":     strings.Join,
		"lines":    Lines,
		"markdown": func(source string) template.HTML { return Markdown(source, nil) },
	}
}

// number writes 12345 as 12,345.
func number(n int) string {
	digits := strconv.Itoa(max(n, 0))
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

func size(data []byte) string {
	if len(data) < 1000 {
		return text.Count(len(data), "byte")
	}
	return number((len(data)+500)/1000) + " kB"
}
