package result

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/base/home"
	"github.com/shelf-skills/shelf/skill"
)

func saved(t *testing.T, dirs home.Dirs, runs ...Run) *Workspace {
	t.Helper()
	workspace, err := Open(dirs, sampleMeta)
	if err != nil {
		t.Fatal(err)
	}

	for _, run := range runs {
		if err := workspace.Save(run); err != nil {
			t.Fatal(err)
		}
	}
	if err := workspace.Finish(Summarize(sampleMeta, runs)); err != nil {
		t.Fatal(err)
	}
	return workspace
}

func TestOnlyTheSameFinishedRunIsUsedAgain(t *testing.T) {
	dirs := home.Dirs{Data: t.TempDir()}
	run := sampleRun(1, WithSkill, true)
	run.CaseID = "../../../.."
	run.Answer = "done"
	run.Files = []skill.File{{Path: "answer.md", Data: []byte("its own")}, {Path: "a/b.bin", Data: []byte{0, 1}}}
	failed := Run{CaseID: "2", Arm: WithSkill, Number: 1, Failure: &Failure{Kind: "timeout"}}

	workspace := saved(t, dirs, run, failed)
	if !fsx.Within(workspace.Dir, workspace.runDir(run)) {
		t.Errorf("saved in %s", workspace.runDir(run))
	}
	if got, _ := Find(dirs, sampleMeta).Finished(run); !reflect.DeepEqual(got, run) {
		t.Errorf("read back %+v", got)
	}

	edited := run
	edited.CaseKey = "other"
	for _, planned := range []Run{failed, edited} {
		if _, ok := workspace.Finished(planned); ok {
			t.Errorf("used again: %+v", planned)
		}
	}

	others := []Meta{sampleMeta, sampleMeta, sampleMeta, sampleMeta}
	others[0].ContentHash, others[1].Agent, others[2].Model, others[3].AgainstHash = "x", "x", "x", "x"
	for _, meta := range others {
		if _, ok := Find(dirs, meta).Finished(run); ok {
			t.Errorf("used again for %+v", meta)
		}
	}

	if _, ok := Latest(dirs, sampleMeta.ContentHash); ok {
		t.Error("a report with no verdict is the latest")
	}
}

func TestLayoutAndLatest(t *testing.T) {
	dirs := home.Dirs{Data: t.TempDir()}
	saved(t, dirs, runsOf("++++++")...)

	wanted := map[string]string{
		"benchmark.json":                          `"pass_rate": "+1.00"`,
		"eval-1/eval_metadata.json":               `"eval_id": 1,`,
		"eval-1/with_skill/run-1/timing.json":     `"duration_ms": 1000`,
		"eval-6/without_skill/run-1/grading.json": `"failed": 1`,
	}
	for path, want := range wanted {
		data, err := os.ReadFile(filepath.Join(dirs.Data, "evals/notes-workspace/iteration-1", path))
		if !strings.Contains(string(data), want) {
			t.Errorf("%s: %s, %v", path, data, err)
		}
	}

	if report, _ := Latest(dirs, sampleMeta.ContentHash); report.Verdict != Helps || report.Agent != "codex" {
		t.Errorf("latest: %+v", report)
	}
	if _, ok := Latest(dirs, "sha256:bb"); ok {
		t.Error("other content has a report")
	}
}
