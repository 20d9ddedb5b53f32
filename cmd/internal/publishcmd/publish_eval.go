package publishcmd

import (
	"github.com/Masterminds/semver/v3"

	"github.com/shelf-skills/shelf/internal/base/home"
	"github.com/shelf-skills/shelf/internal/eval/result"
	"github.com/shelf-skills/shelf/registry"
)

// latestEvaluation returns the figures of this user's last shelf eval of some content.
func latestEvaluation(hash string) registry.Evaluation {
	dirs, err := home.Find()
	if err != nil {
		return registry.Evaluation{} // without a home, no result was kept
	}

	report, found := result.Latest(dirs, hash)
	if !found {
		return registry.Evaluation{}
	}

	return registry.Evaluation{
		Hash:         report.ContentHash,
		Verdict:      string(report.Verdict),
		Against:      publicBaseline(report.Meta),
		Agent:        report.Agent,
		Model:        report.Model,
		Date:         report.Date.UTC(),
		Cases:        report.Difference.Cases,
		PassRate:     report.With.PassRate,
		BaselineRate: report.Base.PassRate,
	}
}

// publicBaseline names the baseline for strangers, who must not learn of a local folder.
func publicBaseline(meta result.Meta) string {
	if meta.Baseline() == result.WithoutSkill {
		return ""
	}
	if _, err := semver.NewVersion(meta.Against); err != nil {
		return "another version"
	}
	return meta.Against
}
