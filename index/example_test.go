package index_test

import (
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/shelf-skills/shelf/index"
)

// An agent puts the listing in its prompt, and reads a body when the model asks for it.
func Example() {
	project, err := os.MkdirTemp("", "project")
	check(err)
	defer os.RemoveAll(project)
	dir := filepath.Join(project, ".agents", "skills", "tides")
	check(os.MkdirAll(dir, 0o755))
	check(os.WriteFile(filepath.Join(dir, "SKILL.md"), []byte("---\nname: tides\ndescription: Looks up tides.\n---\nAsk for the port.\n"), 0o644))

	skills, err := index.Open(project)
	check(err)
	catalog, err := skills.Scan()
	check(err)
	fmt.Print(index.Listing(catalog.Offered(false), index.ListingOptions{Budget: 500}))

	entry, err := skills.Find("tides")
	check(err)
	body, err := entry.Body()
	check(err)
	fmt.Print(body)
	// Output:
	// - tides: Looks up tides.
	// Ask for the port.
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
