// Package adopt finds the skills that a project had before it used shelf.
//
// [Scan] lists the folders that agents read, [ReadRecords] says where the
// skills CLI got them, and [Spares] what may give way to shelf's links. Nothing
// here writes.
package adopt

import (
	"bytes"
	"cmp"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/collate"
	"golang.org/x/text/language"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/resolver/internal/origin"
	"github.com/shelf-skills/shelf/skill"
)

// A Record is one entry in a lock of the skills CLI.
type Record struct {
	Source     string `json:"source"`
	SourceType string `json:"sourceType"`
	SourceURL  string `json:"sourceUrl"`
	Ref        string `json:"ref"`
	SkillPath  string `json:"skillPath"`
	FilesHash  string `json:"computedHash"`
	TreeHash   string `json:"skillFolderHash"`
}

func readLock(root string, user bool) (path string, data []byte, err error) {
	const maxSize = 64 << 20

	if user {
		path = filepath.Join(root, ".agents", ".skill-lock.json")
		data, err = fsx.ReadFile(path, maxSize)
		return path, data, err
	}

	path, err = fsx.ResolveWithin(root, filepath.Join(root, "skills-lock.json"))
	if err != nil {
		return "", nil, err
	}

	data, err = fsx.ReadFileIn(root, path, maxSize)
	return path, data, err
}

// ReadRecords reads the lock of a project, or of a home folder, by skill name.
// Where there is none, there are no records.
func ReadRecords(root string, user bool) (map[string]Record, error) {
	const newest = 3

	file, data, err := readLock(root, user)
	if errors.Is(err, fs.ErrNotExist) {
		return map[string]Record{}, nil
	} else if err != nil {
		return nil, err
	}

	var lock struct {
		Version int               `json:"version"`
		Skills  map[string]Record `json:"skills"`
	}

	document := text.Decode(data)
	err = json.Unmarshal([]byte(document), &lock)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		file += fmt.Sprintf(":%d", 1+strings.Count(document[:syntax.Offset], "\n"))
	} else if lock.Version > newest {
		err = fmt.Errorf("it is of version %d, and shelf reads up to %d", lock.Version, newest)
	}

	if err != nil {
		return nil, fault.New(fault.BadLock, "%s: %w", file, err).WithHint("repair it, or move it away to adopt the folders without their sources")
	}
	return lock.Skills, nil
}

// FolderName is the folder that the skills CLI gives a skill of this name.
func FolderName(name string) string {
	return strings.Join(strings.Fields(strings.ToLower(name)), "-")
}

// Origin is the tree that the skill came from. Its Location is empty if shelf
// has no such kind of source.
func (r Record) Origin() (origin.Typed, error) {
	spelled := cmp.Or(r.SourceURL, r.Source)
	switch {
	case spelled == "":
		return origin.Typed{}, nil
	case r.SourceType == "local":
		spelled = origin.CleanPath(cmp.Or(r.Source, r.SourceURL))
	case r.SourceType == "well-known":
		spelled, _, _ = strings.Cut(spelled, "/.well-known/")
		if !strings.Contains(spelled, "://") {
			spelled = "https://" + spelled
		}
	case !slices.Contains([]string{"github", "gitlab", "git"}, r.SourceType):
		return origin.Typed{}, nil
	case strings.Contains(spelled, "://") && !strings.Contains(spelled, "://github.com/") && !strings.HasPrefix(spelled, "git+"):
		spelled = "git+" + spelled
	case r.SourceType == "gitlab" && !strings.ContainsAny(strings.Split(spelled, "/")[0], ".:"):
		spelled = "https://gitlab.com/" + spelled
	}

	typed, err := origin.Parse(spelled)
	if err != nil || typed.Traits().Registry {
		return origin.Typed{}, err
	}
	if typed.Traits().Refs {
		typed.Ref = cmp.Or(r.Ref, typed.Ref)
	}
	return typed, typed.Track.Check()
}

// Find picks the skill that the record, installed as name, stands for.
func (r Record) Find(name string, found []skill.Found) (dir string, ok bool) {
	i := slices.IndexFunc(found, func(f skill.Found) bool { return r.SkillPath != "" && f.Dir == path.Dir(r.SkillPath) })
	if i < 0 {
		i = slices.IndexFunc(found, func(f skill.Found) bool {
			sameName := strings.EqualFold(f.Folder, name) || f.Name == name
			return f.DuplicateOf == "" && sameName
		})
	}

	if i < 0 {
		return "", false
	}
	return found[i].Dir, true
}

// Matches reports whether files are those that the record was made from.
func (r Record) Matches(files []skill.File) bool {
	if r.FilesHash != "" && r.FilesHash == filesHash(files) {
		return true
	}
	return r.TreeHash != "" && r.TreeHash == hex.EncodeToString(treeHash(files))
}

// filesHash orders paths as JavaScript's localeCompare does.
func filesHash(files []skill.File) string {
	order, sum := collate.New(language.English), sha256.New()
	for _, file := range slices.SortedFunc(slices.Values(files), func(a, b skill.File) int { return order.CompareString(a.Path, b.Path) }) {
		sum.Write([]byte(file.Path))
		sum.Write(file.Data)
	}
	return hex.EncodeToString(sum.Sum(nil))
}

func treeHash(files []skill.File) []byte {
	entries, folders := map[string][]byte{}, map[string][]skill.File{}
	for _, file := range files {
		mode := "100644 "
		if file.Exec {
			mode = "100755 "
		}

		if name, rest, nested := strings.Cut(file.Path, "/"); nested {
			folders[name] = append(folders[name], skill.File{Path: rest, Exec: file.Exec, Data: file.Data})
		} else {
			entries[name] = append([]byte(mode+name+"\x00"), objectID("blob", file.Data)...)
		}
	}

	for name, inside := range folders {
		entries[name+"/"] = append([]byte("40000 "+name+"\x00"), treeHash(inside)...)
	}

	var tree bytes.Buffer
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		tree.Write(entries[name])
	}
	return objectID("tree", tree.Bytes())
}

func objectID(kind string, data []byte) []byte {
	sum := sha1.Sum(append(fmt.Appendf(nil, "%s %d\x00", kind, len(data)), data...)) //nolint:gosec // as above
	return sum[:]
}
