package registry_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/shelf-skills/shelf/registry"
)

// The registry here is a folder. A remote one is named "host/namespace".
func Example() {
	folder, err := os.MkdirTemp("", "registry")
	check(err)
	defer os.RemoveAll(folder)
	ctx, client := context.Background(), registry.NewClient(registry.Options{})

	published, err := client.Publish(ctx, "../fixtures/skills/flaky-tests", registry.PublishOptions{Registry: folder})
	check(err)
	fmt.Println(published.Status, published.Name, published.Version)

	repository, err := client.Repository(published.Repository)
	check(err)
	versions, err := repository.Versions(ctx)
	check(err)
	release, err := repository.Release(ctx, versions[0].Tag)
	check(err)
	bundle, err := repository.Pull(ctx, release.Layer, release.Name)
	check(err)
	fmt.Println("as its publisher claims:", bundle.Hash() == release.Hash)
	// Output:
	// published flaky-tests 0.3.0
	// as its publisher claims: true
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
