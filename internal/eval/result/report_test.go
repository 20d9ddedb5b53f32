package result

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/shelf-skills/shelf/skill"
)

var sampleMeta = Meta{Skill: "notes", ContentHash: "sha256:aa", Agent: "codex"}

func sampleRun(id int, arm Arm, passed bool) Run {
	return Run{
		CaseID: strconv.Itoa(id), Arm: arm, Number: 1, Tokens: 900, Duration: time.Second, Loaded: arm == WithSkill,
		Checks: []Graded{{Text: "names the port", Passed: passed}},
	}
}

// runsOf makes a case of each character: + is a win, - a loss and = a tie.
func runsOf(outcomes string) []Run {
	var runs []Run
	for i, outcome := range outcomes {
		runs = append(runs, sampleRun(i+1, WithSkill, outcome != '-'), sampleRun(i+1, WithoutSkill, outcome != '+'))
	}
	return runs
}

func TestVerdicts(t *testing.T) {
	tests := []struct {
		outcomes string
		verdict  Verdict
		more     int
	}{
		{"++++", Inconclusive, 2},
		{"-----", Inconclusive, 1},
		{"++++++", Helps, 0},
		{"------", Hurts, 0},
		{"++++++==========", Helps, 0},
		{"+++++++++-", Helps, 0},
		{"+++===", Inconclusive, 6},
		{"======", Inconclusive, 54},
		{"+++++++---", Inconclusive, 16},
	}
	for _, test := range tests {
		report := Summarize(sampleMeta, runsOf(test.outcomes))
		if report.Verdict != test.verdict || report.MoreCases != test.more {
			t.Errorf("%s: %s, %d more cases", test.outcomes, report.Verdict, report.MoreCases)
		}

		d := report.Difference
		agrees := (d.Low > 0) == (test.verdict == Helps) && (d.High < 0) == (test.verdict == Hurts)
		if !agrees || d.Low >= d.High || d.Mean < d.Low || d.Mean > d.High {
			t.Errorf("%s: difference %+v", test.outcomes, d)
		}
	}
}

func TestMoreRunsAreNotMoreCases(t *testing.T) {
	report := Summarize(sampleMeta, slices.Repeat(runsOf("++++"), 20))
	if report.Verdict != Inconclusive || !strings.Contains(report.Text(), "4 cases can prove nothing") {
		t.Error(report.Text())
	}
}

func TestFailedOrMissingRunsGiveNoVerdict(t *testing.T) {
	runs := runsOf("++++++++")
	planned := sampleMeta
	planned.Planned = len(runs) + 2
	if report := Summarize(planned, runs); report.Verdict != NoVerdict {
		t.Error(report.Text())
	}

	runs[0].Checks = nil
	runs[0].Failure = &Failure{"timeout", "no answer in 5m"}
	report := Summarize(sampleMeta, runs)
	if report.Verdict != NoVerdict || report.With.PassRate != 1 || !strings.Contains(report.Text(), "1 run: no answer in 5m") {
		t.Error(report.Text())
	}
}

func TestChecksThatPassInBothArmsAreFlagged(t *testing.T) {
	report := Summarize(sampleMeta, runsOf("+=-"))
	if !slices.Equal(report.PassInBoth, []CaseCheck{{"case 2", "names the port"}}) {
		t.Error(report.PassInBoth)
	}
}

func TestOutputsStayText(t *testing.T) {
	const hostile = "<script>x</script>\x1b[2J"
	runs := runsOf("=")
	runs[0].CaseName, runs[0].Prompt, runs[0].Answer = hostile, hostile, hostile
	runs[0].Files = []skill.File{{Path: hostile, Data: []byte(hostile)}}
	report := Summarize(sampleMeta, runs)

	page, err := report.HTML()
	if err != nil {
		t.Fatal(err)
	}
	if strings.Contains(string(page), "<script") || !strings.Contains(string(page), "<pre>&lt;script&gt;") {
		t.Error(string(page))
	}
	if strings.Contains(report.Text(), "\x1b") {
		t.Errorf("%q", report.Text())
	}
}

// A simulation is a kind of evaluation whose cases differ in difficulty.
type simulation struct {
	cases, runs, checks int
	effect              float64 // added to the chance of passing a check
}

// decidedShare is the share of seeded evaluations that say "helps" or "hurts".
func (s simulation) decidedShare() float64 {
	const evaluations = 1000
	random := rand.New(rand.NewPCG(1, 2))

	decided := 0
	for range evaluations {
		var runs []Run
		for id := range s.cases {
			chance := random.Float64()
			for range s.runs {
				runs = append(runs, s.run(random, id, WithSkill, chance+s.effect), s.run(random, id, WithoutSkill, chance))
			}
		}
		if Summarize(sampleMeta, runs).Verdict != Inconclusive {
			decided++
		}
	}
	return float64(decided) / evaluations
}

func (s simulation) run(random *rand.Rand, id int, arm Arm, chance float64) Run {
	run := Run{CaseID: strconv.Itoa(id), Arm: arm}
	for range s.checks {
		run.Checks = append(run.Checks, Graded{Passed: random.Float64() < chance})
	}
	return run
}

func TestNoEffectRarelyGetsAVerdict(t *testing.T) {
	for _, cases := range []int{4, 10, 30} {
		for _, s := range []simulation{{cases, 1, 1, 0}, {cases, 3, 4, 0}} {
			share := s.decidedShare()
			t.Logf("%+v: %.1f%%", s, 100*share)
			if share > 0.05 || cases == 4 && share > 0 {
				t.Errorf("%+v: too many verdicts", s)
			}
		}
	}
}

func TestARealEffectIsFound(t *testing.T) {
	share := simulation{cases: 10, runs: 3, checks: 4, effect: 0.4}.decidedShare()
	if share < 0.8 {
		t.Errorf("found in %.1f%%", 100*share)
	}
}
