// Command shelf installs, publishes, distills and audits Agent Skills.
package main

import (
	"os"

	"github.com/shelf-skills/shelf/cmd/internal/cli"
)

func main() { os.Exit(cli.Run(os.Args[1:])) }
