package view

import (
	"net/http"

	"github.com/shelf-skills/shelf/internal/base/page"
)

// routes lists every address, as it reads after the key. A GET changes nothing.
func (s *site) routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", s.showContext)
	mux.HandleFunc("GET /skill", s.showSkill)

	mux.HandleFunc("GET /conversations", s.showConversations)
	mux.HandleFunc("GET /conversations/{id}", s.showConversation)
	mux.HandleFunc("POST /conversations/{id}/draft", s.makeDraft)

	mux.HandleFunc("GET /memories", s.showMemories)
	mux.HandleFunc("GET /memories/{name}", s.showMemo)
	mux.HandleFunc("GET /memories/{name}/edit", s.editMemo)
	mux.HandleFunc("POST /memories/{name}/edit", s.saveMemo)
	mux.HandleFunc("GET /memories/{name}/history", s.showHistory)
	mux.HandleFunc("POST /memories/{name}/history", s.rollBack)

	mux.HandleFunc("GET /proposals", s.showProposals)
	mux.HandleFunc("GET /proposals/{id}", s.showProposal)
	mux.HandleFunc("POST /proposals/{id}/preview", s.previewProposal)
	mux.HandleFunc("POST /proposals/{id}/accept", s.acceptProposal)
	mux.HandleFunc("POST /proposals/{id}/reject", s.rejectProposal)

	mux.HandleFunc("GET "+entrance, s.enter)
	page.HandleAssets(mux, kit)
	mux.HandleFunc("/", s.notFound)
	return mux
}
