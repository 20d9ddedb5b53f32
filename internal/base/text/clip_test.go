package text

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestShorteningNeverSplitsACharacter(t *testing.T) {
	const s = "一二三" // three bytes each

	require.Equal(t, s, Clip(s, 3))
	require.Equal(t, "一…", Clip(s, 2))
	require.Equal(t, "一", Head(s, 5))
	require.Equal(t, "三", Tail(s, 5))
	require.Empty(t, Head(s, 2)+Tail(s, 2))
	require.Equal(t, s+s, Head(s, 9)+Tail(s, 9))
}
