package skill

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/fsx"
)

// A File is one of a skill's files.
type File struct {
	Path string // slash-separated, relative to the skill
	Exec bool
	Data []byte
}

// A Bundle is a whole skill in memory, with safe paths and within the limits.
type Bundle struct {
	*Skill
	Document string // the path of SKILL.md, as it is spelled in Files, or of a set's shelf.toml
	Files    []File // sorted by path
	LeftOut  []LeftOut
}

// LeftOut names something in a skill's folder that is not part of the skill.
type LeftOut struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
}

// Load reads the skill in dir, as [Tree.Load] does. Folders of other skills
// beneath it are left out. In a repository, it asks git what is ignored.
func Load(dir string) (*Bundle, error) {
	tree, err := OpenDir(dir)
	if err != nil {
		return nil, err
	}
	return tree.Load(".")
}

// LoadAsIs reads the skill in dir as an agent finds it there, private files
// included. It never runs git.
func LoadAsIs(dir string) (*Bundle, error) {
	tree, err := OpenDir(dir)
	if err != nil {
		return nil, err
	}
	return tree.LoadAsIs(".")
}

// A Loader reads many folders as [Load] does, but asks git only once about each
// repository, so it does not notice later changes there. The zero Loader is
// ready, and safe for concurrent use.
type Loader struct{ views gitViews }

// Load reads the skill in dir.
func (l *Loader) Load(dir string) (*Bundle, error) {
	tree, err := OpenDir(dir)
	if err != nil {
		return nil, err
	}
	if err := tree.checkout.share(&l.views); err != nil {
		return nil, err
	}
	return tree.Load(".")
}

// NewBundle makes a skill of files, which it sorts. folder is as for [Parse].
func NewBundle(files []File, folder string) (*Bundle, error) {
	slices.SortFunc(files, func(a, b File) int { return strings.Compare(a.Path, b.Path) })
	var check pathChecker
	var size int64
	bundle := &Bundle{Files: files}
	var document []byte
	for _, file := range files {
		if err := check.add(file.Path); err != nil {
			return nil, err
		}

		size += int64(len(file.Data))
		if strings.EqualFold(file.Path, FileName) {
			bundle.Document, document = file.Path, file.Data
		}
	}

	if err := checkTotals(len(files), size); err != nil {
		return nil, err
	}
	if bundle.Document == "" {
		return setBundle(files, folder)
	}

	var err error
	if bundle.Skill, err = Parse(document, folder); err != nil {
		return nil, err
	}

	if bundle.Document != FileName {
		bundle.warn("file-name", 0, "most agents look only for the exact name %s", FileName)
		for i := range bundle.Problems {
			bundle.Problems[i].File = bundle.Document
		}
	}

	for _, file := range files {
		if isLFSPointer(file.Data) {
			bundle.Problems = append(bundle.Problems, lfsPointerProblem(file.Path))
		}
	}
	return bundle, nil
}

func noSkill(where string) error {
	return fault.New(fault.NoSkill, "%s has no %s", where, FileName).
		WithHint("name a skill's folder, or make one with: shelf new NAME")
}

func checkTotals(files int, size int64) error {
	const hint = "leave out what the skill does not need, with a .skillignore"

	if files > MaxFiles {
		return overLimit("the skill has more than the limit of %d files", MaxFiles).WithHint(hint)
	}
	if size > MaxSize {
		return overLimit("the skill is larger than the limit of %s", fsx.Size(MaxSize)).WithHint(hint)
	}
	return nil
}

// Hash is the content hash of files, sorted by path: "sha256:" and the SHA-256
// of one line a file, holding the SHA-256 of its bytes in hex, a space, 755 or
// 644, a space and its path. It is the same on every platform and in every release.
func Hash(files []File) string {
	sum := sha256.New()
	for _, file := range files {
		fmt.Fprintf(sum, "%x %o %s\n", sha256.Sum256(file.Data), file.mode(), file.Path)
	}
	return "sha256:" + hex.EncodeToString(sum.Sum(nil))
}

func (f File) mode() os.FileMode {
	if f.Exec {
		return 0o755
	}
	return 0o644
}

// Hash is the content hash of the bundle's files.
func (b *Bundle) Hash() string { return Hash(b.Files) }

// Extract creates the folder dir, which must not exist, with the bundle's files.
func (b *Bundle) Extract(dir string) error {
	// Everything under a new folder is made here, so there is no link to follow.
	if err := os.Mkdir(dir, 0o755); err != nil {
		return err
	}

	made := "."
	for _, file := range b.Files {
		local, err := filepath.Localize(file.Path)
		if err != nil {
			return fault.New(fault.UnsafePath, "%q cannot be a file's name on this system", file.Path)
		}

		if parent := path.Dir(file.Path); parent != made && parent != "." {
			if err := os.MkdirAll(filepath.Join(dir, filepath.Dir(local)), 0o755); err != nil {
				return err
			}
			made = parent
		}

		if err := fsx.Create(filepath.Join(dir, local), file.Data, file.mode(), false); err != nil {
			return err
		}
	}

	return nil
}
