// Package audit says what skills cost in context. Start with [Run], which
// changes no skill and needs no manifest.
package audit

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"

	"github.com/shelf-skills/shelf/internal/agent"

	"golang.org/x/sync/errgroup"

	"github.com/shelf-skills/shelf/index"
	"github.com/shelf-skills/shelf/skill"
)

// The scopes of a [Skill].
const (
	ScopeProject = "project"
	ScopeFolder  = "folder" // in Options.Folder
	scopeParent  = "parent" // in a folder above the project
	scopeUser    = "user"
	scopePlugin  = "plugin"
)

// A run is one audit under way.
type run struct {
	Options
	*Report
	entries  []index.Entry // in the order of Report.Skills, until that is sorted
	plugins  []index.Entry
	folder   *folder                 // nil without Options.Folder
	heads    map[string]*skill.Skill // by the path of SKILL.md
	realDirs map[string]string       // folders with their links resolved
	alone    map[string]bool         // skills' folders with no other skill beneath them
}

// Run measures the project's skills, the user's and those of plugins, or only
// those of [Options.Folder].
func Run(ctx context.Context, opts Options) (*Report, error) {
	opts.Window = cmp.Or(opts.Window, DefaultWindow)
	report := &Report{Tokenizer: localTokenizer, InstructionTokenizer: localTokenizer, Window: opts.Window, Skills: []Skill{}, UnknownUses: map[string]int{}}
	if opts.Counter != nil {
		report.Tokenizer = opts.Counter.Name
	}

	r := &run{Options: opts, Report: report, heads: map[string]*skill.Skill{}, realDirs: map[string]string{}, alone: map[string]bool{}}
	if err := r.scanAll(); err != nil {
		return nil, err
	}

	costs := openCosts(opts)
	defer costs.save()
	if r.folder != nil {
		costs.load = r.folder.load
	}

	if err := r.measure(ctx, costs); err != nil {
		return nil, err
	}

	sent := r.newMeter(costs)
	sent.total()
	if err := r.countUses(ctx, sent); err != nil {
		return nil, err
	}

	slices.SortStableFunc(r.Skills, func(a, b Skill) int { return cmp.Or(b.AlwaysOn-a.AlwaysOn, b.Tokens.Body-a.Tokens.Body) })
	if err := r.measureShown(ctx, costs); err != nil {
		return nil, err
	}

	report.Findings = findings(report, r.newMeter(costs))
	return report, ctx.Err()
}

func (r *run) hasUser() bool { return r.Home != "" && r.Home != r.Root }

func (r *run) scanAll() error {
	if r.Folder != "" {
		return r.scanFolder()
	}

	if err := r.scan(ScopeProject, r.Root, index.Open); err != nil {
		return err
	}

	for _, parent := range r.parents(agent.UpToRepositoryOrHome) {
		if err := r.scan(scopeParent, parent, index.Open); err != nil {
			r.Warnings = append(r.Warnings, "skills above the project were not counted: "+err.Error())
		}
	}

	if r.hasUser() {
		if err := r.scan(scopeUser, r.Home, index.OpenUser); err != nil {
			return err
		}
	}

	r.scanPlugins()
	return nil
}

func (r *run) scanPlugins() {
	for _, found := range agent.ClaudeConfig(r.Root, r.Home).PluginSkills() {
		path := filepath.Join(found.Dir, skill.FileName)
		if head, err := skill.ReadHead(path); err == nil {
			entry := index.Entry{Name: found.Plugin + ":" + filepath.Base(found.Dir), Description: cmp.Or(head.Description, head.Lead), Dir: found.Dir, Path: path, Head: head}
			r.add(scopePlugin, found.Dir, entry)
			r.plugins = append(r.plugins, entry)
		}
	}
}

func (r *run) scan(scope, root string, open func(string) (*index.Index, error)) error {
	ix, err := open(root)
	if err != nil {
		return err
	}

	catalog, err := ix.Scan()
	if err != nil {
		return err
	}

	r.Warnings = append(r.Warnings, catalog.Warnings...)
	for _, entry := range catalog.Skills {
		if scope != scopeParent || !entry.Shelved { // another project's shelf is out of reach
			r.add(scope, root, entry)
		}
	}
	return nil
}

func (r *run) add(scope, root string, entry index.Entry) {
	r.entries, r.heads[entry.Path] = append(r.entries, entry), entry.Head
	r.Skills = append(r.Skills, Skill{Name: entry.Name, Scope: scope, Path: entry.Path, Shelved: entry.Shelved, entry: len(r.Skills), root: root, description: entry.Description})
}

// instructions keeps the files that an audited agent reads.
func (r *run) instructions() []Instruction {
	files := []Instruction{}
	if r.folder != nil { // they are not installed with its skills
		return files
	}

	found := findInstructions(r.Root, r.Home)
	for _, hooked := range []Instruction{{Path: "the memory index", text: r.MemoryIndex}, {Path: "the active note", text: r.ActiveNote}} {
		hooked.Hooked = true
		hooked.Agents = agent.IDsWhere(agent.Agent.RunsHook)
		if hooked.text != "" {
			found = append(found, hooked)
		}
	}

	for _, file := range found {
		if slices.ContainsFunc(r.Report.Agents, func(a Agent) bool { return slices.Contains(file.Agents, a.ID) }) {
			files = append(files, file)
		}
	}
	return files
}

// measure builds the listings, and counts what they and the skills cost.
func (r *run) measure(ctx context.Context, costs *costs) error {
	group, working := errgroup.WithContext(ctx)
	group.SetLimit(8)
	surveys, measured := make([]survey, len(r.entries)), make([]cost, len(r.entries))
	for i, entry := range r.entries {
		group.Go(func() (err error) {
			surveys[i] = costs.survey(entry)
			measured[i], err = costs.ofSkill(working, entry, surveys[i].stamp, r.countsAllResources())
			return err
		})
	}

	if err := group.Wait(); err != nil {
		return err
	}

	for i, entry := range r.entries {
		r.alone[entry.Dir] = surveys[i].alone
	}

	r.Report.Agents = r.listings()
	r.Instructions = r.instructions()
	for i, file := range r.Instructions {
		r.Instructions[i].Tokens = costs.ofText(file.text)
	}

	for i, cost := range measured {
		s := &r.Skills[i]
		s.Tokens, s.sections, s.stamp = cost.Tokens, cost.Sections, surveys[i].stamp
		if !s.Shelved {
			s.AlwaysOn = s.Tokens.Index
			r.IndexTokens += s.AlwaysOn
		}
	}

	return nil
}

// countsAllResources is true with a Counter too, which would otherwise be asked
// twice about the skills that are shown.
func (r *run) countsAllResources() bool {
	return r.Shown == 0 || r.Shown >= len(r.Skills) || r.Counter != nil
}

// measureShown counts the resources that measure left out, once the skills are sorted.
func (r *run) measureShown(ctx context.Context, costs *costs) error {
	if r.countsAllResources() {
		return nil
	}

	for i, s := range r.Skills[:r.Shown] {
		whole, err := costs.ofSkill(ctx, r.entries[s.entry], s.stamp, true)
		if err != nil {
			return err
		}
		r.Skills[i].Tokens.Resources = whole.Tokens.Resources
	}
	return nil
}
