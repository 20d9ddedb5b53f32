package app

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

// Client returns a registry client with the network flags applied.
func (a *App) Client() *registry.Client { return registry.NewClient(a.Network) }

// Project opens the project, or with --global the user's own skills.
func (a *App) Project() (*resolver.Project, error) {
	project, err := resolver.Open(resolver.Options{
		Dir: ".", Global: a.Global, Registry: a.Registry, Network: a.Network, Progress: a.ShowProgress,
	})
	if err != nil {
		return nil, err
	}

	a.located.Do(func() { a.nameProject(project.Root()) })
	return project, nil
}

// Root returns the project's folder, or with --global the home folder.
func (a *App) Root() (string, error) {
	project, err := a.Project()
	if err != nil {
		return "", err
	}
	return project.Root(), nil
}

// Folders returns the project's root and the user's own folders.
func (a *App) Folders() (string, home.Dirs, error) {
	root, err := a.Root()
	if err != nil {
		return "", home.Dirs{}, err
	}

	dirs, err := home.Find()
	return root, dirs, err
}

// RegistryLocation is host/namespace or an absolute folder: the flag's value,
// else the manifest's, SHELF_REGISTRY or the personal registry.
func (a *App) RegistryLocation(flag string) (string, error) {
	a.Registry = flag
	project, err := a.Project()
	if err != nil {
		return "", err
	}
	return project.Registry()
}

// Index opens the project's skills, or with --global the user's. It also finds
// and searches what is shelved in the projects above.
func (a *App) Index() (*index.Index, error) {
	project, err := a.Project()
	if err != nil {
		return nil, err
	}
	if a.Global {
		return index.OpenUser(project.Root())
	}

	ix, err := index.Open(project.Root())
	if err != nil {
		return nil, err
	}
	return project.WithShelvedAbove(ix), nil
}

// Recall opens the store that finds memories and notes by name or by search.
func (a *App) Recall() (*recall.Store, error) {
	project, err := a.Project()
	if err != nil {
		return nil, err
	}
	return recall.Open(project.Root())
}

// Memories opens the project's memories.
func (a *App) Memories() (*memory.Store, error) {
	root, dirs, err := a.Folders()
	if err != nil {
		return nil, err
	}
	return memory.Open(root, dirs)
}

// Notes opens the project's task notes.
func (a *App) Notes() (*notes.Book, error) {
	root, dirs, err := a.Folders()
	if err != nil {
		return nil, err
	}
	return notes.Open(root, dirs)
}

// History opens the versions of memories, notes and the project's own skills.
func (a *App) History() (*history.Store, error) {
	root, dirs, err := a.Folders()
	if err != nil {
		return nil, err
	}
	return history.Open(root, dirs)
}

// HistoryOf opens the history, and finds the file that a name or a path means.
func (a *App) HistoryOf(target string) (*history.Store, string, error) {
	store, err := a.History()
	if err != nil {
		return nil, "", err
	}

	path, err := store.Find(target)
	return store, path, err
}

// RefreshMemoryIndex brings MEMORY.md up to date after a write that may have been to a memory.
func (a *App) RefreshMemoryIndex() error {
	memories, err := a.Memories()
	if err == nil {
		a.WarnAll(memories.Refresh())
	}
	return err
}

// OwnIndex opens the user's own skills from inside a project. It returns nil
// with --global, or if there is no home folder.
func (a *App) OwnIndex() *index.Index {
	dirs, err := home.Find()
	if a.Global || err != nil || dirs.User == "" {
		return nil
	}

	own, _ := index.OpenUser(dirs.User) // a project needs no home folder
	return own
}

// FindSkill looks in ix, and then among the user's shelved skills.
func (a *App) FindSkill(ix *index.Index, name string) (index.Entry, error) {
	return ix.WithShelvedOf(a.OwnIndex()).Find(name)
}
