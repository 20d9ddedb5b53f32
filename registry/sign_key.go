package registry

import (
	"crypto/ecdsa"

	"github.com/shelf-skills/shelf/registry/internal/cosign"
)

// A PublicKey verifies signatures.
type PublicKey struct{ key *ecdsa.PublicKey }

// A PrivateKey signs what is published.
type PrivateKey struct{ key *ecdsa.PrivateKey }

// GenerateKey returns the contents of a new pair of key files in cosign's format.
func GenerateKey(password string) (private, public []byte, err error) {
	return cosign.Generate(password)
}

// ParsePublicKey reads an ECDSA P-256 key in PEM form.
func ParsePublicKey(data []byte) (*PublicKey, error) {
	key, err := cosign.ParsePublic(data)
	if err != nil {
		return nil, err
	}
	return &PublicKey{key}, nil
}

// ParsePrivateKey decrypts a key file. It asks for the password only if data is one.
func ParsePrivateKey(data []byte, password func() (string, error)) (*PrivateKey, error) {
	sealed, err := cosign.Sealed(data)
	if err != nil {
		return nil, err
	}

	typed, err := password()
	if err != nil {
		return nil, err
	}

	key, err := cosign.Unseal(sealed, typed)
	if err != nil {
		return nil, err
	}
	return &PrivateKey{key}, nil
}

func (k *PrivateKey) public() *PublicKey { return &PublicKey{&k.key.PublicKey} }

// Hint is the key's SHA-256 fingerprint in base64, as in [Signature].
func (k *PublicKey) Hint() string { return cosign.Hint(k.key) }
