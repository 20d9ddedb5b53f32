package token

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"strings"
	"time"
)

// sessionPrefix is the version of a session's format.
const sessionPrefix = "v1."

// A session is what a browser keeps in place of a token. It is sealed with the
// token's stored hash, so every replica with the same tokens can open it, and
// none can after a revocation. A session alone does not give the token away,
// and the tokens' file alone makes no session.
type session struct {
	Secret  string    `json:"secret"`
	Expires time.Time `json:"expires"`
}

func sessionCipher(tokenHash string) (cipher.AEAD, error) {
	key := sha256.Sum256([]byte("session " + tokenHash))
	block, err := aes.NewCipher(key[:])
	if err != nil {
		return nil, err
	}
	return cipher.NewGCMWithRandomNonce(block)
}

// NewSession returns text that stands for a token until expires, and is safe in a cookie.
func (s *Store) NewSession(secret string, expires time.Time) (string, error) {
	access, err := s.Authenticate(secret)
	if err != nil {
		return "", err
	}
	if access.Anonymous() {
		return "", ErrUnknown
	}

	plain, err := json.Marshal(session{secret, expires})
	if err != nil {
		return "", err
	}

	seal, err := sessionCipher(hash(secret))
	if err != nil {
		return "", err
	}

	encode := base64.RawURLEncoding.EncodeToString
	return sessionPrefix + encode([]byte(access.Name)) + "." + encode(seal.Seal(nil, nil, plain, nil)), nil
}

// Resume tells what the holder of a session may do. One that is damaged, has
// expired or has lost its token gives [ErrUnknown].
func (s *Store) Resume(text string) (*Access, error) {
	rest, known := strings.CutPrefix(text, sessionPrefix)
	encodedName, encodedSeal, _ := strings.Cut(rest, ".")
	name, nameErr := base64.RawURLEncoding.DecodeString(encodedName)
	sealed, sealErr := base64.RawURLEncoding.DecodeString(encodedSeal)
	if !known || nameErr != nil || sealErr != nil {
		return nil, ErrUnknown
	}

	tokenHash, err := s.hashOf(string(name))
	if err != nil {
		return nil, err
	}

	seal, err := sessionCipher(tokenHash)
	if err != nil {
		return nil, err
	}

	plain, err := seal.Open(nil, nil, sealed, nil)
	if err != nil {
		return nil, ErrUnknown
	}

	var opened session
	if json.Unmarshal(plain, &opened) != nil || hash(opened.Secret) != tokenHash || time.Now().After(opened.Expires) {
		return nil, ErrUnknown
	}
	return s.Authenticate(opened.Secret)
}

func (s *Store) hashOf(name string) (string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.refresh(); err != nil {
		return "", err
	}

	for tokenHash, access := range s.access {
		if access.Name == name && !access.Anonymous() {
			return tokenHash, nil
		}
	}
	return "", ErrUnknown
}
