package mcp

import (
	"context"
	"fmt"
	"strings"
	"unicode/utf8"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/shelf-skills/shelf/internal/fault"
	"github.com/shelf-skills/shelf/internal/linediff"
	"github.com/shelf-skills/shelf/internal/text"
)

const (
	defaultHits   = 5
	maxHits       = 50
	maxFilesShown = 100
	partSize      = 60_000 // bytes; clients refuse a result of over 25,000 tokens
)

type searchInput struct {
	Query string `json:"query"`
	Limit int    `json:"limit,omitempty"`
}

type loadInput struct {
	Name string `json:"name"`
}

type readInput struct {
	Name   string `json:"name"`
	Path   string `json:"path"`
	Offset int    `json:"offset,omitempty"`
}

func (s *server) addSkillTools(host *sdk.Server) {
	addTool(host, readOnly("search", "Find skills by keywords or a task."), s.search)
	addTool(host, readOnly("load", "Get a skill's instructions and file names."), s.load)
	addTool(host, readOnly("read_file", "Read a file of the named skill."), s.readFile)
}

func readOnly(name, description string) *sdk.Tool {
	return &sdk.Tool{Name: name, Description: description, Annotations: &sdk.ToolAnnotations{ReadOnlyHint: true}}
}

// addTool registers a tool that answers in text. Its schema comes from In.
func addTool[In any](host *sdk.Server, tool *sdk.Tool, run func(In) (string, error)) {
	sdk.AddTool(host, tool, func(_ context.Context, _ *sdk.CallToolRequest, in In) (*sdk.CallToolResult, any, error) {
		answer, err := run(in)
		if err != nil {
			answer = strings.TrimSpace(err.Error() + "\n" + fault.Hint(err))
		}
		return &sdk.CallToolResult{IsError: err != nil, Content: []sdk.Content{&sdk.TextContent{Text: answer}}}, nil, nil
	})
}

func (s *server) search(in searchInput) (string, error) {
	if in.Limit <= 0 {
		in.Limit = defaultHits
	}
	hits, err := s.index.Search(in.Query, min(in.Limit, maxHits))
	if err != nil {
		return "", err
	}
	var out strings.Builder
	for _, hit := range hits {
		fmt.Fprintf(&out, "- %s: %s\n", text.Inert(hit.Name, 255), text.Inert(hit.Description, 500))
	}
	if len(hits) == 0 {
		out.WriteString("No skill matches.\n")
	}
	return out.String() + s.uninstalled(), nil
}

func (s *server) uninstalled() string {
	missing, err := s.project.Missing()
	if err != nil || len(missing) == 0 {
		return ""
	}
	return "\n" + text.Count(len(missing), "locked skill") + " not installed yet; the user can run: shelf install"
}

func (s *server) load(in loadInput) (string, error) {
	entry, err := s.index.Find(in.Name)
	if err != nil {
		return "", fmt.Errorf("%w%s", err, s.uninstalled())
	}
	if entry.Head.Hidden {
		return "", fault.New("user_only", "only the user can run %s: it sets disable-model-invocation", entry.Name)
	}
	body, err := entry.Body()
	if err != nil {
		return "", err
	}
	if len(body) > partSize {
		if body, err = s.readFile(readInput{Name: in.Name, Path: skillFile}); err != nil {
			return "", err
		}
	}
	files, err := entry.Files()
	if err != nil {
		return "", err
	}
	var out strings.Builder
	fmt.Fprintf(&out, "%s\n\nSkill folder: %s\n", strings.Trim(body, "\n"), text.Line(entry.Dir))
	if len(files) > 0 {
		out.WriteString("Other files, for read_file:\n")
	}
	for _, file := range files[:min(len(files), maxFilesShown)] {
		fmt.Fprintf(&out, "- %s\n", text.Line(file))
	}
	if len(files) > maxFilesShown {
		fmt.Fprintf(&out, "and %d more\n", len(files)-maxFilesShown)
	}
	return out.String(), nil
}

func (s *server) readFile(in readInput) (string, error) {
	entry, err := s.index.Find(in.Name)
	if err != nil {
		return "", err
	}
	data, err := entry.ReadFile(in.Path)
	if err != nil {
		return "", err
	}
	content := text.Decode(data)
	if !linediff.IsText([]byte(content)) {
		return "", fault.New("binary", "%s is not text", in.Path).WithHint("use it from the skill's folder: %s", entry.Dir)
	}
	if in.Offset < 0 || in.Offset > len(content) {
		return "", fault.Usage("offset must be from 0 to %d", len(content))
	}
	end := in.Offset + partSize
	if end >= len(content) {
		return content[in.Offset:], nil
	}
	for end > in.Offset+1 && !utf8.RuneStart(content[end]) {
		end--
	}
	return fmt.Sprintf("%s\n\n[For the rest, call read_file with path %q and offset %d.]", content[in.Offset:end], in.Path, end), nil
}
