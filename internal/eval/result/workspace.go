package result

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/shelf-skills/shelf/internal/base/diskcache"
	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/base/home"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/skill"
)

const (
	// formatVersion is in each of shelf's own files. A file with another is not used.
	formatVersion = 1
	maxFileSize   = 64 << 20
)

// A Workspace is the folder of one comparison: NAME-workspace/iteration-N in
// shelf's data folder, where no agent, git or publish comes across it.
// Different runs may be saved at the same time.
type Workspace struct {
	Dir  string
	dirs home.Dirs
}

// An identity is what must be the same for runs to be used again.
type identity struct {
	Version     int    `json:"version"`
	ContentHash string `json:"content_hash"`
	Baseline    Arm    `json:"baseline"`
	AgainstHash string `json:"against_hash"`
	Agent       string `json:"agent"`
	Model       string `json:"model"`
	Judge       string `json:"judge"`
}

type storedRun struct {
	Version int      `json:"version"`
	Run     Run      `json:"run"`
	Outputs []string `json:"outputs"`
}

type storedReport struct {
	Version int    `json:"version"`
	Report  Report `json:"report"`
}

// Find returns the workspace of an earlier call with the same content, baseline,
// agent and model, or else one that holds no runs. It writes nothing.
func Find(dirs home.Dirs, meta Meta) *Workspace {
	iterations, _ := os.ReadDir(skillDir(dirs, meta)) // missing before the first run
	for _, iteration := range iterations {
		dir := filepath.Join(skillDir(dirs, meta), iteration.Name())
		stored, ok := readJSON[identity](filepath.Join(dir, "shelf.json"))
		if ok && stored == identityOf(meta) {
			return &Workspace{dir, dirs}
		}
	}
	return &Workspace{dirs: dirs}
}

// Open is [Find], but starts the next iteration if there is none to go on with.
func Open(dirs home.Dirs, meta Meta) (*Workspace, error) {
	workspace := Find(dirs, meta)
	if workspace.Dir != "" {
		return workspace, nil
	}

	// Prompts and answers can be private.
	if err := os.MkdirAll(skillDir(dirs, meta), 0o700); err != nil {
		return nil, err
	}

	for n := 1; ; n++ {
		workspace.Dir = filepath.Join(skillDir(dirs, meta), fmt.Sprintf("iteration-%d", n))
		err := os.Mkdir(workspace.Dir, 0o700)
		if errors.Is(err, fs.ErrExist) {
			continue
		}
		if err != nil {
			return nil, err
		}
		return workspace, writeJSON(filepath.Join(workspace.Dir, "shelf.json"), identityOf(meta))
	}
}

func identityOf(meta Meta) identity {
	return identity{formatVersion, meta.ContentHash, meta.Baseline(), meta.AgainstHash, meta.Agent, meta.Model, meta.Judge}
}

func skillDir(dirs home.Dirs, meta Meta) string {
	return filepath.Join(dirs.Data, "evals", folderName(meta.Skill)+"-workspace")
}

// folderName makes an untrusted name safe on every file system, and keeps different names apart.
func folderName(name string) string {
	safe := strings.Map(func(r rune) rune {
		if r >= 'a' && r <= 'z' || r >= '0' && r <= '9' {
			return r
		}
		return '-'
	}, strings.ToLower(text.Head(name, 64)))

	if safe == name {
		return name
	}
	return safe + "-" + diskcache.Key(name)[:8]
}

func (w *Workspace) caseDir(run Run) string {
	return filepath.Join(w.Dir, "eval-"+folderName(run.CaseID))
}

func (w *Workspace) runDir(run Run) string {
	return filepath.Join(w.caseDir(run), string(run.Arm), fmt.Sprintf("run-%d", run.Number))
}

// Finished returns the saved run with the CaseID, CaseKey, Arm and Number of
// planned. A run that failed, or whose files are damaged, is to be done again.
func (w *Workspace) Finished(planned Run) (Run, bool) {
	if w.Dir == "" {
		return Run{}, false
	}

	dir := w.runDir(planned)
	stored, ok := readJSON[storedRun](filepath.Join(dir, "run.json"))
	run := stored.Run
	usable := ok && stored.Version == formatVersion && run.Failure == nil && run.CaseKey == planned.CaseKey
	if !usable {
		return Run{}, false
	}

	for _, path := range stored.Outputs {
		file, err := fsx.Confine(dir, filepath.Join(dir, "outputs", path))
		if err != nil {
			return Run{}, false
		}

		data, err := file.ReadFile(maxFileSize)
		if err != nil {
			return Run{}, false
		}
		run.Files = append(run.Files, skill.File{Path: path, Data: data})
	}
	return run, true
}

// Save writes one run, in place of any earlier attempt.
func (w *Workspace) Save(run Run) error {
	dir := w.runDir(run)
	if err := os.RemoveAll(dir); err != nil {
		return err
	}

	outputs, err := writeOutputs(filepath.Join(dir, "outputs"), run)
	if err != nil {
		return err
	}
	if err := w.writeGrading(run); err != nil {
		return err
	}

	// This comes last, so that a run which was cut short is not taken as finished.
	return writeJSON(filepath.Join(dir, "run.json"), storedRun{formatVersion, run, outputs})
}

// writeOutputs writes the agent's files and its answer, and returns the files' paths.
func writeOutputs(dir string, run Run) ([]string, error) {
	var paths []string
	for _, file := range run.Files {
		if !filepath.IsLocal(file.Path) {
			return nil, fmt.Errorf("the output %q is outside the run's folder", file.Path)
		}
		if err := fsx.WriteCache(filepath.Join(dir, file.Path), file.Data); err != nil {
			return nil, err
		}
		paths = append(paths, file.Path)
	}

	name := "answer.md"
	for fsx.Exists(filepath.Join(dir, name)) {
		name = "final-" + name
	}
	return paths, fsx.WriteCache(filepath.Join(dir, name), []byte(run.Answer))
}

// Finish writes benchmark.json. A report with a verdict becomes the [Latest] for its content.
func (w *Workspace) Finish(report Report) error {
	if err := writeJSON(filepath.Join(w.Dir, "benchmark.json"), benchmarkOf(report)); err != nil {
		return err
	}
	if report.Verdict == NoVerdict {
		return nil
	}
	return writeJSON(latestPath(w.dirs, report.ContentHash), storedReport{formatVersion, report})
}

// Latest returns the last report with a verdict on exactly this content, without its runs.
func Latest(dirs home.Dirs, contentHash string) (Report, bool) {
	stored, ok := readJSON[storedReport](latestPath(dirs, contentHash))
	if !ok || stored.Version != formatVersion || stored.Report.ContentHash != contentHash {
		return Report{}, false
	}
	return stored.Report, true
}

func latestPath(dirs home.Dirs, contentHash string) string {
	return filepath.Join(dirs.Data, "evals", "latest", diskcache.Key(contentHash)+".json")
}

func readJSON[T any](path string) (value T, ok bool) {
	data, err := fsx.ReadFile(path, maxFileSize)
	if err != nil {
		return value, false
	}

	err = json.Unmarshal(data, &value)
	return value, err == nil
}

func writeJSON[T any](path string, value T) error {
	data, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	return fsx.WriteFile(path, append(data, '\n'), 0o600)
}
