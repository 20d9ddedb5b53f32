package learncmd

import (
	"github.com/spf13/cobra"

	"github.com/shelf-skills/shelf/cmd/internal/app"
	"github.com/shelf-skills/shelf/internal/eval/result"
	"github.com/shelf-skills/shelf/internal/learn/distill"
)

// A distilled is a result, with the run of its edit if there was one.
type distilled struct {
	*distill.Result

	Evaluation *result.Report `json:"evaluation,omitempty"`

	canRun    bool // it is an edit with cases, and has not been run
	diffShown bool
}

// evalDistilled runs an edit if --eval asks for that, or offers to on a terminal.
// It also returns whether the edit is to be made.
func evalDistilled(a *app.App, cmd *cobra.Command, r *distill.Result, opts distillOptions) (made distilled, apply bool, err error) {
	made.Result = r
	if r.Refused || r.Outcome != distill.Edit {
		if opts.eval && !r.Refused {
			a.Warn("--eval ran nothing: this is no edit to an existing skill")
		}
		return made, opts.Apply, nil
	}

	var edit skillEdit
	edit.present, edit.proposed = r.Versions()
	hasCases := edit.hasCases(a)
	canAsk := a.Interactive() && app.IsTerminal(a.Stdout) && !opts.Apply && !opts.DryRun
	offer := hasCases && canAsk
	if !opts.eval && !offer {
		made.canRun = hasCases
		return made, opts.Apply, nil
	}

	// The diff comes first, so that a run which fails does not lose it.
	if !a.JSON {
		made.diffShown = true
		if err := a.Print(nil, func(p *app.Page) { p.Patch(r.Diff) }); err != nil {
			return made, false, err
		}
	}

	if !offer {
		made.Evaluation, err = edit.run(cmd.Context(), a)
		return made, opts.Apply && objection(made.Evaluation) == nil, err
	}
	if !opts.eval && !agrees(a, "Run the skill's cases with this edit and with the present version?") {
		return made, false, nil
	}

	// The edit is decided here, because a model that is asked again writes another.
	edit.runAndPrint(cmd.Context(), a)
	return made, agrees(a, "Make the edit?"), nil
}
