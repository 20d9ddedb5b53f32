package drive

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"time"

	"github.com/shelf-skills/shelf/internal/base/secret"
	"github.com/shelf-skills/shelf/internal/base/text"
)

// A Kind is why a run gave no answer.
type Kind string

// The kinds of failure.
const (
	Timeout     Kind = "timeout"
	Missing     Kind = "missing"
	Login       Kind = "login"
	RateLimit   Kind = "rate-limit"
	Crash       Kind = "crash"
	OverBudget  Kind = "max-cost"
	Interrupted Kind = "interrupted"
)

// A Failure says nothing about the skill, and must never count as a miss.
type Failure struct {
	Kind    Kind
	Message string // one line, safe to print
}

func (f *Failure) Error() string { return f.Message }

const (
	rateLimitWords = `(?i)\b429\b|rate.?limit|usage limit|hit your \w* ?limit|too many requests|quota|resource.exhausted`
	loginWords     = `(?i)\b40[13]\b|unauthori[sz]ed|authenticat|not (logged|signed) in|/login|(log|sign) in again|api.?key|missing environment variable`
)

// reported sorts an agent's own error message by its cause.
func reported(said string) *Failure {
	kind := Crash
	switch {
	case regexp.MustCompile(rateLimitWords).MatchString(said):
		kind = RateLimit
	case regexp.MustCompile(loginWords).MatchString(said):
		kind = Login
	}
	return &Failure{Kind: kind, Message: said}
}

func notStarted(err error) Outcome {
	return Outcome{Failure: &Failure{Kind: Crash, Message: "cannot set up the run: " + text.Line(err.Error())}}
}

// timedOut explains a run that was stopped. An agent that was still retrying has said why.
func (a *Agent) timedOut(limit time.Duration, last *Failure) *Failure {
	if last != nil && last.Kind != Crash {
		return a.explain(last)
	}

	message := fmt.Sprintf("%s timed out: it did not finish within %s", a.driver.program, limit)
	if last != nil {
		message += "; it last said: " + quote(last.Message)
	}
	return &Failure{Kind: Timeout, Message: message}
}

// failed explains a run that ended by itself with no answer.
func (a *Agent) failed(ended exit, last *Failure) *Failure {
	if errors.Is(ended.err, fs.ErrNotExist) {
		return &Failure{Kind: Missing, Message: text.Line(a.Path) + ", or the interpreter that it needs, is missing"}
	}
	if last != nil {
		return a.explain(last)
	}

	status := "it ended without an answer"
	if ended.err != nil {
		status = ended.err.Error()
	}
	return a.explain(reported(cmp.Or(text.Tail(text.Line(secret.Redact(ended.stderr)), quoteLimit), status)))
}

func (a *Agent) explain(failure *Failure) *Failure {
	said := quote(failure.Message)
	var message string
	switch failure.Kind {
	case Login:
		message = fmt.Sprintf("could not log in (%s); %s", said, a.driver.signIn)
	case RateLimit:
		message = fmt.Sprintf("hit a rate limit (%s); try again later, or with fewer --jobs", said)
	case OverBudget:
		message = "stopped at the limit that --max-cost sets"
	default:
		message = "failed: " + said
	}
	return &Failure{Kind: failure.Kind, Message: a.driver.program + " " + message}
}

const quoteLimit = 300

func quote(said string) string { return text.Clip(text.Line(secret.Redact(said)), quoteLimit) }
