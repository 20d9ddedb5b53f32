package view

import (
	"net/http"
	"slices"

	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/base/page"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/internal/learn/dream"
	"github.com/shelf-skills/shelf/internal/memory/history"
)

func (s *site) proposals() *dream.Queue { return dream.OpenQueue(fsx.RealPath(s.root), s.dirs) }

type proposalsPage struct {
	frame
	Outcome outcome
	Pending []dream.Proposal
}

func (s *site) showProposals(w http.ResponseWriter, r *http.Request) {
	pending, err := s.proposals().Pending()
	if err != nil {
		s.fail(w, r, err)
		return
	}

	s.render(w, r, http.StatusOK, "proposals", proposalsPage{s.frame(tabProposals, "Proposals"), outcomeOf(r), pending})
}

type proposalPage struct {
	frame
	dream.Proposal
	Rejection *rejection

	Seen     string // see [fingerprint]
	Change   *page.Change
	Stale    bool   // the target is not what the proposal was made for
	Present  string // the target as it is now
	Editable bool

	Editing bool
	Text    string // the reviewer's own
}

// Pending is false where only the reviewer's text is left of a proposal.
func (p proposalPage) Pending() bool { return p.Kind != "" }

// Acceptable reports whether the proposal holds a change that still applies.
func (p proposalPage) Acceptable() bool { return p.Change != nil && !p.Stale }

// fingerprint names what accepting would do. Another dream can give the same ID to
// another change, which the reviewer has not seen.
func fingerprint(p dream.Proposal) string {
	return history.Hash(slices.Concat([]byte(p.Target+"\x00"+p.BaseHash+"\x00"), p.Content))
}

func (s *site) showProposal(w http.ResponseWriter, r *http.Request) {
	proposal, err := s.proposals().Get(r.PathValue("id"))
	if err != nil {
		s.fail(w, r, err)
		return
	}

	data := s.describeProposal(proposal)
	if data.Editable && r.URL.Query().Has("edit") {
		data.Editing, data.Text = true, toTextarea(proposal.Content)
	}

	s.render(w, r, http.StatusOK, "proposal", data)
}

func (s *site) describeProposal(proposal dream.Proposal) proposalPage {
	data := proposalPage{frame: s.frame(tabProposals, proposal.Summary), Proposal: proposal, Seen: fingerprint(proposal)}
	if proposal.Target == "" || proposal.Kind == dream.KindContradiction {
		return data
	}

	change := page.Patch(proposal.Target, proposal.Diff)
	if proposal.Delete {
		change.Kind = "removed"
	} else if proposal.BaseHash == history.Absent {
		change.Kind = "added"
	}
	data.Change = &change

	present, hash, err := proposal.Present(s.root)
	if err != nil {
		data.Rejection = rejectionOf(err)
	}

	data.Present, data.Stale = text.Decode(present), hash != proposal.BaseHash
	data.Editable = !data.Stale && !proposal.Delete && fitsTextarea(proposal.Content)
	return data
}
