package token

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestASessionLastsAsLongAsItsTokenAndItsDate(t *testing.T) {
	dir := t.TempDir()
	store, replica := Open(dir), Open(dir)
	secret, err := store.Create(t.Context(), "team.a", []string{"team/**"}, nil)
	require.NoError(t, err)

	tomorrow := time.Now().Add(24 * time.Hour)
	good, err := store.NewSession(secret, tomorrow)
	require.NoError(t, err)
	assert.NotContains(t, good, secret)

	access, err := replica.Resume(good)
	require.NoError(t, err)
	assert.Equal(t, "team.a", access.Name)

	_, err = store.Authenticate(good)
	require.ErrorIs(t, err, ErrUnknown, "a session is no token")

	for _, wrong := range []string{"", "shelf_wrong"} {
		_, err = store.NewSession(wrong, tomorrow)
		require.ErrorIs(t, err, ErrUnknown)
	}

	expired, err := store.NewSession(secret, time.Now().Add(-time.Hour))
	require.NoError(t, err)

	for _, bad := range []string{"", "v1.", "v1..", secret, expired, good[:len(good)-4], "v2" + good[2:]} {
		_, err = store.Resume(bad)
		require.ErrorIs(t, err, ErrUnknown, bad)
	}

	require.NoError(t, store.Revoke(t.Context(), "team.a"))
	_, err = store.Create(t.Context(), "team.a", []string{"**"}, nil)
	require.NoError(t, err)

	_, err = replica.Resume(good)
	require.ErrorIs(t, err, ErrUnknown, "a new token of the same name does not revive it")
}
