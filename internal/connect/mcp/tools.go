package mcp

import (
	"context"
	"fmt"
	"strings"
	"unicode/utf8"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/linediff"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/internal/memory/history"
	"github.com/shelf-skills/shelf/internal/memory/recall"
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
	addTool(host, readOnly("search", "Find skills, memories and notes by keywords or a task."), s.search)
	addTool(host, readOnly("load", "Get one by name."), s.load)
	addTool(host, readOnly("read_file", "Read a file of the named skill."), s.readFile)
}

func readOnly(name, description string) *sdk.Tool {
	return &sdk.Tool{Name: name, Description: description, Annotations: &sdk.ToolAnnotations{ReadOnlyHint: true}}
}

// addTool registers a tool that answers in text. Its schema comes from In.
func addTool[In any](host *sdk.Server, tool *sdk.Tool, run func(In) (reply, error)) {
	sdk.AddTool(host, tool, func(_ context.Context, _ *sdk.CallToolRequest, in In) (*sdk.CallToolResult, any, error) {
		return resultOf(run(in)), nil, nil
	})
}

// A reply keeps a file's hash apart from its text.
type reply struct{ text, hash string }

func resultOf(answer reply, err error) *sdk.CallToolResult {
	if err != nil {
		answer = reply{text: strings.TrimSpace(err.Error() + "\n" + fault.Hint(err))}
	}

	content := []sdk.Content{&sdk.TextContent{Text: answer.text}}
	if answer.hash != "" {
		content = append(content, &sdk.TextContent{Text: "\nhash: " + answer.hash})
	}
	return &sdk.CallToolResult{IsError: err != nil, Content: content}
}

func (s *server) search(in searchInput) (reply, error) {
	if in.Limit <= 0 {
		in.Limit = defaultHits
	}

	hits, err := s.visible.Search(in.Query, min(in.Limit, maxHits))
	if err != nil {
		return reply{}, err
	}

	var out strings.Builder
	for _, hit := range hits {
		fmt.Fprintf(&out, "- %s: %s\n", text.Inert(hit.Name, 255), text.Inert(hit.Description, 500))
	}

	recalled, err := s.recall.Search(in.Query, min(in.Limit, maxHits))
	for _, hit := range recalled {
		fmt.Fprintf(&out, "- %s: %s\n", text.Inert(hit.Name, 255), text.Inert(hit.Description, 500))
	}

	if err != nil {
		fmt.Fprintf(&out, "Some memories or notes could not be read: %s\n", text.Inert(err.Error(), 500))
	}
	if len(hits)+len(recalled) == 0 {
		out.WriteString("No skill matches.\n")
	}
	return reply{text: out.String() + s.uninstalled()}, nil
}

func (s *server) uninstalled() string {
	missing, err := s.project.Missing()
	if err != nil || len(missing) == 0 {
		return ""
	}
	return "\n" + text.Count(len(missing), "locked skill") + " not installed yet; the user can run: shelf install"
}

func (s *server) load(in loadInput) (reply, error) {
	entry, err := s.visible.Find(in.Name)
	if kind, _ := recall.Split(in.Name); kind != "" || fault.Is(err, fault.NotFound) {
		if answer, err := s.readRecalled(in.Name, 0); err == nil || kind != "" {
			return answer, err
		}
	}

	if err != nil {
		return reply{}, fmt.Errorf("%w%s", err, s.uninstalled())
	}
	if entry.Head.Hidden {
		return reply{}, fault.New(fault.UserOnly, "only the user can run %s: it sets disable-model-invocation", entry.Name)
	}

	body, hash, err := recall.Body(entry)
	if err != nil {
		return reply{}, err
	}

	if len(body) > partSize {
		first, err := s.readFile(readInput{Name: in.Name, Path: skillFile})
		if err != nil {
			return reply{}, err
		}
		body, hash = first.text, first.hash
	}

	files, err := entry.Files()
	if err != nil {
		return reply{}, err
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
	return reply{out.String(), hash}, nil
}

func (s *server) readRecalled(name string, offset int) (reply, error) {
	document, err := s.recall.Load(name)
	if err != nil {
		return reply{}, err
	}

	content, err := part(document.Text, "", offset)
	return reply{content, document.Hash}, err
}

func (s *server) readFile(in readInput) (reply, error) {
	if kind, _ := recall.Split(in.Name); kind != "" {
		return s.readRecalled(in.Name, in.Offset)
	}

	entry, err := s.visible.Find(in.Name)
	if err != nil {
		return reply{}, err
	}

	data, err := entry.ReadFile(in.Path)
	if err != nil {
		return reply{}, err
	}

	content := text.Decode(data)
	if !linediff.IsText([]byte(content)) {
		return reply{}, fault.New(fault.Binary, "%s is not text", in.Path).WithHint("use it from the skill's folder: %s", entry.Dir)
	}

	content, err = part(content, in.Path, in.Offset)
	return reply{content, history.Hash(data)}, err
}

// part is as much of content as one result may hold.
func part(content, path string, offset int) (string, error) {
	if offset < 0 || offset > len(content) {
		return "", fault.Usage("offset must be from 0 to %d", len(content))
	}

	end := offset + partSize
	if end >= len(content) {
		return content[offset:], nil
	}

	for end > offset+1 && !utf8.RuneStart(content[end]) {
		end--
	}
	return fmt.Sprintf("%s\n\n[For the rest, call read_file with path %q and offset %d.]", content[offset:end], path, end), nil
}
