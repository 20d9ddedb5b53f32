package resolver_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/shelf-skills/shelf/resolver"
)

func Example() {
	scratch, err := os.MkdirTemp("", "example")
	check(err)
	defer os.RemoveAll(scratch)
	defer os.Setenv("SHELF_HOME", os.Getenv("SHELF_HOME"))
	check(os.Setenv("SHELF_HOME", filepath.Join(scratch, "home"))) // keeps this out of your own cache
	dir := filepath.Join(scratch, "project")
	check(os.Mkdir(dir, 0o755))
	source, err := filepath.Abs("../fixtures/skills/release-notes")
	check(err)

	project, err := resolver.Open(resolver.Options{Dir: dir})
	check(err)
	report, err := project.Add(context.Background(), []string{source}, resolver.AddOptions{})
	check(err)
	for _, change := range report.Changes {
		fmt.Println(change.Action, change.Name, change.To, change.RequiredBy)
	}
	// Output:
	// added commit-messages 1.0.0 [release-notes]
	// added house-style 1.1.0 [release-notes]
	// added release-notes 1.2.0 []
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
