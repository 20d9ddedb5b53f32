package transcript

import (
	"bufio"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// BenchmarkRead500MB reads a Claude Code session of prompts, replies, calls and
// results, each of which the real format stores twice. Run it alone: peak-MB is
// all the memory that the process ever took from the system.
func BenchmarkRead500MB(b *testing.B) {
	path := filepath.Join(b.TempDir(), "session.jsonl")
	f, err := os.Create(path)
	require.NoError(b, err)
	w, size, records := bufio.NewWriter(f), 0, 0
	write := func(kind, content, extra string) {
		records++
		n, _ := fmt.Fprintf(w, `{"parentUuid":"%036d","isSidechain":false,"cwd":"/srv/handbook","sessionId":"%036d","version":"2.1.0",`+
			`"gitBranch":"main","type":%q,"message":{"id":"m%d","role":%[3]q,"content":%[5]s},"uuid":"%036[4]d","timestamp":"2026-03-02T09:00:00.000Z"%[6]s}`+"\n",
			records-1, 0, kind, records, content, extra)
		size += n
	}

	for turn := 0; size < 500e6; turn++ {
		output := strconv.Quote(strings.Repeat("docs/page.md:12:\twarning: the link \"setup\" has no target\n", 1<<(turn%9)))
		if turn%10 == 0 {
			write("user", `"Fix the broken links, and never edit the generated pages."`, "")
		}

		write("assistant", `[{"type":"text","text":"I will build the pages again to see which links remain."}]`, "")
		write("assistant", `[{"type":"tool_use","id":"t","name":"Bash","input":{"command":"make docs","description":"Build"}}]`, "")
		write("user", `[{"type":"tool_result","tool_use_id":"t","content":`+output+`}]`, `,"toolUseResult":{"stdout":`+output+`}`)
	}

	require.NoError(b, w.Flush())
	require.NoError(b, f.Close())

	b.SetBytes(int64(size))
	for b.Loop() {
		all, err := ReadFile(path)
		require.NoError(b, err)
		require.Zero(b, all[0].Unknown)
		require.Equal(b, records-2, all[0].Events[len(all[0].Events)-2].Line)
	}

	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	b.ReportMetric(float64(memory.Sys)/1e6, "peak-MB")
}

// BenchmarkWrittenFiles50MB reads and replays a session that only writes and edits.
func BenchmarkWrittenFiles50MB(b *testing.B) {
	path := filepath.Join(b.TempDir(), "session.jsonl")
	f, err := os.Create(path)
	require.NoError(b, err)

	body := strings.Repeat("| a | row of the table |\n", 400)
	for size := 0; size < 50e6; {
		n, err := f.WriteString(claudeBash("cat > a.md <<'EOF'\n"+body+"EOF", succeeded) +
			claudeEdit("a", "b", succeeded, `"originalFile":`+quoted(body)) + claudeWrite("/p/"+strconv.Itoa(size), body))
		require.NoError(b, err)
		size += n
	}

	require.NoError(b, f.Close())

	for b.Loop() {
		all, err := ReadFile(path)
		require.NoError(b, err)
		require.NotEmpty(b, all[0].WrittenFiles())
	}

	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	b.ReportMetric(float64(memory.Sys)/1e6, "peak-MB")
}
