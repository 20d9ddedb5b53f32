package app

import (
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/shelf-skills/shelf/internal/base/text"
)

// A progressLine is redrawn in place on a terminal, and absent elsewhere.
type progressLine struct {
	mu    sync.Mutex
	drawn time.Time
}

// ShowProgress is safe for concurrent use. A total of 0 shows the label alone.
func (a *App) ShowProgress(label string, done, total int) {
	const barWidth, interval = 20, 50 * time.Millisecond

	a.progress.mu.Lock()
	defer a.progress.mu.Unlock()
	tooSoon := total > 0 && time.Since(a.progress.drawn) < interval
	if tooSoon || !IsTerminal(a.Stderr) {
		return
	}

	a.progress.drawn = time.Now()
	label = text.Line(label)
	if total > 0 {
		filled := barWidth * done / total
		label += fmt.Sprintf(" [%s%s] %d/%d", strings.Repeat("=", filled), strings.Repeat(" ", barWidth-filled), done, total)
	}

	_, _ = fmt.Fprint(a.Stderr, "\r\x1b[K"+label)
}

func (a *App) clearProgress() {
	a.progress.mu.Lock()
	defer a.progress.mu.Unlock()
	if !a.progress.drawn.IsZero() {
		a.progress.drawn = time.Time{}
		_, _ = fmt.Fprint(a.Stderr, "\r\x1b[K")
	}
}
