package token

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shelf-skills/shelf/internal/testenv"
)

func TestGrants(t *testing.T) {
	a := &Access{read: []string{"org/**", "mixed/pdf"}, publish: []string{"team-a/**", "one/review-*"}}
	for repository, want := range map[string][2]bool{
		"org/a": {true, false}, "org/x/a": {true, false}, "org": {}, "organ/a": {}, "shelf-catalog": {},
		"team-a/a": {true, true}, "team-a/shelf-catalog": {true, true}, "team-a/x/shelf-catalog": {true, true}, "team-ab/shelf-catalog": {},
		"mixed/pdf": {true, false}, "mixed/other": {}, "mixed/shelf-catalog": {true, false},
		"one/review-go": {true, true}, "one/review-go/x": {}, "one/shelf-catalog": {true, true},
	} {
		assert.Equal(t, want, [2]bool{a.CanRead(repository), a.CanPublish(repository)}, repository)
	}
}

func TestARunningServerFollowsChanges(t *testing.T) {
	dir := t.TempDir()
	server, admin := Open(dir), Open(dir)
	inUse, err := server.InUse()
	require.NoError(t, err)
	assert.False(t, inUse)

	secret, err := admin.Create(t.Context(), "ci", nil, []string{"team-a/**"})
	require.NoError(t, err)
	_, err = admin.Create(t.Context(), AnonymousName, []string{"org/**"}, nil)
	require.NoError(t, err)
	access, err := server.Authenticate(secret)
	require.NoError(t, err)
	assert.True(t, access.CanPublish("team-a/a") && access.CanRead("org/a"))
	data, err := os.ReadFile(admin.path)
	require.NoError(t, err)
	assert.NotContains(t, string(data), secret)

	require.NoError(t, admin.Revoke(t.Context(), "ci"))
	_, err = server.Authenticate(secret)
	assert.ErrorIs(t, err, ErrUnknown)
	require.NoError(t, os.Remove(admin.path))
	inUse, err = server.InUse()
	require.NoError(t, err)
	assert.True(t, inUse)
}

func TestStoredTokensOpenAndNewerOnesAreRefused(t *testing.T) {
	access, err := Open(filepath.Join(testenv.Repository(), "fixtures", "formats", "v1", "server")).Authenticate("sample")
	require.NoError(t, err)
	assert.True(t, access.CanPublish("team-a/a"))

	dir := t.TempDir()
	testenv.WriteFiles(t, dir, map[string]string{".shelf-server/tokens.json": `{"version": 2}`})
	_, err = Open(dir).Authenticate("")
	assert.ErrorContains(t, err, "format version 2")
}
