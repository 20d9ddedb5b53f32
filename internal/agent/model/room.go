package model

import (
	"fmt"
	"regexp"
	"strconv"
)

// The room for an answer, in tokens. A model's thinking takes from it too.
const (
	leastRoom = 1024
	usualRoom = 32000
	mostRoom  = 128000
)

// A completion is a server's reply to one request.
type completion struct {
	text       string
	read       int  // tokens of the prompt, cached ones included; 0 if not reported
	wrote      int  // tokens of the answer and the thinking; 0 if not reported
	cutOff     bool // the answer ran out of room
	windowFull bool // because the prompt left too little of the window
}

// complete calls send until the answer is whole: with less room if the server
// has less to give, and with more if the answer was cut off. Room of 0 leaves
// the choice to the server.
func complete(request Request, room int, send func(room int) (completion, error)) (string, error) {
	prompt := request.withSchema() + "\n" + request.Prompt
	sent := Estimate(prompt)

	// Each turn narrows the range between these two, so the loop ends.
	tooLittle, ceiling := 0, mostRoom
	for {
		reply, err := send(room)
		if failed := failedWith(err, tooLong); failed != nil {
			return "", newWindowError(failed.window, sent)
		}

		if failed := failedWith(err, overCap); failed != nil {
			ceiling = allowedRoom(failed, room, sent)
			switch {
			case ceiling >= leastRoom && ceiling > tooLittle:
				room = ceiling
				continue
			case failed.namesWindow():
				return "", newWindowError(failed.window, sent)
			case tooLittle > 0:
				return "", unfinished("it was cut off")
			}
		}

		if err != nil {
			return "", err
		}

		if window := truncatedTo(prompt, reply.read); window > 0 {
			return "", newWindowError(window, sent)
		}

		switch {
		case !reply.cutOff:
			return reply.text, nil
		case reply.windowFull:
			return "", newWindowError(sent, sent)
		case room >= ceiling, 0 < reply.wrote && reply.wrote <= tooLittle: // more room does not help
			return "", unfinished("it was cut off")
		}

		tooLittle = max(room, reply.wrote, 1)
		room = min(max(4*tooLittle, usualRoom), ceiling)
		notifier(request.Notify).say(fmt.Sprintf("the model needs more room for its answer; asking again with %d tokens", room))
	}
}

// namesWindow reports whether the limit that was passed is the whole window's.
func (f *failure) namesWindow() bool {
	return regexp.MustCompile("(?i)" + tooLongWords).MatchString(f.said)
}

// allowedRoom reads, from a refusal of the room that was asked for, a smaller one to try.
func allowedRoom(failed *failure, asked, sent int) int {
	if failed.namesWindow() && failed.window > 0 {
		return min(failed.window-sent, asked/2)
	}

	named := 0
	for _, digits := range regexp.MustCompile(`\d+`).FindAllString(failed.said, -1) {
		n, err := strconv.Atoi(digits)
		if err == nil && n >= leastRoom && n < asked {
			named = max(named, n)
		}
	}

	if named > 0 {
		return named
	}
	return asked / 2
}
