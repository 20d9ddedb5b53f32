package server

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/url"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/opencontainers/go-digest"
	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"github.com/stretchr/testify/require"

	"github.com/shelf-skills/shelf/internal/base/ocilayout"
	"github.com/shelf-skills/shelf/internal/server/token"
	"github.com/shelf-skills/shelf/internal/testenv"
	"github.com/shelf-skills/shelf/registry"
	"github.com/shelf-skills/shelf/skill"
)

// BenchmarkTenThousandSkills times whole pages for the holder of a token, and a server's start.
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
		clone(filepath.Join(root, fmt.Sprintf("team-%d", i%20), name), name, words(40), words(800))
	}

	secret, err := token.Open(root).Create(b.Context(), "reader", []string{"other/**", "team-*/**"}, nil)
	require.NoError(b, err)

	listen := func(b *testing.B) *Server {
		s, err := Listen(b.Context(), Options{Addr: "127.0.0.1:0", Dir: root, Log: slog.New(slog.DiscardHandler)})
		require.NoError(b, err)
		require.NoError(b, s.listener.Close())
		return s
	}

	began := time.Now()
	s := listen(b)
	firstStart := time.Since(began)
	for s.library.Reading(func(string) bool { return true }) {
		time.Sleep(time.Second)
	}

	allRead := time.Since(began)
	s.library.Close() // its scans of the folder are not timed

	get := func(b *testing.B, address, want string) {
		request := httptest.NewRequestWithContext(b.Context(), http.MethodGet, address, nil)
		request.Header.Set("Authorization", "Bearer "+secret)

		response := httptest.NewRecorder()
		s.serveHTTP(response, request)
		require.Contains(b, response.Body.String(), want)
	}
	search := func(b *testing.B) { get(b, "/?q="+url.QueryEscape(words(3)), `class="cards"`) }

	b.Run("restart", func(b *testing.B) {
		for b.Loop() {
			s = listen(b)
			s.library.Close()
		}

		var memory runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&memory)
		b.ReportMetric(float64(memory.HeapAlloc)/1e6, "live-MB")
		b.ReportMetric(firstStart.Seconds(), "first-start-s")
		b.ReportMetric(allRead.Seconds(), "all-bodies-s")
	})

	b.Run("home", func(b *testing.B) {
		for b.Loop() {
			get(b, "/", "team-19")
		}
	})

	b.Run("namespace", func(b *testing.B) {
		for b.Loop() {
			get(b, "/skills/team-7", "500 skills")
		}
	})

	b.Run("search", func(b *testing.B) {
		for b.Loop() {
			search(b)
		}
	})

	b.Run("search-after-publish", func(b *testing.B) {
		for b.Loop() {
			b.StopTimer()
			clone(filepath.Join(root, "team-0", "skill-0"), "skill-0", words(40), words(800))
			s.library.Changed("team-0/skill-0")
			b.StartTimer()

			search(b)
		}
	})
}

// cloner writes one published skill under other names and with other texts, since
// publishing each would wait for the disk.
func cloner(b *testing.B) func(dir, name, description, body string) {
	const sample = "---\nname: sample-name\ndescription: sample-description\n---\n"

	source, draft := b.TempDir(), filepath.Join(b.TempDir(), "sample-name")
	testenv.WriteFiles(b, draft, map[string]string{skill.FileName: sample + "Text.\n"})
	_, err := registry.NewClient(registry.Options{}).Publish(b.Context(), draft, registry.PublishOptions{Registry: source, Version: "1.0.0"})
	require.NoError(b, err)

	layout := ocilayout.Layout(filepath.Join(source, "sample-name"))
	tagged, err := layout.Resolve("1.0.0")
	require.NoError(b, err)
	manifestData, err := layout.Blob(tagged.Digest, 1<<20)
	require.NoError(b, err)
	var manifest ocispec.Manifest
	require.NoError(b, json.Unmarshal(manifestData, &manifest))
	configData, err := layout.Blob(manifest.Config.Digest, 1<<20)
	require.NoError(b, err)

	return func(dir, name, description, body string) {
		rename := strings.NewReplacer("sample-name", name, "sample-description", description).Replace
		files := map[string]string{ocispec.ImageLayoutFile: `{"imageLayoutVersion":"1.0.0"}`}
		store := func(described *ocispec.Descriptor, content string) {
			described.Digest, described.Size = digest.FromString(content), int64(len(content))
			files["blobs/sha256/"+described.Digest.Encoded()] = content
		}

		bundle := skill.Bundle{Files: []skill.File{{Path: skill.FileName, Data: []byte(rename(sample) + body)}}}
		archive, err := bundle.Pack(name)
		require.NoError(b, err)
		store(&manifest.Layers[0], string(archive))
		store(&manifest.Config, rename(string(configData)))

		data, err := json.Marshal(manifest)
		require.NoError(b, err)
		store(&tagged, rename(string(data)))

		tagged.Annotations = map[string]string{ocispec.AnnotationRefName: "1.0.0"}
		data, err = json.Marshal(tagged)
		require.NoError(b, err)
		files[ocispec.ImageIndexFile] = fmt.Sprintf(`{"schemaVersion":2,"manifests":[%s]}`, data)
		testenv.WriteFiles(b, dir, files)
	}
}
