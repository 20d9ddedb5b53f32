package transcript

import "github.com/tidwall/gjson"

// A format reads one producer's JSON. The input is cut into records: the lines
// of JSONL, the elements of a top-level array, or one whole object. A format
// sets exactly one of open and document.
type format struct {
	name string
	// matches reports whether a record is plainly of this format.
	matches func(record gjson.Result) bool
	// open starts a conversation that runs from the matching record to the end.
	open func(b *builder) recordReader
	// document reads a record that is a whole conversation.
	document func(b *builder, doc gjson.Result)
}

// A recordReader turns a log into a conversation.
type recordReader interface {
	// record takes the next JSON object, and reports whether its kind is known.
	record(record gjson.Result) bool
	// finish follows the last record.
	finish()
}

// formats are tried in order, so the loosest signatures come last.
func formats() []format {
	return []format{
		claudeCodeFormat(),
		codexFormat(),
		geminiFormat(),
		openCodeFormat(),
		cursorFormat(),
		claudeAIFormat(),
		chatGPTFormat(),
		messageListFormat(),
		messagesFormat(),
	}
}
