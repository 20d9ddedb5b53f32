package cases

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/shelf-skills/shelf/internal/base/text"
)

// A Check is one thing that must be true of a result.
type Check struct {
	Text string // the claim, as a judge reads it

	// At most one of these is set. With neither, only a judge can decide.
	Pattern string // a regular expression to find in the answer or in a file that was written
	File    string // a file that must be written; it may hold wildcards

	Absent bool // the check passes if the pattern or file is not found
}

// Decide grades a result, if code can. Files are those that the run wrote.
func (c Check) Decide(answer string, files []File) (passed, decided bool, evidence string) {
	switch {
	case c.File != "":
		found, evidence := findFile(c.File, files)
		return found != c.Absent, true, evidence
	case c.Pattern != "":
		pattern, err := regexp.Compile(c.Pattern)
		if err != nil {
			return false, false, ""
		}

		found, evidence := findText(pattern, answer, files)
		return found != c.Absent, true, evidence
	}
	return false, false, ""
}

func findFile(name string, files []File) (found bool, evidence string) {
	for _, file := range files {
		whole, _ := path.Match(name, file.Path)
		base, _ := path.Match(name, path.Base(file.Path))
		if whole || base || name == file.Path {
			return true, file.Path + " was written"
		}
	}
	return false, name + " was not written"
}

func findText(pattern *regexp.Regexp, answer string, files []File) (found bool, evidence string) {
	places := append([]File{{Path: "the answer", Data: []byte(answer)}}, files...)
	for _, place := range places {
		content := text.LF(text.Decode(place.Data))
		if at := pattern.FindStringIndex(content); at != nil {
			return true, fmt.Sprintf("%s has %q", place.Path, text.Clip(content[at[0]:at[1]], 120))
		}
	}
	return false, "not found in the answer or in a file that was written"
}

// overallCheck stands in where the author lists no checks.
func overallCheck(expected string) Check {
	if expected == "" {
		return Check{Text: "The result does what the prompt asks, correctly and in full."}
	}
	return Check{Text: "The result agrees with this: " + expected}
}

func (s source) readChecks(entry gjson.Result) ([]Check, error) {
	var checks []Check
	for _, key := range []string{"assertions", "expectations", "expected_behavior"} {
		for _, item := range items(entry.Get(key)) {
			check, err := s.readCheck(item)
			if err != nil {
				return nil, err
			}
			checks = append(checks, check)
		}
	}
	return checks, nil
}

func (s source) readCheck(item gjson.Result) (Check, error) {
	if item.Type == gjson.String && strings.TrimSpace(item.Str) != "" {
		return sentenceCheck(item.Str), nil
	}

	claim := first(item, "text", "description", "name").Str
	kind := strings.TrimSpace(item.Get("type").Str)
	target := first(item, "pattern", "phrase", "value", "path").String()
	if !item.IsObject() || claim+target == "" {
		return Check{}, s.mistakeAt(item, `a check must be a sentence, or an object with a "text"`)
	}
	if target == "" {
		return sentenceCheck(claim), nil
	}

	rule := strings.TrimSpace(fmt.Sprintf("%s %q", kind, target))
	check := typedCheck(kind, target, item.Get("pattern").Exists())
	check.Text = cmp.Or(claim, rule)

	// A judge can still read an unknown type, or a pattern in another dialect.
	if _, decided, _ := check.Decide("", nil); !decided && claim != "" {
		check.Text += " (" + rule + ")"
	}
	return check, nil
}

// typedCheck gives a rule for the types whose meaning is beyond doubt.
func typedCheck(kind, target string, isPattern bool) Check {
	pattern := "(?m)" + target
	sought := "(?i)" + regexp.QuoteMeta(target)
	if isPattern {
		sought += "|(?-i)" + pattern
	}

	switch strings.ReplaceAll(strings.ToLower(kind), "-", "_") {
	case "contains", "includes", "must_contain", "output_contains":
		return Check{Pattern: sought}
	case "not_contains", "does_not_contain", "must_not_contain", "output_not_contains", "excludes":
		return Check{Pattern: sought, Absent: true}
	case "regex", "matches", "regex_match", "output_matches":
		return Check{Pattern: pattern}
	case "not_regex", "not_matches", "regex_absent", "output_not_matches":
		return Check{Pattern: pattern, Absent: true}
	case "file_exists":
		return Check{File: target}
	}
	return Check{}
}

// sentenceCheck lets code decide a sentence that only asks for one quoted
// phrase, such as: The output contains "total".
func sentenceCheck(sentence string) Check {
	form := regexp.MustCompile(`(?i)^(?:the )?(?:output|answer|response) ` +
		`(?:contains|includes|(does not) (?:contain|include)) ` +
		"(?:\"([^\"]+)\"|'([^']+)'|`([^`]+)`)\\.?$")

	parts := form.FindStringSubmatch(strings.TrimSpace(sentence))
	if parts == nil {
		return Check{Text: sentence}
	}

	phrase := cmp.Or(parts[2:]...)
	return Check{Text: sentence, Pattern: "(?i)" + regexp.QuoteMeta(phrase), Absent: parts[1] != ""}
}
