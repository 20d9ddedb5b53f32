package evidence

import (
	"fmt"
	"testing"

	"github.com/shelf-skills/shelf/internal/transcript"
)

func BenchmarkExtract(b *testing.B) {
	for _, turns := range []int{100, 1000} {
		var events []transcript.Event
		for i := range turns {
			target := fmt.Sprint("make site", i)
			events = append(events, user("Never publish draft "+target), fails(target, "error: no rule for it"),
				agent("The problem is that the generated pages are older than their sources."), works(target+" FORCE=1"))
		}
		c := chat(events...)
		b.Run(fmt.Sprint("turns=", turns), func(b *testing.B) {
			for b.Loop() {
				Extract(c, Options{})
			}
		})
	}
}
