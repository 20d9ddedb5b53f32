package app

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strconv"
	"strings"

	"github.com/shelf-skills/shelf/cmd/internal/app/picker"
	"github.com/shelf-skills/shelf/internal/base/fault"
)

// Pick lets the user choose on the terminal, and returns the indexes of the
// chosen items. It returns none if they cancel.
func (a *App) Pick(title string, items []picker.Item, several bool) ([]int, error) {
	a.clearProgress()
	if os.Getenv("TERM") == "dumb" {
		return a.pickByNumber(title, items, several)
	}
	return picker.Run(a.Stdin, a.Stderr, title, items, several)
}

// pickByNumber serves a terminal that cannot redraw, such as an editor's shell.
func (a *App) pickByNumber(title string, items []picker.Item, several bool) ([]int, error) {
	signal.Reset(os.Interrupt) // nothing is under way that needs cleaning up
	numbered := make([][]string, len(items))
	for i, item := range items {
		numbered[i] = []string{strconv.Itoa(i + 1), item.Name, Clip(item.About, 40)}
	}

	p := newPage(a.Stderr)
	p.Line("%s:", title)
	p.Table([]string{">#", "NAME", "ABOUT"}, numbered)
	question := "Which one? Type its number: "
	if several {
		question = "Which? Type numbers or names (1 3-5), or all: "
	}

	for {
		p.Styled(Bold, question)
		if err := p.out.Flush(); err != nil {
			return nil, err
		}
		answer, err := a.Ask("") // the question is written above, in bold
		if err != nil {
			return nil, fault.New(fault.NothingChosen, "nothing was chosen")
		}

		picked, err := parsePicks(answer, items)
		if err == nil && !several && len(picked) > 1 {
			err = errors.New("only one can be chosen")
		}
		if err == nil {
			return picked, nil
		}

		p.Line("%v", err)
	}
}

func parsePicks(answer string, items []picker.Item) ([]int, error) {
	var picked []int
	for _, word := range strings.FieldsFunc(answer, func(r rune) bool { return strings.ContainsRune(" \t,，", r) }) {
		from, to, isRange := strings.Cut(word, "-")
		first, _ := strconv.Atoi(from) // 0 is refused below
		last, _ := strconv.Atoi(to)
		if named := slices.IndexFunc(items, func(item picker.Item) bool { return item.Name == word }); named >= 0 {
			first, last = named+1, named+1
		} else if word == "all" {
			first, last = 1, len(items)
		} else if !isRange {
			last = first
		}

		if first < 1 || last < first || last > len(items) {
			return nil, fmt.Errorf("%s is not in the list, which goes from 1 to %d", word, len(items))
		}

		for n := first; n <= last; n++ {
			picked = append(picked, n-1)
		}
	}

	slices.Sort(picked)
	return slices.Compact(picked), nil
}
