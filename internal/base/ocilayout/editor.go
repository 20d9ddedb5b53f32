package ocilayout

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"slices"
	"sync"

	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
)

// An Editor reads and changes a repository's entries. It remembers index.json, so that
// in a long one a change decodes nothing and encodes only what it adds. It compares
// the file's bytes each time, and so sees what other processes write.
// It is safe for concurrent use.
type Editor struct {
	layout Layout

	mu      sync.Mutex
	data    []byte        // the file, as last read or written
	rest    ocispec.Index // all of it but the manifests
	entries []Entry
}

// Editor returns an editor that has read nothing yet.
func (l Layout) Editor() *Editor { return &Editor{layout: l} }

// Entries is [Layout.Entries]. The result is shared, and must not be changed.
func (e *Editor) Entries() ([]Entry, error) {
	e.mu.Lock()
	defer e.mu.Unlock()

	if err := e.refresh(); err != nil {
		return nil, err
	}
	return e.entries, nil
}

func (e *Editor) refresh() error {
	data, err := e.layout.readIndex()
	if err != nil {
		return err
	}
	if e.data != nil && bytes.Equal(data, e.data) {
		return nil
	}

	index, err := e.layout.parseIndex(data)
	if err != nil {
		return err
	}

	e.data, e.rest, e.entries = data, index, entriesOf(index)
	e.rest.Manifests = nil
	return nil
}

// Edit replaces the entries under the repository's lock, which [Layout.Collect]
// takes too: a blob that change finds stays until the entries are written.
// change may drop and add entries, but must not alter one.
func (e *Editor) Edit(ctx context.Context, change func([]Entry) ([]Entry, error)) error {
	lock, err := e.layout.lock(ctx)
	if err != nil {
		return err
	}
	defer lock.Release()

	e.mu.Lock()
	defer e.mu.Unlock()

	err = e.refresh()
	if errors.Is(err, fs.ErrNotExist) {
		e.data, e.rest, e.entries = nil, emptyIndex(), nil
	} else if err != nil {
		return err
	}

	// Readers share the old list. The copy has room for the usual change, one more entry.
	entries := append(make([]Entry, 0, len(e.entries)+1), e.entries...)
	entries, err = change(entries)
	if err != nil {
		return err
	}

	data, err := e.encode(entries)
	if err != nil {
		return err
	}
	if err := e.layout.writeIndex(data); err != nil {
		return err
	}

	e.data, e.entries = data, slices.Clip(entries)
	return nil
}

// encode gives each entry its JSON if it has none, and joins them into an index.
func (e *Editor) encode(entries []Entry) ([]byte, error) {
	const room = 1 << 10

	rest, err := json.Marshal(e.rest)
	if err != nil {
		return nil, err
	}

	// The key cannot occur inside a string, where its quotes would be escaped.
	before, after, _ := bytes.Cut(rest, []byte(`"manifests":null`))
	data := make([]byte, 0, len(e.data)+room)
	data = append(data, before...)
	data = append(data, `"manifests":[`...)

	for i := range entries {
		entry := &entries[i]
		if entry.encoded == nil {
			if entry.encoded, err = entry.encode(); err != nil {
				return nil, err
			}
		}

		if i > 0 {
			data = append(data, ',')
		}
		data = append(data, entry.encoded...)
	}

	data = append(data, ']')
	return append(data, after...), nil
}

func (e Entry) encode() ([]byte, error) {
	if e.Tag != e.Annotations[ocispec.AnnotationRefName] {
		e.Annotations = nil
		if e.Tag != "" {
			e.Annotations = map[string]string{ocispec.AnnotationRefName: e.Tag}
		}
	}
	return json.Marshal(e.Descriptor)
}
