package cli

import (
	"flag"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"github.com/stretchr/testify/require"

	"github.com/shelf-skills/shelf/cmd/internal/app"
	"github.com/shelf-skills/shelf/internal/testenv"
)

var update = flag.Bool("update", false, "rewrite the generated parts of docs/reference.md")

// TestReference fails when the generated parts of the reference are stale.
func TestReference(t *testing.T) {
	path := filepath.Join(testenv.Repository(), "docs", "reference.md")
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	saved := strings.ReplaceAll(string(data), "\r\n", "\n")

	page := replacePart(t, saved, "commands", commandsPart(newRoot(app.New())))
	page = replacePart(t, page, "variables", variablesPart(t))
	page = replacePart(t, page, "codes", codesPart(t))

	if *update {
		require.NoError(t, os.WriteFile(path, []byte(page), 0o644))
		return
	}
	require.Equal(t, page, saved, "docs/reference.md is stale; run: go test ./cmd/internal/cli -run Reference -update")
}

// replacePart puts text between the markers of the named part.
func replacePart(t *testing.T, page, name, text string) string {
	start := "<!-- generated: " + name + " -->\n"
	end := "<!-- end: " + name + " -->\n"

	before, rest, found := strings.Cut(page, start)
	require.True(t, found, "the reference lacks %s", start)
	_, after, found := strings.Cut(rest, end)
	require.True(t, found, "the reference lacks %s", end)

	return before + start + "\n" + strings.TrimSpace(text) + "\n\n" + end + after
}

// commandsPart lists the commands by group, and then describes each.
func commandsPart(root *cobra.Command) string {
	var page strings.Builder
	page.WriteString("| Group | Commands |\n|---|---|\n")
	for _, group := range root.Groups() {
		var links []string
		for _, cmd := range root.Commands() {
			if cmd.GroupID == group.ID {
				links = append(links, fmt.Sprintf("[%s](#shelf-%[1]s)", cmd.Name()))
			}
		}
		fmt.Fprintf(&page, "| %s | %s |\n", strings.TrimSuffix(group.Title, ":"), strings.Join(links, ", "))
	}

	page.WriteString("\n")
	writeFlags(&page, root)
	for _, cmd := range root.Commands() {
		writeCommand(&page, cmd)
	}
	return page.String()
}

func writeCommand(page *strings.Builder, cmd *cobra.Command) {
	usage := cmd.Parent().CommandPath() + " " + cmd.Use
	fmt.Fprintf(page, "### %s\n\n`%s`: %s.", cmd.CommandPath(), usage, cmd.Short)
	if len(cmd.Aliases) > 0 {
		fmt.Fprintf(page, " Also `%s`.", strings.Join(cmd.Aliases, "`, `"))
	}
	page.WriteString("\n\n")

	writeFlags(page, cmd)
	for _, child := range cmd.Commands() {
		writeCommand(page, child)
	}
}

// writeFlags writes a table of the flags that cmd declares, if it has any.
func writeFlags(page *strings.Builder, cmd *cobra.Command) {
	var rows []string
	cmd.LocalFlags().VisitAll(func(f *pflag.Flag) {
		if !f.Hidden {
			rows = append(rows, flagRow(f))
		}
	})

	if len(rows) > 0 {
		fmt.Fprintf(page, "| Flag | Effect |\n|---|---|\n%s\n", strings.Join(rows, ""))
	}
}

func flagRow(f *pflag.Flag) string {
	value, effect := pflag.UnquoteUsage(f)
	spelling := strings.TrimSpace("--" + f.Name + " " + value)
	if f.Shorthand != "" {
		spelling = "-" + f.Shorthand + ", " + spelling
	}

	switch f.DefValue {
	case "", "false", "0", "0s", "[]":
	default:
		effect += " (default " + f.DefValue + ")"
	}
	return fmt.Sprintf("| `%s` | %s |\n", strings.ReplaceAll(spelling, "|", `\|`), tableCell(effect))
}

// tableCell escapes plain text for a Markdown table.
func tableCell(text string) string {
	return strings.NewReplacer("|", `\|`, "*", `\*`, "<", `\<`, "\n", " ").Replace(strings.TrimSpace(text))
}

// codesPart lists the error codes, each with the comment on its constant.
func codesPart(t *testing.T) string {
	path := filepath.Join(testenv.Repository(), "internal", "base", "fault", "codes.go")
	file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ParseComments)
	require.NoError(t, err)

	var page strings.Builder
	page.WriteString("| Code | Meaning |\n|---|---|\n")
	for node := range ast.Preorder(file) {
		constant, ok := node.(*ast.ValueSpec)
		if !ok {
			continue
		}

		meaning := constant.Comment.Text()
		require.NotEmpty(t, meaning, "say what %s means, in a comment on its line", constant.Names[0])
		fmt.Fprintf(&page, "| `%s` | %s |\n", stringValue(constant.Values[0]), tableCell(meaning))
	}
	return page.String()
}

// stringValue returns the value of a string literal, and "" for any other node.
func stringValue(node ast.Node) string {
	literal, ok := node.(*ast.BasicLit)
	if !ok || literal.Kind != token.STRING {
		return ""
	}

	value, _ := strconv.Unquote(literal.Value) // the parser has checked it
	return value
}
