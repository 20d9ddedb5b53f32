package distill

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/shelf-skills/shelf/internal/fault"
	"github.com/shelf-skills/shelf/internal/model"
	"github.com/shelf-skills/shelf/internal/text"
)

// MaxAnswer is the size in bytes past which an answer is refused.
const MaxAnswer = 256 << 10

// ParseAnswer reads the reply to a [Request], with or without a code fence and
// words around it. The draft has yet to go through [Check].
func ParseAnswer(data []byte) (Draft, error) {
	if len(data) > MaxAnswer {
		return Draft{}, badAnswer("the answer is over %d KiB, far more than a skill holds", MaxAnswer>>10)
	}
	reply := text.Decode(data)
	switch {
	case strings.TrimSpace(reply) == "":
		return Draft{}, badAnswer("the answer is empty")
	case !utf8.ValidString(reply) || strings.Contains(reply, "\x00"):
		return Draft{}, badAnswer("the answer is not UTF-8 text").WithHint("save it as UTF-8")
	case strings.Contains(reply, evidenceOpens+"\n") || strings.Contains(reply, evidenceOpens+"\r\n"):
		return Draft{}, badAnswer("this is the request, not an answer to it")
	}
	object, found := model.ExtractJSON(reply)
	if !found || !isAnswer(object) {
		// What was found may be only an inner piece of a broken answer.
		return Draft{}, whyNoAnswer(reply)
	}
	var draft Draft
	decoder := json.NewDecoder(bytes.NewReader(object))
	decoder.DisallowUnknownFields() // a misspelt key would lose its items unseen
	if err := decoder.Decode(&draft); err != nil {
		if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			return Draft{}, badAnswer("in the answer, %q has a JSON %s where the schema has none", wrong.Field, wrong.Value)
		}
		return Draft{}, badAnswer("the answer has an %s", strings.TrimPrefix(err.Error(), "json: "))
	}
	return draft, nil
}

func isAnswer(object []byte) bool {
	var keys struct{ Steps, Rules, Pitfalls, Rejected, Facts, Verification json.RawMessage }
	return json.Unmarshal(object, &keys) == nil &&
		len(keys.Steps)+len(keys.Rules)+len(keys.Pitfalls)+len(keys.Rejected)+len(keys.Facts)+len(keys.Verification) > 0
}

func whyNoAnswer(reply string) error {
	start := strings.Index(reply, "{")
	if start < 0 {
		return badAnswer("the answer holds no JSON object")
	}
	err := json.NewDecoder(strings.NewReader(reply[start:])).Decode(new(json.RawMessage))
	if broken, ok := errors.AsType[*json.SyntaxError](err); ok {
		line := 1 + strings.Count(reply[:start+int(broken.Offset)-1], "\n")
		return badAnswer("line %d of the answer is not valid JSON: %w", line, err)
	}
	if err != nil {
		return badAnswer("the answer is cut off before its JSON ends")
	}
	return badAnswer(`the answer has none of the schema's lists, such as "steps" and "rules"`)
}

func badAnswer(format string, args ...any) *fault.Error {
	return fault.New("invalid_answer", "%w", fmt.Errorf(format, args...)).
		WithHint("reply with one JSON object that follows the schema printed by `shelf distill --request`")
}
