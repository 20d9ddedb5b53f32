package catalog

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/opencontainers/go-digest"
	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"github.com/stretchr/testify/require"

	"github.com/shelf-skills/shelf/internal/base/ocilayout"
	"github.com/shelf-skills/shelf/internal/testenv"
)

// BenchmarkTenThousandSkills times a restart, and reports the first start and searches too.
func BenchmarkTenThousandSkills(b *testing.B) {
	const skills = 10_000

	vocabulary := rand.NewZipf(rand.New(rand.NewPCG(1, 2)), 1.1, 4, 20_000)
	words := func(n int) string {
		var text strings.Builder
		for range n {
			fmt.Fprintf(&text, " word%d", vocabulary.Uint64())
		}
		return text.String()[1:]
	}

	root, clone := b.TempDir(), cloner(b)
	for i := range skills {
		name := fmt.Sprintf("skill-%d", i)
		clone(filepath.Join(root, fmt.Sprintf("team-%d", i%20), name), name, words(40))
	}

	opts := Options{Location: root, CacheFile: filepath.Join(b.TempDir(), "summaries.json")}
	open := func() *Library {
		ctx, stop := context.WithCancel(b.Context())
		defer stop()
		lib, err := Open(ctx, opts)
		require.NoError(b, err)
		return lib
	}

	start := time.Now()
	lib := open()
	first := time.Since(start)
	for b.Loop() {
		lib = open()
	}

	b.ReportMetric(first.Seconds(), "first-start-s")
	_, total := lib.Search("", everything, 0, 1)
	require.Equal(b, skills, total)

	took := make([]time.Duration, 201)
	for i := range took {
		query, start := words(3), time.Now()
		lib.Search(query, everything, 0, 20)
		took[i] = time.Since(start)
	}

	slices.Sort(took)
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	b.ReportMetric(took[len(took)/2].Seconds()*1000, "median-search-ms")
	b.ReportMetric(float64(memory.Sys)/1e6, "runtime-MB")
}

// cloner copies one published skill's metadata under other names, since publishing
// each would wait for the disk. Opening a library reads no archive.
func cloner(b *testing.B) func(dir, name, description string) {
	source := b.TempDir()
	publish(b, source, "sample-name", "1.0.0", "sample-description", "")
	layout := ocilayout.Layout(filepath.Join(source, "sample-name"))
	tagged, err := layout.Resolve("1.0.0")
	require.NoError(b, err)
	manifestData, err := layout.Blob(tagged.Digest, 1<<20)
	require.NoError(b, err)
	var manifest ocispec.Manifest
	require.NoError(b, json.Unmarshal(manifestData, &manifest))
	configData, err := layout.Blob(manifest.Config.Digest, 1<<20)
	require.NoError(b, err)

	return func(dir, name, description string) {
		files := map[string]string{ocispec.ImageLayoutFile: `{"imageLayoutVersion":"1.0.0"}`}
		store := func(described *ocispec.Descriptor, data []byte) {
			text := strings.NewReplacer("sample-name", name, "sample-description", description).Replace(string(data))
			described.Digest, described.Size = digest.FromString(text), int64(len(text))
			files["blobs/sha256/"+described.Digest.Encoded()] = text
		}

		store(&manifest.Config, configData)
		data, err := json.Marshal(manifest)
		require.NoError(b, err)
		store(&tagged, data)
		tagged.Annotations = map[string]string{ocispec.AnnotationRefName: "1.0.0"}
		data, err = json.Marshal(tagged)
		require.NoError(b, err)
		files[ocispec.ImageIndexFile] = fmt.Sprintf(`{"schemaVersion":2,"manifests":[%s]}`, data)
		testenv.WriteFiles(b, dir, files)
	}
}
