package model

import (
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/text"
)

// A cause is why a server or an agent gave no answer.
type cause int

const (
	unknown  cause = iota
	rejected       // a simpler request may get through
	tooLong        // the prompt does not fit the window
	overCap        // more room was asked for the answer than the model has
	unauthorized
	noCredit
	rateLimited
	overloaded
	serverError
)

// A failure is what a server or an agent said in place of an answer.
type failure struct {
	who    string
	status int // of HTTP; 0 if an agent gave none
	said   string
	cause  cause
	window int           // the limit that it named, if any
	wait   time.Duration // the wait that it asked for, if any
}

// Servers agree on no codes, so their words are read. The patterns take lower case.
const (
	creditWords   = `insufficient[_ ](quota|balance|credit)|credit balance|exceeded[_ ](your )?current[_ ]quota|out of credit|余额不足`
	tooLongWords  = `(prompt|input) is too long|context[_ ](length|size|window|limit)|maximum (model )?length|token limit|request[_ ]too[_ ]large`
	answerWords   = `max_(completion_)?tokens|output tokens|in the (completion|output)`
	rateWords     = `rate[_ ]limit|usage limit|hit your .*limit|too many requests`
	overloadWords = `overloaded|high demand|at capacity`
	windowWords   = `(?:> |(?:length|window|limit|size)(?: is| of| is only)?:? \(?)(\d[\d,]{3,})`
	waitWords     = `(?:again|retry) (?:in|after) ((?:[\d.]+ ?(?:ms|h|m|s))+)`
)

// newFailure finds the cause in a status, a message and the error's own codes.
func newFailure(who string, status int, said, codes string) *failure {
	f := &failure{who: who, status: status, said: said}

	words := strings.ToLower(said + " " + codes)
	says := func(pattern string) bool { return regexp.MustCompile(pattern).MatchString(words) }
	if found := regexp.MustCompile(windowWords).FindStringSubmatch(words); found != nil {
		f.window, _ = strconv.Atoi(strings.ReplaceAll(found[1], ",", "")) // 0 stands for none
	}
	if found := regexp.MustCompile(waitWords).FindStringSubmatch(words); found != nil {
		f.wait, _ = time.ParseDuration(strings.ReplaceAll(found[1], " ", "")) // as above
	}

	badRequest := status == http.StatusBadRequest || status == http.StatusUnprocessableEntity
	switch {
	case status == http.StatusPaymentRequired, says(creditWords) && f.wait == 0:
		f.cause = noCredit
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		f.cause = unauthorized
	case status == http.StatusTooManyRequests && says(overloadWords):
		f.cause = overloaded
	case status == http.StatusTooManyRequests && !says("request too large"): // no wait helps that one
		f.cause = rateLimited
	case badRequest && says(answerWords):
		f.cause = overCap
	case status == http.StatusRequestEntityTooLarge, says(tooLongWords):
		f.cause = tooLong
	case badRequest:
		f.cause = rejected
	case says(rateWords):
		f.cause = rateLimited
	case status == http.StatusServiceUnavailable, status == 529, says(overloadWords):
		f.cause = overloaded
	case status == http.StatusRequestTimeout, status >= 500 && status != http.StatusNotImplemented:
		f.cause = serverError
	}

	return f
}

func (f *failure) Error() string {
	if f.status == 0 {
		return fmt.Sprintf("%s failed: %s", f.who, text.Inert(f.said, 300))
	}
	return fmt.Sprintf("%s answered %d: %s", f.who, f.status, text.Inert(f.said, 300))
}

// explain adds the code and the hint that fit the cause. loginHint says how to mend a login.
func (f *failure) explain(loginHint string) error {
	when := "in a few minutes"
	if f.wait > 0 {
		when = "in " + max(f.wait.Round(time.Second), time.Second).String()
	}

	code, hint := fault.ModelFailed, "check the model's name and the base URL"
	switch f.cause {
	case unauthorized:
		code, hint = fault.Unauthorized, loginHint
	case noCredit:
		hint = "the account is out of credit, so waiting will not help; add credit, or use another model"
	case rateLimited:
		code, hint = fault.RateLimited, "the account has reached its rate limit; try again "+when+", or use another model"
	case overloaded:
		hint = "the server is overloaded; try again " + when + ", or use another model"
	case serverError:
		hint = "the fault is on the server's side; try again " + when
	case tooLong, overCap:
		hint = "use a model with a larger window, or set SHELF_MODEL_WINDOW"
	case unknown, rejected:
		if f.status == 0 {
			hint = loginHint
		}
	}

	return fault.New(code, "%w", f).WithHint("%s", hint)
}

// failedWith returns the failure in err if it has the given cause, and nil otherwise.
func failedWith(err error, why cause) *failure {
	failed, ok := errors.AsType[*failure](err)
	if !ok || failed.cause != why {
		return nil
	}
	return failed
}
