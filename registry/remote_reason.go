package registry

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	"oras.land/oras-go/v2/registry/remote/errcode"

	"github.com/shelf-skills/shelf/internal/base/text"
)

const maxAnswerLength = 600

// reasonOf is what a registry said, on one line.
func reasonOf(answer *errcode.ErrorResponse) string {
	if len(answer.Errors) == 0 {
		return http.StatusText(answer.StatusCode)
	}

	var reasons []string
	for _, each := range answer.Errors {
		reason := each.Code + " " + each.Message
		if detail := detailOf(each); detail != "" && detail != each.Message {
			reason += ": " + detail
		}
		reasons = append(reasons, reason)
	}
	return text.Clip(text.Line(strings.Join(reasons, "; ")), maxAnswerLength)
}

// refusesMediaType reports whether a manifest was refused for a media type in it.
// There is no code for that, but the reason names the type.
func refusesMediaType(answer *errcode.ErrorResponse) bool {
	return answer.Method == http.MethodPut && slices.ContainsFunc(answer.Errors, func(each errcode.Error) bool {
		return strings.Contains(each.Message+detailOf(each), "application/vnd.")
	})
}

// detailOf returns an error's detail, which may be any JSON, as text.
func detailOf(answer errcode.Error) string {
	if detail, ok := answer.Detail.(string); ok {
		return detail
	}

	data, err := json.Marshal(answer.Detail)
	if err != nil || slices.Contains([]string{"null", "{}", "[]"}, string(data)) {
		return ""
	}
	return string(data)
}
