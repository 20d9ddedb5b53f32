package cases

import (
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"
)

// readCSV reads triggers from a table with the columns id, should_trigger and prompt.
func readCSV(s source, suite *Suite) error {
	table := csv.NewReader(strings.NewReader(s.text))
	table.TrimLeadingSpace = true

	header, _ := table.Read() // an unreadable header has neither column
	shouldColumn := slices.Index(header, "should_trigger")
	promptColumn := slices.Index(header, "prompt")
	if shouldColumn < 0 || promptColumn < 0 {
		return s.mistake(1, "expected the columns should_trigger and prompt")
	}

	for {
		row, err := table.Read()
		if errors.Is(err, io.EOF) {
			return nil
		}

		var broken *csv.ParseError
		if errors.As(err, &broken) {
			return s.mistake(broken.StartLine, broken.Err.Error())
		}

		line, _ := table.FieldPos(0)
		should, err := strconv.ParseBool(strings.TrimSpace(row[shouldColumn]))
		if err != nil {
			return s.mistake(line, "should_trigger must be true or false")
		}
		if strings.TrimSpace(row[promptColumn]) == "" {
			return s.mistake(line, "this row has no prompt")
		}
		if !suite.addTrigger(Trigger{Query: row[promptColumn], Should: should}) {
			return s.mistake(line, contradiction)
		}
	}
}
