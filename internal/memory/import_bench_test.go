package memory

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// BenchmarkImport imports lists whose facts each suggest their own name, or all the same one.
func BenchmarkImport(b *testing.B) {
	shapes := []struct{ name, item string }{
		{"distinct", "- Service %d is deployed from its own branch\n"},
		{"alike", "- The staging cluster deploys every service from its own branch, as with number %d\n"},
	}

	for _, shape := range shapes {
		for _, size := range []int{300, 3000} {
			var list strings.Builder
			for i := range size {
				fmt.Fprintf(&list, shape.item, i)
			}

			b.Run(fmt.Sprintf("%s/%d", shape.name, size), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					imported, err := newStore(b, nil).ImportList(b.Context(), []byte(list.String()), ImportOptions{Scope: Team})
					require.NoError(b, err)
					require.Len(b, imported.Added, size)
				}
			})
		}
	}
}
