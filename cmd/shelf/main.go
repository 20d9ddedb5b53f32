// Command shelf installs, publishes, distills and audits Agent Skills.
package main

import (
	"os"
	"runtime"
	"runtime/debug"

	"github.com/shelf-skills/shelf/cmd/internal/cli"
)

func main() {
	delayFirstCollection()
	os.Exit(cli.Run(os.Args[1:]))
}

// delayFirstCollection lets the heap reach 16 MB, which most commands never do.
// The collector then goes back to its usual pace.
func delayFirstCollection() {
	usual := debug.SetGCPercent(400)
	runtime.AddCleanup(new([64]byte), func(percent int) { debug.SetGCPercent(percent) }, usual)
}
