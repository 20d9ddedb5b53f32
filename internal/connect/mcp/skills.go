package mcp

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"go.yaml.in/yaml/v3"

	"github.com/shelf-skills/shelf/index"
)

// The limits of the Skills extension.
const (
	maxSkillFiles = 512
	maxSkillBytes = 16 << 20
)

type listParams struct {
	sdk.ParamsBase
	Cursor string `json:"cursor,omitempty"`
}

type getParams struct {
	sdk.ParamsBase
	URI string `json:"uri"`
}

type skillsResult struct {
	sdk.ResultBase
	sdk.Cacheable
	ResultType string      `json:"resultType"`
	Skill      *described  `json:"skill,omitempty"`
	Skills     []described `json:"skills,omitzero"`
	Omitted    []omitted   `json:"omitted,omitempty"`
	NextCursor string      `json:"nextCursor,omitempty"`
}

type described struct {
	URI         string          `json:"uri"`
	Frontmatter json.RawMessage `json:"frontmatter"`
	Resources   []digested      `json:"resources"`
}

// An omitted is a skill that the extension cannot describe.
type omitted struct {
	URI    string `json:"uri"`
	Reason string `json:"reason"`
}

type digested struct {
	URI    string `json:"uri"`
	Digest string `json:"digest"`
	Size   int    `json:"size"`
}

func (s *server) listSkills(_ context.Context, _ *sdk.ServerSession, params *listParams) (*skillsResult, error) {
	if params == nil {
		params = &listParams{}
	}

	entries, next, err := s.page(params.Cursor)
	if err != nil {
		return nil, err
	}

	result := &skillsResult{Cacheable: uncached, ResultType: "complete", Skills: []described{}, NextCursor: next}
	for _, entry := range entries {
		skill, err := describe(entry)
		if err != nil {
			result.Omitted = append(result.Omitted, omitted{uriOf(entry, skillFile), err.Error()})
			continue
		}
		result.Skills = append(result.Skills, *skill)
	}
	return result, nil
}

func (s *server) getSkill(_ context.Context, _ *sdk.ServerSession, params *getParams) (*skillsResult, error) {
	if params == nil {
		params = &getParams{}
	}

	entry, file, err := s.locate(params.URI)
	if err != nil || file != skillFile {
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: fmt.Sprintf("no skill is at %q", params.URI)}
	}

	skill, err := describe(entry)
	if err != nil {
		return nil, fmt.Errorf("skill %s: %w", entry.Name, err)
	}
	return &skillsResult{Cacheable: uncached, ResultType: "complete", Skill: skill}, nil
}

func describe(entry index.Entry) (*described, error) {
	// Hosts compare this with their own parse of the file, so it is plain YAML, with no leniency.
	fields := map[string]any{}
	if err := yaml.Unmarshal([]byte(entry.Head.Frontmatter), &fields); err != nil {
		return nil, err
	}

	frontmatter, err := json.Marshal(fields)
	if err != nil {
		return nil, err
	}

	files, err := entry.Files()
	if err != nil {
		return nil, err
	}

	skill := &described{URI: uriOf(entry, skillFile), Frontmatter: frontmatter}
	total := 0
	for _, file := range append([]string{skillFile}, files...) {
		data, err := entry.ReadFile(file)
		if err != nil {
			return nil, err
		}

		total += len(data)
		if total > maxSkillBytes || len(files) >= maxSkillFiles {
			return nil, fmt.Errorf("past the extension's limit of %d files and %d MiB", maxSkillFiles, maxSkillBytes>>20)
		}

		skill.Resources = append(skill.Resources, digested{uriOf(entry, file), fmt.Sprintf("sha256:%x", sha256.Sum256(data)), len(data)})
	}

	return skill, nil
}
