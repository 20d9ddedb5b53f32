package cases

import (
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/shelf-skills/shelf/internal/base/text"
)

// readCSV reads triggers from a table with the columns id, should_trigger and prompt.
func readCSV(s source, suite *Suite) error {
	if text.EndsLinesInCR(s.text) {
		return s.mistake(1, "its lines end in CR alone; save it with LF or CRLF line endings")
	}

	table := csv.NewReader(strings.NewReader(s.text))
	table.FieldsPerRecord = -1 // blank rows may be short

	// Spreadsheets in many languages separate with semicolons.
	firstLine, _, _ := strings.Cut(strings.TrimSpace(s.text), "\n")
	if at := strings.IndexAny(firstLine, ",;\t"); at >= 0 {
		table.Comma = rune(firstLine[at])
	}
	table.TrimLeadingSpace = table.Comma != '\t'

	header, _ := table.Read() // an unreadable header has neither column
	shouldColumn := column(header, "should_trigger")
	promptColumn := column(header, "prompt")
	if shouldColumn < 0 || promptColumn < 0 {
		return s.mistake(1, "the first line must name the columns should_trigger and prompt")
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
		if strings.TrimSpace(strings.Join(row, "")) == "" {
			continue
		}

		line, _ := table.FieldPos(0)
		if len(row) != len(header) {
			return s.mistake(line, "this row does not fit the columns; put quotes around a prompt that holds a comma")
		}

		should, err := strconv.ParseBool(strings.TrimSpace(row[shouldColumn]))
		if err != nil {
			return s.mistake(line, "should_trigger must be true or false")
		}
		if err := s.addTrigger(suite, line, Trigger{Query: row[promptColumn], Should: should}); err != nil {
			return err
		}
	}
}

func column(header []string, name string) int {
	return slices.IndexFunc(header, func(cell string) bool { return strings.EqualFold(strings.TrimSpace(cell), name) })
}
