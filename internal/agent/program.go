package agent

// A Program is an agent's command, where shelf can run it as a model.
type Program struct {
	Name     string // on PATH, and what --model takes
	Protocol Protocol
}

// A Protocol is the arguments and output of a program. Package model speaks each.
type Protocol int

// The protocols.
const (
	ClaudePrint Protocol = iota + 1 // as claude -p
	CodexExec                       // as codex exec
)

// ProgramNames lists the programs that shelf can run as a model.
func ProgramNames() []string {
	var names []string
	for _, a := range All() {
		if a.Program.Name != "" {
			names = append(names, a.Program.Name)
		}
	}
	return names
}

// FindProgram looks a program up by its name.
func FindProgram(name string) (Program, bool) {
	for _, a := range All() {
		if name != "" && a.Program.Name == name {
			return a.Program, true
		}
	}
	return Program{}, false
}
