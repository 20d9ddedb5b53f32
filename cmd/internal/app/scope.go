package app

import (
	"slices"
	"strings"
	"unicode"
)

// Scoped adds --global, if it was given, to each command that advice names and
// that takes the flag. Typed without it, they would change the project instead.
// So a library can advise "shelf update NAME" without knowing of the flag. What
// it says of the project is reworded too.
func (a *App) Scoped(advice string) string {
	const program, flag = "shelf ", " --global"

	if len(a.GlobalCommands) == 0 {
		return advice
	}

	advice = strings.NewReplacer(
		"the project requires", "your shelf.toml requires",
		"this project has it", "you have it",
		"manages in this project", "manages in your home folder",
	).Replace(advice)

	// Every part but the first follows the program's name.
	parts := strings.Split(advice, program)
	for i := 1; i < len(parts); i++ {
		rest := strings.TrimLeftFunc(parts[i], isWordRune)
		command := strings.TrimSuffix(parts[i], rest)

		insideWord := strings.TrimRightFunc(parts[i-1], isWordRune) != parts[i-1] // as in "bookshelf"
		takesFlag := slices.Contains(a.GlobalCommands, command)
		hasFlag := strings.HasPrefix(rest, flag)
		if takesFlag && !hasFlag && !insideWord {
			parts[i] = command + flag + rest
		}
	}

	return strings.Join(parts, program)
}

func isWordRune(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_'
}
