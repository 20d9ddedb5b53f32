package adopt

import (
	"sync"

	"github.com/shelf-skills/shelf/skill"
)

// SkillsCLI tells what the skills CLI installed. It reads that tool's lock on first use.
type SkillsCLI struct {
	Root   string
	Global bool

	once     sync.Once
	byFolder map[string]Record
}

// Installed reports whether files are exactly those that the skills CLI installed under name.
func (c *SkillsCLI) Installed(name string, files []skill.File) bool {
	c.once.Do(c.read)
	return c.byFolder[FolderName(name)].Matches(files)
}

func (c *SkillsCLI) read() {
	records, _ := ReadRecords(c.Root, c.Global) // without them, a difference counts as an edit

	c.byFolder = map[string]Record{}
	for name, record := range records {
		c.byFolder[FolderName(name)] = record
	}
}
