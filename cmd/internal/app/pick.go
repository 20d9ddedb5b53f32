package app

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/term"

	"github.com/shelf-skills/shelf/internal/base/fault"
)

// Pick shows rows of a name and a description on the terminal, and returns the
// indexes of those that the user types. An empty answer picks none.
func (a *App) Pick(title string, rows [][]string, several bool) ([]int, error) {
	a.clearProgress()
	signal.Reset(os.Interrupt) // nothing is under way that needs cleaning up
	width, _, err := term.GetSize(int(a.Stderr.Fd()))
	if err != nil || width < 40 {
		width = 80
	}

	nameWidth := 0
	for _, row := range rows {
		nameWidth = max(nameWidth, columns(row[0]))
	}

	numbered := make([][]string, len(rows))
	for i, row := range rows {
		numbered[i] = []string{strconv.Itoa(i + 1), row[0], Clip(row[1], max(width-nameWidth-10, 20))}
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

		picked, err := parsePicks(answer, rows)
		if err == nil && !several && len(picked) > 1 {
			err = errors.New("only one can be chosen")
		}
		if err == nil {
			return picked, nil
		}

		p.Line("%v", err)
	}
}

func parsePicks(answer string, rows [][]string) ([]int, error) {
	var picked []int
	for _, word := range strings.FieldsFunc(answer, func(r rune) bool { return strings.ContainsRune(" \t,，", r) }) {
		from, to, isRange := strings.Cut(word, "-")
		first, _ := strconv.Atoi(from) // 0 is refused below
		last, _ := strconv.Atoi(to)
		if named := slices.IndexFunc(rows, func(row []string) bool { return row[0] == word }); named >= 0 {
			first, last = named+1, named+1
		} else if word == "all" {
			first, last = 1, len(rows)
		} else if !isRange {
			last = first
		}

		if first < 1 || last < first || last > len(rows) {
			return nil, fmt.Errorf("%s is not in the list, which goes from 1 to %d", word, len(rows))
		}

		for n := first; n <= last; n++ {
			picked = append(picked, n-1)
		}
	}

	slices.Sort(picked)
	return slices.Compact(picked), nil
}
