package git

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"strconv"
	"strings"
	"sync"

	"github.com/shelf-skills/shelf/skill"
)

// A Commit is a fetched commit, whose files can be read until the client is closed.
type Commit struct {
	ID      string
	Entries []skill.Entry
}

func (c *Client) open(ctx context.Context, repository, id string) (*Commit, error) {
	listing, err := c.run(ctx, call{repository: repository, args: []string{"ls-tree", "-r", "-l", "-z", "--full-tree", id}})
	if err != nil {
		return nil, err
	}

	blobs, err := c.blobs(repository)
	if err != nil {
		return nil, err
	}

	commit := &Commit{ID: id}
	for record := range strings.FieldsFuncSeq(listing, func(r rune) bool { return r == 0 }) {
		entry, err := blobs.entry(record)
		if err != nil {
			return nil, err
		}
		commit.Entries = append(commit.Entries, entry)
	}
	return commit, nil
}

// A blobReader talks to one git cat-file.
type blobReader struct {
	mu      sync.Mutex
	ask     io.Writer
	answers *bufio.Reader
}

func (c *Client) blobs(repository string) (*blobReader, error) {
	dir, err := c.addProcess()
	if err != nil {
		return nil, err
	}
	defer c.running.Done()

	cmd := call{repository: repository, args: []string{"cat-file", "--batch"}}.command(c.closed, dir)
	ask, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}

	answers, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}

	c.running.Go(func() {
		<-c.closed.Done()
		_ = ask.Close()
		_ = cmd.Wait() // it was told to stop
	})
	return &blobReader{ask: ask, answers: bufio.NewReader(answers)}, nil
}

// entry reads a record of ls-tree: mode, type, id and size, then a tab and the path.
func (b *blobReader) entry(record string) (skill.Entry, error) {
	const maxLink = 4096

	about, path, _ := strings.Cut(record, "\t")
	entry, fields := skill.Entry{Path: path}, strings.Fields(about)
	if len(fields) != 4 || fields[1] != "blob" {
		entry.Submodule = true
		return entry, nil
	}

	size, err := strconv.ParseInt(fields[3], 10, 64)
	if err != nil {
		return entry, fmt.Errorf("the repository lacks the content of %q", path)
	}

	mode, id := fields[0], fields[2]
	if mode != "120000" {
		entry.Size, entry.Exec = size, mode == "100755"
		entry.Read = func() ([]byte, error) { return b.read(id, size) }
	} else if size <= maxLink {
		target, err := b.read(id, size)
		entry.Link = string(target)
		return entry, err
	}
	return entry, nil
}

func (b *blobReader) read(id string, size int64) ([]byte, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if _, err := fmt.Fprintln(b.ask, id); err != nil {
		return nil, fmt.Errorf("git cat-file: %w", err)
	}
	if header, _ := b.answers.ReadString('\n'); header != fmt.Sprintf("%s blob %d\n", id, size) {
		return nil, fmt.Errorf("git cat-file cannot read the object %s", id)
	}

	data := make([]byte, size+1) // a newline follows
	if _, err := io.ReadFull(b.answers, data); err != nil {
		return nil, fmt.Errorf("git cat-file: %w", err)
	}
	return data[:size:size], nil
}
