// Package cosign reads and writes cosign's key files and signature bundles.
//
// [Sign] makes a bundle for a manifest's digest, and [Parse] reads one. Only
// ECDSA P-256 keys are supported, which is what cosign generates. Nothing here
// uses the network, a certificate or a transparency log.
package cosign

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"strings"

	"github.com/secure-systems-lab/go-securesystemslib/encrypted"

	"github.com/shelf-skills/shelf/internal/base/text"
)

const (
	publicType     = "PUBLIC KEY"
	privateType    = "ENCRYPTED SIGSTORE PRIVATE KEY"
	oldPrivateType = "ENCRYPTED COSIGN PRIVATE KEY"
)

var errAlgorithm = errors.New("it is not an ECDSA P-256 key, the only kind that shelf supports")

// Generate returns the contents of a new pair of key files.
func Generate(password string) (private, public []byte, err error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, nil, err
	}
	if private, err = x509.MarshalPKCS8PrivateKey(key); err != nil {
		return nil, nil, err
	}
	if private, err = encrypted.Encrypt(private, []byte(password)); err != nil {
		return nil, nil, err
	}
	if public, err = x509.MarshalPKIXPublicKey(&key.PublicKey); err != nil {
		return nil, nil, err
	}
	return pem.EncodeToMemory(&pem.Block{Type: privateType, Bytes: private}), pem.EncodeToMemory(&pem.Block{Type: publicType, Bytes: public}), nil
}

// onlyBlock allows for indentation, and for whatever encoding an editor chose.
func onlyBlock(data []byte) (*pem.Block, error) {
	var plain strings.Builder
	for line := range strings.Lines(text.Decode(data)) {
		plain.WriteString(strings.TrimSpace(line) + "\n")
	}

	block, rest := pem.Decode([]byte(plain.String()))
	if block == nil {
		return nil, errors.New("it holds no key in PEM form")
	}
	if next, _ := pem.Decode(rest); next != nil {
		return nil, errors.New("it holds more than one key")
	}
	return block, nil
}

// ParsePublic reads a public key file.
func ParsePublic(data []byte) (*ecdsa.PublicKey, error) {
	block, err := onlyBlock(data)
	if err != nil {
		return nil, err
	}
	if strings.Contains(block.Type, "PRIVATE") {
		return nil, errors.New("it is a private key, not a public one")
	}

	parsed, err := x509.ParsePKIXPublicKey(block.Bytes)
	if err != nil {
		return nil, errors.New("it is damaged, or is not a public key")
	}
	if key, ok := parsed.(*ecdsa.PublicKey); ok && key.Curve == elliptic.P256() {
		return key, nil
	}
	return nil, errAlgorithm
}

// Sealed returns the encrypted part of a private key file.
func Sealed(data []byte) ([]byte, error) {
	switch block, err := onlyBlock(data); {
	case err != nil:
		return nil, err
	case block.Type == publicType:
		return nil, errors.New("it is a public key, not a private one")
	case block.Type != privateType && block.Type != oldPrivateType:
		return nil, errors.New("it is not an encrypted key in cosign's format")
	default:
		return block.Bytes, nil
	}
}

// Unseal decrypts what [Sealed] returned.
func Unseal(sealed []byte, password string) (*ecdsa.PrivateKey, error) {
	der, err := encrypted.Decrypt(sealed, []byte(password))
	if err != nil {
		return nil, errors.New("the password is wrong, or the file is damaged")
	}

	parsed, _ := x509.ParsePKCS8PrivateKey(der)
	if key, ok := parsed.(*ecdsa.PrivateKey); ok && key.Curve == elliptic.P256() {
		return key, nil
	}
	return nil, errAlgorithm
}

// Hint is the fingerprint by which a bundle names its key.
func Hint(key *ecdsa.PublicKey) string {
	der, _ := x509.MarshalPKIXPublicKey(key) // it cannot fail on P-256
	sum := sha256.Sum256(der)
	return base64.StdEncoding.EncodeToString(sum[:])
}
