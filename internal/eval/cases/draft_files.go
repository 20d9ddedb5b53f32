package cases

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/skill"
)

func (s *Suite) hasPrompt(prompt string) bool {
	return slices.ContainsFunc(s.Cases, func(c Case) bool { return c.Prompt == prompt })
}

func (s *Suite) hasQuery(query string) bool {
	return slices.ContainsFunc(s.Triggers, func(t Trigger) bool { return t.Query == query })
}

func (s *Suite) nextNumber() string {
	highest := len(s.Cases)
	for _, task := range s.Cases {
		number, _ := strconv.Atoi(task.ID) // a word counts as 0
		highest = max(highest, number)
	}
	return strconv.Itoa(highest + 1)
}

// withID puts id first in an object, in place of any that the model chose.
func withID(entry json.RawMessage, id string) json.RawMessage {
	fields := []string{`"id":` + id}
	gjson.ParseBytes(entry).ForEach(func(key, value gjson.Result) bool {
		if key.Str != "id" {
			fields = append(fields, key.Raw+":"+value.Raw)
		}
		return true
	})
	return json.RawMessage("{" + strings.Join(fields, ",") + "}")
}

// extend adds entries to the end of a file's list. It leaves the author's
// text, line endings and encoding as they are.
func (d *Draft) extend(bundle *skill.Bundle, name, empty string, entries []json.RawMessage) error {
	if len(entries) == 0 {
		return nil
	}

	saved := []byte(empty)
	if at := indexOf(bundle, name); at >= 0 {
		saved = bundle.Files[at].Data
	}

	content := text.Decode(saved)
	list := entriesOf(gjson.Parse(content))
	end := list.Index + strings.LastIndex(list.Raw, "]")
	outer := "  "
	if gjson.Parse(content).IsArray() {
		outer = ""
	}

	var added bytes.Buffer
	for i, entry := range entries {
		if i > 0 || len(list.Array()) > 0 {
			added.WriteString(",")
		}
		added.WriteString("\n  " + outer)
		if err := json.Indent(&added, entry, "  "+outer, "  "); err != nil {
			return err
		}
	}

	addition := added.String() + "\n" + outer
	if strings.Contains(content, "\r\n") {
		addition = strings.ReplaceAll(addition, "\n", "\r\n")
	}

	content = strings.TrimRight(content[:end], " \t\r\n") + addition + content[end:]
	data, err := text.EncodingOf(saved).NewEncoder().Bytes([]byte(content))
	d.Files = append(d.Files, File{Path: name, Data: data})
	return err
}

func indexOf(bundle *skill.Bundle, name string) int {
	return slices.IndexFunc(bundle.Files, func(f File) bool { return f.Path == name })
}

// Save writes the draft into dir, the folder that bundle was loaded from.
func (d *Draft) Save(bundle *skill.Bundle, dir string) error {
	for _, file := range d.Files {
		if err := checkUnchanged(bundle, dir, file.Path); err != nil {
			return err
		}
	}

	for _, file := range d.Files {
		target, err := fsx.Confine(dir, filepath.Join(dir, file.Path))
		if err != nil {
			return err
		}
		if err := target.WriteFile(file.Data, 0o644); err != nil {
			return err
		}
	}
	return nil
}

// checkUnchanged refuses a file that an ignore rule hid, or that was edited
// while the model wrote: saving would lose its cases.
func checkUnchanged(bundle *skill.Bundle, dir, name string) error {
	var known []byte
	if at := indexOf(bundle, name); at >= 0 {
		known = bundle.Files[at].Data
	}

	file := filepath.Join(dir, name)
	data, err := fsx.ReadFile(file, int64(len(known))+maxReply)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	if !bytes.Equal(data, known) {
		return fault.New(fault.Changed, "nothing was written: %s has just changed, or the skill ignores it", file).
			WithHint("remove any ignore rule for it, and run this again")
	}
	return nil
}
