package scan

import (
	"path"
	"strings"
)

// noteCollection follows the list or table that a script assigns over several lines.
func (s *scanner) noteCollection(statement string) {
	if s.depth == 0 {
		name, _, isAssignment := strings.Cut(statement, "=")
		if !isAssignment {
			return
		}
		name, _, _ = strings.Cut(name, ":")
		s.collection = strings.ToLower(lastName(strings.TrimSpace(name)))
	}

	for _, c := range statement {
		switch c {
		case '(', '[', '{':
			s.depth++
		case ')', ']', '}':
			s.depth--
		}
	}

	if s.depth <= 0 {
		s.depth, s.collection = 0, ""
	}
}

// inAddressTable reports whether the open list or table is named as one of places to contact.
func (s *scanner) inAddressTable() bool {
	name := s.collection
	holdsAddresses := isEndpointName(name) || containsAny(name, "url", "mirror", "feed", "provider", "cmd", "command")
	return holdsAddresses && !isLinkName(name)
}

// printedHeredoc returns the word that ends a here-document which the line only prints, or "".
func printedHeredoc(line string) string {
	command, end, found := strings.Cut(line, "<<")
	if !found || strings.TrimSpace(strings.Replace(command, ">&2", "", 1)) != "cat" {
		return ""
	}

	end = strings.Trim(strings.TrimSuffix(end, ">&2"), `-'" `)
	if end != firstName(end) {
		return ""
	}
	return end
}

// A variable's uses are looked up for no more addresses than this, which keeps a long file linear.
const maxLookups = 50

// usesOf reports whether some line of the script requests the address in a
// variable, and whether it is used but only ever shown.
func (s *scanner) usesOf(variable string) (requested, onlyShown bool) {
	s.lookups++
	if variable == "" || s.lookups > maxLookups {
		return false, false
	}

	var shown, others int
	for line := range strings.Lines(s.source) {
		before, after, found := strings.Cut(line, variable)
		if !found || lastName(before) != "" || firstName(after) != "" {
			continue
		}

		call := strings.ToLower(lastName(strings.TrimRight(before, "(f\"'`${")))
		isCall := strings.Contains(before, "(") && listed(networkCalls, call)
		isHeader := containsAny(before, "Referer", "User-Agent")
		switch {
		case isHeader && !strings.Contains(after, variable):
			shown++
		case isCall || containsAny(before, "curl ", "wget ", "git clone "):
			return true, false
		case isPrinter(firstName(strings.TrimSpace(line))) && strings.Count(before, "(") <= 1 && !containsAny(line, "|", "$(", ";"):
			shown++
		default:
			others++
		}
	}

	// The one other line is the assignment.
	return false, shown > 0 && others == 1
}

// readsNamedVariables reports whether code reads the environment by a name that it keeps elsewhere.
func readsNamedVariables(code string) bool {
	for _, accessor := range []string{"environ.get(", "environ[", "getenv(", "process.env[", "ENV["} {
		for _, after := range strings.Split(code, accessor)[1:] {
			if firstName(after) != "" {
				return true
			}
		}
	}
	return false
}

// isTestFile reports a file of tests, whose data is made up.
func isTestFile(name string) bool {
	base := path.Base(name)
	return strings.HasPrefix(base, "test_") || containsAny(base, "_test.", ".test.", ".spec.")
}
