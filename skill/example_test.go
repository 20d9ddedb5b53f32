package skill_test

import (
	"fmt"
	"log"

	"github.com/shelf-skills/shelf/skill"
)

func Example() {
	bundle, err := skill.Load("../fixtures/skills/release-notes")
	if err != nil {
		log.Fatal(err)
	}

	fmt.Println(bundle.Name, bundle.Version)
	fmt.Println("scripts:", bundle.Powers().Scripts)

	archive, err := bundle.Pack(bundle.Folder)
	if err != nil {
		log.Fatal(err)
	}

	unpacked, err := skill.Unpack(archive, bundle.Folder)
	if err != nil {
		log.Fatal(err)
	}

	fmt.Println("same content:", unpacked.Hash() == bundle.Hash())
	// Output:
	// release-notes 1.2.0
	// scripts: [scripts/changes.sh]
	// same content: true
}
