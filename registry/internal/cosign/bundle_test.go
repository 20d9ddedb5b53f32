package cosign

import (
	"bytes"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"encoding/json"
	"testing"

	"github.com/opencontainers/go-digest"
	"github.com/stretchr/testify/require"
)

func TestABundleSignsOneManifest(t *testing.T) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	require.NoError(t, err)
	signed, other := digest.FromString("signed"), digest.FromString("other")
	data, err := Sign(key, signed)
	require.NoError(t, err)
	bundle := Parse(data, signed)
	require.True(t, bundle.Verify(&key.PublicKey))
	require.Nil(t, Parse(data, other))
	require.Nil(t, Parse(data[:len(data)/2], signed))

	bundle.Envelope.Payload = bytes.ReplaceAll(bundle.Envelope.Payload, []byte(signed.Encoded()), []byte(other.Encoded()))
	data, err = json.Marshal(bundle)
	require.NoError(t, err)
	require.False(t, Parse(data, other).Verify(&key.PublicKey))
}
