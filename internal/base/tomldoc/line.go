package tomldoc

// Line is the line that the value starts on.
func (v *Value) Line() int { return v.doc.line(v.at) }
