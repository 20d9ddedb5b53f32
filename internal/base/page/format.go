package page

import (
	"bytes"
	"strings"

	"github.com/shelf-skills/shelf/internal/base/hidden"
	"github.com/shelf-skills/shelf/internal/base/text"
)

const mixedEndings = "a mix of LF and CRLF"

// Text decodes a file, which may be UTF-16. It agrees with the command line on what is binary.
func Text(name string, data []byte) (content string, isText bool) {
	if _, isText := hidden.RevealFile(name, data); !isText {
		return "", false
	}
	return text.Decode(data), true
}

func encodingName(data []byte) string {
	switch {
	case bytes.HasPrefix(data, []byte("\xef\xbb\xbf")):
		return "UTF-8 with a byte order mark"
	case bytes.HasPrefix(data, []byte("\xff\xfe")):
		return "UTF-16LE"
	case bytes.HasPrefix(data, []byte("\xfe\xff")):
		return "UTF-16BE"
	}
	return "UTF-8"
}

// lineEndings is empty for a text in which no line ends.
func lineEndings(content string) string {
	all, crlf := strings.Count(content, "\n"), strings.Count(content, "\r\n")
	switch {
	case all == 0:
		return ""
	case crlf == 0:
		return "LF"
	case crlf == all:
		return "CRLF"
	}
	return mixedEndings
}
