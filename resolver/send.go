package resolver

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/base/linediff"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/resolver/internal/graph"
	"github.com/shelf-skills/shelf/resolver/internal/install"
	"github.com/shelf-skills/shelf/resolver/internal/install/edits"
	"github.com/shelf-skills/shelf/skill"
)

// SendOptions are those of [Project.SendEdits].
type SendOptions struct {
	Merge   bool // where edits conflict with the checkout, write conflict markers instead of failing
	DryRun  bool
	Offline bool
}

// Sent says what [Project.SendEdits] did, or in a dry run would do.
type Sent struct {
	Name      string     `json:"name"`
	Source    string     `json:"source"`
	Path      string     `json:"path"`                // the skill's folder in the checkout
	Files     []FileDiff `json:"files"`               // their patches are from the checkout's root
	Conflicts []string   `json:"conflicts,omitempty"` // files left to resolve by hand
	LeftOut   []string   `json:"left_out,omitempty"`  // added links, repositories and private files
	DryRun    bool       `json:"dry_run"`
}

// An edit is what one copy of a skill changed: only the files that differ, before and after.
type edit struct {
	base, ours []skill.File
	paths      []string
	leftOut    []string
}

// SendEdits merges the local edits of a skill into its folder in a checkout of
// its source. It commits nothing, and changes nothing in the project.
func (p *Project) SendEdits(ctx context.Context, name, checkout string, opts SendOptions) (*Sent, error) {
	s, err := p.begin(ctx, access{readOnly: true, offline: opts.Offline})
	if err != nil {
		return nil, err
	}
	defer s.close()

	copies, err := s.editedCopies(ctx, name)
	if err != nil {
		return nil, err
	}

	sent := &Sent{Name: name, Source: s.locked[name].Source.String(), DryRun: opts.DryRun}
	var original *skill.Bundle
	var changes []edit
	var paths []string
	for _, edited := range copies {
		if original, err = s.originalOf(ctx, name, edited); err != nil {
			return nil, err
		}

		change, err := readEdit(original, edited.Path)
		if err != nil {
			return nil, err
		}

		changes, paths = append(changes, change), append(paths, change.paths...)
		sent.LeftOut = append(sent.LeftOut, change.leftOut...)
	}

	folder, err := s.findInCheckout(ctx, name, original, checkout)
	if err != nil {
		return nil, err
	}

	before, err := folder.read(paths)
	if err != nil {
		return nil, err
	}

	after := before
	for _, change := range changes {
		merged := edits.Merge(change.base, change.ours, after, nil, "the checkout")
		after, sent.Conflicts = merged.Files, append(sent.Conflicts, merged.Conflicts...)
	}

	sent.Path, sent.Files = filepath.Join(checkout, folder.dir), diffFiles(folder.dir, before, after)
	if len(sent.Conflicts) > 0 && !opts.Merge {
		return nil, fault.New(fault.Conflict, "%s: your edits conflict with %s in %s", name, sent.Path, text.Some(sent.Conflicts, 10)).
			WithHint("nothing was written; to resolve them by hand, run this again with --merge")
	}
	if opts.DryRun {
		return sent, nil
	}
	return sent, folder.write(sent.Files, after)
}

// editedCopies fails if the skill has no edits to send.
func (s *session) editedCopies(ctx context.Context, name string) ([]install.EditedCopy, error) {
	if err := cmp.Or(s.needManifest(), s.needLocked(name)); err != nil {
		return nil, err
	}
	if entry, isLocked := s.locked[name]; isLocked && entry.Hash == "" {
		return nil, fault.New(fault.Linked, "%s is linked from %s, so your edits are there already", name, entry.Source)
	}

	outcomes, err := s.look(ctx, &change{Result: &graph.Result{Lock: s.locked}})
	if err != nil {
		return nil, err
	}

	copies := outcomes[name].EditedCopies
	if len(copies) == 0 {
		return nil, fault.New(fault.NotFound, "%s has no local edits to apply", name).WithHint("shelf list shows which skills are edited")
	}
	return copies, nil
}

// originalOf returns the version that was edited. Against any other, the
// differences between the two versions would pass for edits.
func (s *session) originalOf(ctx context.Context, name string, edited install.EditedCopy) (*skill.Bundle, error) {
	if original := s.from.Cache.Get(edited.Base, name); original != nil {
		return original, nil
	}
	if edited.Base != s.locked[name].Hash {
		return nil, fault.New(fault.Edited, "%s has local edits to a version that cannot be had any more, so they cannot be merged", name).
			WithHint("bring them to the locked version first: shelf install --merge")
	}
	return s.fetch(ctx, name, s.locked[name])
}

func readEdit(original *skill.Bundle, dir string) (edit, error) {
	listing, err := edits.List(dir)
	if err != nil {
		return edit{}, err
	}

	files, err := listing.Read()
	if err != nil {
		return edit{}, err
	}

	files = edits.Unconverted(original.Files, files)
	base, ours := edits.ByPath(original.Files), edits.ByPath(files)
	change := edit{leftOut: slices.Clone(listing.Extras)}
	for _, path := range edits.Changed(original.Files, files) {
		if slices.Contains(listing.Extras, path) { // a link took the file's place, which is no deletion
			continue
		}
		if fsx.InPrivatePath(path) {
			change.leftOut = append(change.leftOut, path)
			continue
		}

		change.paths = append(change.paths, path)
		if file := base[path]; file != nil {
			change.base = append(change.base, *file)
		}
		if file := ours[path]; file != nil {
			if linediff.Unresolved(file.Data) > 0 {
				return edit{}, fault.New(fault.Conflict, "%s still holds a conflict from a merge", filepath.Join(dir, path)).WithHint("resolve it first")
			}
			change.ours = append(change.ours, *file)
		}
	}
	return change, nil
}

// A checkoutFolder is a skill's folder in a checkout. Links in it are followed, but never out of the checkout.
type checkoutFolder struct{ root, dir string }

func (f checkoutFolder) path(file string) string { return filepath.Join(f.root, f.dir, file) }

// read returns those of the files that exist.
func (f checkoutFolder) read(paths []string) ([]skill.File, error) {
	const maxSize = 256 << 20

	var files []skill.File
	for _, path := range slices.Compact(slices.Sorted(slices.Values(paths))) {
		file, err := fsx.Confine(f.root, f.path(path))
		if err != nil {
			return nil, err
		}

		info, err := os.Stat(file.Path)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return nil, err
		}

		data, err := file.ReadFile(maxSize)
		if err != nil {
			return nil, err
		}
		files = append(files, skill.File{Path: path, Exec: info.Mode()&0o100 != 0, Data: data})
	}
	return files, nil
}

// write makes the changes, whose content is in merged. Running the merge again finishes an interrupted write.
func (f checkoutFolder) write(changes []FileDiff, merged []skill.File) error {
	files := edits.ByPath(merged)
	for _, change := range changes {
		// A merge sets a binary file aside under a name of its own, which may be taken.
		if change.Status == "added" && fsx.Exists(f.path(change.Path)) {
			return fault.New(fault.Exists, "%s is in the way", f.path(change.Path)).WithHint("move it, and run this again")
		}
	}

	for _, change := range changes {
		var err error
		if file := files[change.Path]; file != nil {
			err = f.put(file)
		} else {
			err = f.remove(change.Path)
		}

		if err != nil {
			return err
		}
	}
	return nil
}

func (f checkoutFolder) put(file *skill.File) error {
	target, err := fsx.Confine(f.root, f.path(file.Path))
	if err != nil {
		return err
	}
	if err := target.WriteFile(file.Data, 0o644); err != nil {
		return err
	}

	info, err := os.Stat(target.Path)
	if err != nil {
		return err
	}

	mode := info.Mode().Perm()
	wasExec := mode&0o100 != 0
	switch {
	case wasExec == file.Exec:
		return nil
	case file.Exec:
		mode |= (mode & 0o444) >> 2 // whoever may read it may run it
	default:
		mode &^= 0o111
	}
	return os.Chmod(target.Path, mode)
}

// remove deletes a link itself, since other skills may share what it points to.
func (f checkoutFolder) remove(path string) error {
	parent, err := fsx.Confine(f.root, filepath.Dir(f.path(path)))
	if err != nil {
		return err
	}
	return fsx.Confined{Root: parent.Root, Path: filepath.Join(parent.Path, filepath.Base(path))}.Remove()
}
