package transcript

import (
	"bufio"
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/base/text"
)

// A Trail is where a conversation of Claude Code or Codex was held. It is much
// quicker to read than the conversation.
type Trail struct {
	Dirs     []string // that the agent worked in, in order
	Skills   []string // the folders of the skills that it loaded
	SubAgent bool

	// What git said of the first folder. Remote is a [RemoteDigest].
	Branch, Commit, Remote string
}

// Read fills t from a log. After an error, t holds what was read until then.
func (t *Trail) Read(path string) error {
	file, _, err := fsx.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()

	content, err := unpacked(file)
	if err != nil {
		return err
	}
	defer content.Close()

	lines := splitter{in: bufio.NewReaderSize(text.NewReader(content), 32<<10)}
	seen := map[string]bool{}
	for {
		line, err := lines.next()
		if strings.Contains(line, `"cwd"`) || strings.Contains(line, `\"workdir\"`) {
			t.add(line, seen)
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
	}
}

// add takes folders only from a record's own fields, never from a tool's output.
func (t *Trail) add(line string, seen map[string]bool) {
	const (
		maxFolders = 10_000
		maxPath    = 4 << 10
		skillLead  = "Base directory for this skill: "
	)

	appendNew := func(list []string, dir string) []string {
		if dir == "" || seen[dir] || len(dir) > maxPath || len(seen) >= maxFolders {
			return list
		}

		dir = strings.Clone(dir)
		seen[dir] = true
		return append(list, dir)
	}

	record := gjson.Parse(line)
	dir := record.Get("cwd").Str
	if dir == "" {
		dir = codexDir(record.Get("payload"))
	}

	if len(t.Dirs) == 0 {
		t.SubAgent = record.Get("payload.source.subagent").Exists()
		t.Branch = start(cmp.Or(record.Get("gitBranch").Str, record.Get("payload.git.branch").Str), maxName)
		t.Commit = start(record.Get("payload.git.commit_hash").Str, maxName)
		t.Remote = RemoteDigest(record.Get("payload.git.repository_url").Str)
	}

	t.Dirs = appendNew(t.Dirs, dir)

	if strings.Contains(line, skillLead) && record.Get("isMeta").Bool() {
		first, _, _ := strings.Cut(textOf(record.Get("message.content")), "\n")
		if folder, found := strings.CutPrefix(first, skillLead); found {
			t.Skills = appendNew(t.Skills, folder)
		}
	}
}

// codexDir is the folder of a session, a turn or a command.
func codexDir(payload gjson.Result) string {
	dir := cmp.Or(payload.Get("cwd").Str, payload.Get("item.cwd").Str, gjson.Get(payload.Get("arguments").Str, "workdir").Str)
	if !strings.HasPrefix(dir, "file://") {
		return dir
	}

	address, err := url.Parse(dir)
	if err != nil {
		return ""
	}
	if drive := strings.TrimPrefix(address.Path, "/"); filepath.VolumeName(drive) != "" {
		return filepath.FromSlash(drive)
	}
	return filepath.FromSlash(address.Path)
}

// RemoteDigest stands for a remote's address, which may hold a token.
func RemoteDigest(address string) string {
	if address == "" {
		return ""
	}
	return fmt.Sprintf("%x", sha256.Sum256([]byte(address)))
}
