package cosign

import (
	"crypto/ecdsa"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/opencontainers/go-digest"
)

const (
	// BundleType is the media type of a bundle, and the artifact type of its manifest.
	BundleType = "application/vnd.dev.sigstore.bundle.v0.3+json"
	// PredicateType tells a signature from an attestation, which has the same bundle.
	PredicateType = "https://sigstore.dev/cosign/sign/v1"

	payloadType = "application/vnd.in-toto+json"
)

// A Bundle is one signed statement.
type Bundle struct {
	MediaType string `json:"mediaType"`
	Material  struct {
		PublicKey struct {
			Hint string `json:"hint"`
		} `json:"publicKey"`
	} `json:"verificationMaterial"`
	Envelope envelope `json:"dsseEnvelope"`
}

type envelope struct {
	Payload     []byte      `json:"payload"`
	PayloadType string      `json:"payloadType"`
	Signatures  []signature `json:"signatures"`
}

type signature struct {
	Sig []byte `json:"sig"`
}

type statement struct {
	Type          string    `json:"_type"`
	Subject       []subject `json:"subject"`
	PredicateType string    `json:"predicateType"`
	Predicate     struct{}  `json:"predicate"`
}

type subject struct {
	Digest struct {
		SHA256 string `json:"sha256"`
	} `json:"digest"`
	Annotations struct{} `json:"annotations"`
}

// sum hashes the envelope as DSSE lays it out for signing.
func (e envelope) sum() []byte {
	sum := sha256.Sum256(fmt.Appendf(nil, "DSSEv1 %d %s %d %s", len(e.PayloadType), e.PayloadType, len(e.Payload), e.Payload))
	return sum[:]
}

// Sign returns a bundle that signs a manifest.
func Sign(key *ecdsa.PrivateKey, manifest digest.Digest) ([]byte, error) {
	var signed subject
	signed.Digest.SHA256 = manifest.Encoded()
	payload, err := json.Marshal(statement{Type: "https://in-toto.io/Statement/v1", Subject: []subject{signed}, PredicateType: PredicateType})
	if err != nil {
		return nil, err
	}

	bundle := Bundle{MediaType: BundleType, Envelope: envelope{Payload: payload, PayloadType: payloadType}}
	sig, err := ecdsa.SignASN1(rand.Reader, key, bundle.Envelope.sum())
	if err != nil {
		return nil, err
	}

	bundle.Material.PublicKey.Hint, bundle.Envelope.Signatures = Hint(&key.PublicKey), []signature{{sig}}
	return json.Marshal(bundle)
}

// Parse returns nil unless data claims to be a signature of that manifest.
func Parse(data []byte, manifest digest.Digest) *Bundle {
	var bundle Bundle
	var claim statement
	if json.Unmarshal(data, &bundle) != nil {
		return nil
	}
	if bundle.Envelope.PayloadType != payloadType || len(bundle.Envelope.Signatures) != 1 {
		return nil
	}
	if json.Unmarshal(bundle.Envelope.Payload, &claim) != nil {
		return nil
	}

	namesManifest := slices.ContainsFunc(claim.Subject, func(s subject) bool { return s.Digest.SHA256 == manifest.Encoded() })
	if claim.PredicateType != PredicateType || !namesManifest {
		return nil
	}
	return &bundle
}

// Verify reports whether key made a bundle that [Parse] returned.
func (b *Bundle) Verify(key *ecdsa.PublicKey) bool {
	return ecdsa.VerifyASN1(key, b.Envelope.sum(), b.Envelope.Signatures[0].Sig)
}
