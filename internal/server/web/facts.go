package web

import (
	"log/slog"
	"net/http"
	"path"
	"strings"

	"github.com/shelf-skills/shelf/index"
	"github.com/shelf-skills/shelf/internal/server/catalog"
	"github.com/shelf-skills/shelf/registry"
	"github.com/shelf-skills/shelf/skill"
)

// facts are the details that every view of a skill shows in its sidebar.
type facts struct {
	Release          *registry.Release
	Hash             string
	Tokens           index.Tokens
	Powers           skill.Powers
	Dependencies     []dependency
	Dependants       []catalog.Summary
	Conversation     string
	ConversationHash string
	Signatures       []registry.Signature
	SignaturesFailed bool
	Evaluation       registry.Evaluation
}

type dependency struct{ Text, URL string }

func (s *site) loadFacts(r *http.Request, page *skillPage) (facts, error) {
	release, err := s.lib.Release(r.Context(), page.Repository, page.Version.Version)
	if err != nil {
		return facts{}, err
	}

	canRead, metadata := s.canRead(r), page.Bundle.Fields.Get("metadata").Items
	f := facts{
		Release: release, Hash: page.Bundle.Hash(), Tokens: release.Tokens, Powers: page.Bundle.Powers(),
		Dependants:   s.lib.Dependants(page.Repository, canRead),
		Conversation: metadata.Get("shelf.conversation").Text, ConversationHash: metadata.Get("shelf.conversation-hash").Text,
	}

	if f.Tokens == (index.Tokens{}) { // another tool published it
		f.Tokens = index.Measure(page.Bundle)
	}

	for _, required := range release.Requires {
		needed, repository := dependency{Text: required.String()}, path.Join(path.Dir(page.Repository), required.Name)
		if required.Reference != "" {
			repository = ""
			if local, ok := strings.CutPrefix(required.Reference, r.Host+"/"); ok {
				repository = local[:strings.IndexAny(local+"@", "@:")]
			}
		}

		if _, known := s.lib.Summary(repository); known && canRead(repository) {
			needed.URL = skillURL(repository)
		}

		f.Dependencies = append(f.Dependencies, needed)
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
