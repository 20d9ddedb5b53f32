package transcript

// A WrittenFile is a file that the agent wrote or changed, as it finally stood.
type WrittenFile struct {
	Path    string // cleaned; absolute where the agent's folder is known
	Line    int    // of its last change
	Created bool   // the conversation made it (it was not there before, as far as the transcript shows)
	Whole   bool   // Content is the whole file; otherwise only the passages that were written, in order, joined by Gap
	Content string
}

// WrittenFiles returns the files that the agent wrote, in order of last change.
func (c *Conversation) WrittenFiles() []WrittenFile {
	var files []WrittenFile
	for _, e := range c.Events {
		if e.Call != nil && e.Call.Action == Edit && e.Call.Outcome == Succeeded {
			files = append(files, WrittenFile{Path: e.Call.Path, Line: e.Line, Content: e.Call.Written})
		}
	}
	return files
}
