package web

import (
	"log/slog"
	"net/http"

	"github.com/shelf-skills/shelf/index"
	"github.com/shelf-skills/shelf/internal/server/catalog"
	"github.com/shelf-skills/shelf/registry"
)

// facts are the details that every view of a skill shows in its sidebar.
type facts struct {
	Release          *registry.Release
	Hash             string
	Tokens           index.Tokens
	Capabilities     capabilities
	Dependencies     []*dependency
	Dependants       []catalog.Summary
	SuccessorURL     string
	Conversation     string
	ConversationHash string
	Signatures       []registry.Signature
	SignaturesFailed bool
	Evaluation       registry.Evaluation
}

func (s *site) loadFacts(r *http.Request, page *skillPage) (facts, error) {
	release, err := s.lib.Release(r.Context(), page.Repository, page.Version.Version)
	if err != nil {
		return facts{}, err
	}

	canRead, metadata := s.canRead(r), page.Bundle.Fields.Get("metadata").Items
	f := facts{
		Release: release, Hash: page.Bundle.Hash(), Tokens: release.Tokens,
		Capabilities: s.capabilities(r.Context(), page),
		Dependencies: s.dependencies(r.Context(), page, release, canRead),
		Dependants:   s.lib.Dependants(page.host(), page.Repository, canRead),
		SuccessorURL: s.successorURL(page, canRead),
		Conversation: metadata.Get("shelf.conversation").Text, ConversationHash: metadata.Get("shelf.conversation-hash").Text,
	}

	if f.Tokens == (index.Tokens{}) { // another tool published it
		f.Tokens = index.Measure(page.Bundle)
	}

	f.Evaluation, err = s.lib.Evaluation(r.Context(), page.Repository, page.Version, f.Hash)
	if err != nil {
		return facts{}, err
	}

	if f.Signatures, err = s.lib.Signatures(r.Context(), page.Repository, release.Manifest); err != nil {
		slog.WarnContext(r.Context(), "signatures not read", "repository", page.Repository, "error", err)
		f.SignaturesFailed = true
	}
	return f, nil
}
