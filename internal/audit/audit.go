// Package audit says what skills cost in context. Start with Run, which
// changes no skill and needs no manifest.
package audit

import (
	"cmp"
	"context"
	"slices"

	"github.com/shelf-skills/shelf/index"
	"github.com/shelf-skills/shelf/skill"
)

// Run measures the project's skills and the user's.
func Run(ctx context.Context, opts Options) (*Report, error) {
	r := &Report{Window: cmp.Or(opts.Window, 200_000), Skills: []Skill{}, UnknownUses: map[string]int{}}
	if err := r.measure(ctx, "project", opts.Root, index.Open); err != nil {
		return nil, err
	}
	if opts.Home != "" && opts.Home != opts.Root {
		if err := r.measure(ctx, "user", opts.Home, index.OpenUser); err != nil {
			return nil, err
		}
	}
	slices.SortStableFunc(r.Skills, func(a, b Skill) int { return b.AlwaysOn - a.AlwaysOn })
	r.Agents = []Agent{claudeListing(opts, r.Window)}
	return r, nil
}

func (r *Report) measure(ctx context.Context, scope, root string, open func(string) (*index.Index, error)) error {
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
		if err := ctx.Err(); err != nil {
			return err
		}
		s := Skill{Name: entry.Name, Scope: scope, Path: entry.Path, Shelved: entry.Shelved}
		if bundle, err := skill.Load(entry.Dir); err == nil {
			s.Tokens = index.Measure(bundle)
		} else { // an agent still reads a skill that cannot be packed
			r.Warnings = append(r.Warnings, entry.Name+": resources not counted: "+err.Error())
			body, err := entry.Body()
			if err != nil {
				return err
			}
			s.Tokens.Body = index.Count(body)
			if !entry.Head.Hidden {
				s.Tokens.Index = index.Count(index.Listing([]index.Entry{entry}, index.Text))
			}
		}
		if !s.Shelved {
			s.AlwaysOn = s.Tokens.Index
		}
		r.AlwaysOn += s.AlwaysOn
		r.Skills = append(r.Skills, s)
	}
	return nil
}
