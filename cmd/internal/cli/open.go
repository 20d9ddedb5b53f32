package cli

import (
	"github.com/shelf-skills/shelf/index"
	"github.com/shelf-skills/shelf/internal/base/home"
	"github.com/shelf-skills/shelf/internal/memory"
	"github.com/shelf-skills/shelf/internal/memory/history"
	"github.com/shelf-skills/shelf/internal/memory/notes"
	"github.com/shelf-skills/shelf/internal/memory/recall"
	"github.com/shelf-skills/shelf/registry"
	"github.com/shelf-skills/shelf/resolver"
)

func (a *app) client() *registry.Client { return registry.NewClient(a.network) }

func (a *app) project() (*resolver.Project, error) {
	project, err := resolver.Open(resolver.Options{
		Dir: ".", Global: a.global, Registry: a.registry, Network: a.network, Progress: a.showProgress,
	})
	if err != nil {
		return nil, err
	}

	a.located.Do(func() { a.nameProject(project.Root()) })
	return project, nil
}

// root is the project's folder, or with --global the home folder.
func (a *app) root() (string, error) {
	project, err := a.project()
	if err != nil {
		return "", err
	}
	return project.Root(), nil
}

// folders are the project's root and the user's own folders.
func (a *app) folders() (string, home.Dirs, error) {
	root, err := a.root()
	if err != nil {
		return "", home.Dirs{}, err
	}

	dirs, err := home.Find()
	return root, dirs, err
}

// registryLocation is host/namespace or an absolute folder: the flag's value,
// else the manifest's, SHELF_REGISTRY or the personal registry.
func (a *app) registryLocation(flag string) (string, error) {
	a.registry = flag
	project, err := a.project()
	if err != nil {
		return "", err
	}
	return project.Registry()
}

// index opens the project's skills, or with --global the user's.
func (a *app) index() (*index.Index, error) {
	root, err := a.root()
	if err != nil {
		return nil, err
	}
	if a.global {
		return index.OpenUser(root)
	}
	return index.Open(root)
}

func (a *app) recall() (*recall.Store, error) {
	project, err := a.project()
	if err != nil {
		return nil, err
	}
	return recall.Open(project.Root())
}

func (a *app) memories() (*memory.Store, error) {
	root, dirs, err := a.folders()
	if err != nil {
		return nil, err
	}
	return memory.Open(root, dirs)
}

func (a *app) notes() (*notes.Book, error) {
	root, dirs, err := a.folders()
	if err != nil {
		return nil, err
	}
	return notes.Open(root, dirs)
}

func (a *app) guard() (*history.Store, error) {
	root, dirs, err := a.folders()
	if err != nil {
		return nil, err
	}
	return history.Open(root, dirs)
}
