package server

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"path"
	"strconv"
	"strings"

	oci "cuelabs.dev/go/oci/ociregistry"
	"cuelabs.dev/go/oci/ociregistry/ociref"
	"github.com/opencontainers/go-digest"
)

// adapt rewrites the requests that the specification allows and ociserver gets wrong.
func (s *Server) adapt(r *http.Request) (*http.Request, error) {
	parent, reference := path.Split(r.URL.Path)
	repository, kind := path.Split(strings.TrimSuffix(parent, "/"))
	repository = strings.TrimSuffix(strings.TrimPrefix(repository, "/v2/"), "/")

	switch {
	case kind == "uploads":
		return markFirstChunk(r), nil
	case kind == "manifests" && r.Method == http.MethodPut && strings.Contains(reference, ":"):
		return adaptManifestDigest(r, digest.Digest(reference))
	case kind == "blobs" && r.Method == http.MethodGet:
		s.resolveSuffixRange(r, repository, digest.Digest(reference))
	}
	return r, nil
}

type firstChunkKey struct{}

// markFirstChunk notes that a request says it starts at byte 0. ociserver gives the
// same offset for a request with no range, which continues wherever the upload is.
func markFirstChunk(r *http.Request) *http.Request {
	start, end, _ := strings.Cut(r.Header.Get("Content-Range"), "-")
	offset, err := strconv.ParseInt(start, 10, 64)
	if err != nil || offset != 0 {
		return r
	}

	// ociserver takes 0-0 for no bytes, and so would refuse a chunk of one.
	if end == "0" && r.ContentLength == 1 {
		r.Header.Del("Content-Range")
	}
	return r.WithContext(context.WithValue(r.Context(), firstChunkKey{}, true))
}

type algorithmKey struct{}

// manifestAlgorithm is the algorithm of the digest that a manifest is pushed under.
func manifestAlgorithm(ctx context.Context) digest.Algorithm {
	if algorithm, ok := ctx.Value(algorithmKey{}).(digest.Algorithm); ok {
		return algorithm
	}
	return digest.SHA256
}

// adaptManifestDigest checks a SHA-512 digest itself, and shows ociserver the
// SHA-256, which is all that it can check.
func adaptManifestDigest(r *http.Request, id digest.Digest) (*http.Request, error) {
	if err := id.Validate(); err != nil {
		return nil, fmt.Errorf("%w: %w", oci.ErrDigestInvalid, err)
	}
	if id.Algorithm() != digest.SHA512 {
		return r, nil
	}

	data, err := io.ReadAll(r.Body)
	if err != nil {
		return nil, err
	}
	if digest.SHA512.FromBytes(data) != id {
		return nil, fmt.Errorf("%w: its digest is not %s", oci.ErrDigestInvalid, id)
	}

	adapted := r.Clone(context.WithValue(r.Context(), algorithmKey{}, digest.SHA512))
	adapted.URL.Path = strings.TrimSuffix(r.URL.Path, id.String()) + digest.FromBytes(data).String()
	adapted.Body = io.NopCloser(bytes.NewReader(data))
	return adapted, nil
}

// resolveSuffixRange turns a range of the last N bytes into one with a start.
func (s *Server) resolveSuffixRange(r *http.Request, repository string, id digest.Digest) {
	suffix, isSuffix := strings.CutPrefix(r.Header.Get("Range"), "bytes=-")
	length, err := strconv.ParseInt(suffix, 10, 64)
	if !isSuffix || err != nil || length <= 0 || !ociref.IsValidRepository(repository) || id.Validate() != nil {
		return
	}

	// With no range, ociserver reports why the blob cannot be read, or sends all of it.
	r.Header.Del("Range")
	blob, err := s.backend.ResolveBlob(r.Context(), repository, id)
	if err == nil && blob.Size > 0 {
		r.Header.Set("Range", fmt.Sprintf("bytes=%d-", max(blob.Size-length, 0)))
	}
}
