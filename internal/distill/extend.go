package distill

// AddRule returns a skill's document with one more rule at its end, written as
// an edit from one conversation would be.
func AddRule(document, rule string, chinese bool) string {
	w := wordingFor(chinese)
	return appendUnder(document, "## "+w.learned, disarm("- "+w.sentence(capital(prose(rule)))+"\n"))
}
