package resolver

import (
	"context"
	"fmt"

	"github.com/shelf-skills/shelf/index"
	"github.com/shelf-skills/shelf/internal/agent/builtin"
	"github.com/shelf-skills/shelf/internal/base/diskcache"
	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/resolver/internal/graph"
	"github.com/shelf-skills/shelf/resolver/internal/install"
	"github.com/shelf-skills/shelf/resolver/internal/lock"
	"github.com/shelf-skills/shelf/skill"
)

// A Budget is in tokens; 0 sets no limit.
type Budget struct {
	Index int // the index lines of all listed skills, and of skills' memories, together
	Body  int // any one body
}

// Budget is the lowest that the manifest, its sets and the projects above it set.
func (p *Project) Budget() (Budget, error) {
	m, _, err := p.readManifest()
	if err != nil {
		return Budget{}, err
	}

	file, err := p.readFile(lock.FileName)
	if err != nil {
		return Budget{}, err
	}

	_, sets, _ := lock.ParseWithSets(file.Data) // the commands that need the lock report a bad one
	layers, err := p.rules(m, sets)
	return Budget(lowestLimits(layers).Budget), err
}

// Agents are the manifest's IDs and folders, or else the usual ones.
func (p *Project) Agents() ([]string, error) {
	m, _, err := p.readManifest()
	if err != nil {
		return nil, err
	}
	return m.Agents, nil
}

// cost is what a project's skills take after a change. It is zero if nothing was counted.
type cost struct {
	bySkill map[string]index.Tokens
	index   *int // the whole listing
}

// checkBudget counts what a change costs. It refuses one that goes over the
// budget, or that makes a project which is already over it any larger.
func checkBudget(ctx context.Context, s *session, c *change) (cost, error) {
	layers, err := s.layers()
	if err != nil {
		return cost{}, err
	}

	limit := lowestLimits(layers)
	hasLimit := limit.Index != 0 || limit.Body != 0
	worthCounting := hasLimit || c.DryRun
	if !c.op.checksBudget() || !worthCounting {
		return cost{}, nil
	}

	shelved := graph.Shelved(s.manifest.Skills, c.Lock)
	before, after, err := unlockedCost(s, c.Lock, shelved)
	if err != nil {
		return cost{}, err
	}

	memoriesBefore, memoriesAfter, err := memoriesCost(ctx, s, c.Lock)
	if err != nil {
		return cost{}, err
	}

	before += memoriesBefore
	after += memoriesAfter

	old := map[string]index.Tokens{}
	for name, entry := range s.locked {
		staysShelved := s.shelved[name] && shelved[name]
		if !staysShelved || c.Lock[name].Hash != entry.Hash {
			old[name], _ = skillCost(ctx, s, name, entry) // a version that is gone counts as nothing
		}
		if !s.shelved[name] {
			before += old[name].Index
		}
	}

	bySkill := map[string]index.Tokens{}
	listsMore := false
	for _, name := range c.Lock.Names() {
		entry, tokens := c.Lock[name], old[name]
		was, had := s.locked[name]
		changed := !had || was.Hash != entry.Hash || was.Source != entry.Source
		uncounted := tokens == (index.Tokens{}) && !shelved[name]
		if changed || uncounted {
			tokens, err = skillCost(ctx, s, name, entry)
			if err != nil {
				return cost{}, fmt.Errorf("%s: %w", name, err)
			}
		}

		bySkill[name] = tokens
		if !shelved[name] {
			after += tokens.Index
			listsMore = listsMore || s.shelved[name] || tokens.Index > old[name].Index
		}

		if limit.Body > 0 && tokens.Body > max(limit.Body, old[name].Body) {
			return cost{}, fault.Check(fault.OverBudget, "the body of %s is %d tokens, over the budget of %d", name, tokens.Body, limit.Body).
				WithHint("choose a smaller version, or raise body under [budget] in %s", limit.bodyFrom)
		}
	}

	overLimit := limit.Index != 0 && after > limit.Index
	grew := after > before
	if !overLimit || !grew {
		return cost{bySkill: bySkill, index: &after}, nil
	}

	hint, err := budgetHint(s, listsMore, limit.indexFrom)
	if err != nil {
		return cost{}, err
	}
	if memoriesAfter > memoriesBefore {
		hint += fmt.Sprintf("\nmemories take %d of those tokens, shelved or not", memoriesAfter)
	}

	return cost{}, fault.Check(fault.OverBudget, "the listed skills would cost %d tokens, up from %d and over the budget of %d", after, before, limit.Index).
		WithHint("%s", hint)
}

// budgetHint says how to get under the budget for the listing.
func budgetHint(s *session, listsMore bool, limitFrom string) (string, error) {
	hint := "make room with shelf shelve NAME, or raise index under [budget] in " + limitFrom
	if listsMore {
		hint = "keep it out of the listing with shelf add --shelved\nor " + hint
	}
	if wantsBuiltin(s.manifest, s.shelved) {
		return hint, nil
	}

	line, err := builtinLine()
	if err != nil {
		return "", err
	}
	return hint + fmt.Sprintf("\nshelving lists one built-in skill instead, which takes %d tokens", line), nil
}

// unlockedCost counts the index lines of hand-made skills and the built-in one.
func unlockedCost(s *session, next lock.Lock, shelved map[string]bool) (before, after int, err error) {
	open := index.Open
	if s.opts.Global {
		open = index.OpenUser
	}

	skills, err := open(s.root)
	if err != nil {
		return 0, 0, err
	}

	catalog, err := skills.Scan()
	if err != nil {
		return 0, 0, err
	}

	_, handMade := findBuiltin(s.layout)
	for _, entry := range catalog.Skills {
		_, isLocked := s.locked[entry.Name]
		isBuiltin := entry.Name == builtin.Name && handMade == ""
		if isLocked || isBuiltin || entry.Shelved {
			continue
		}

		bundle, err := skill.LoadAsIs(entry.Dir)
		if err != nil { // too large to bundle, but listed all the same
			bundle = &skill.Bundle{Skill: entry.Head}
		}

		bundle.Folder, bundle.Files = entry.Name, nil
		line := index.Measure(bundle).Index
		before += line
		if _, has := next[entry.Name]; !has {
			after += line
		}
	}

	if handMade != "" {
		return before, after, nil
	}

	line, err := builtinLine()
	if err != nil {
		return 0, 0, err
	}
	if wantsBuiltin(s.manifest, s.shelved) {
		before += line
	}
	if wantsBuiltin(s.manifest, shelved) {
		after += line
	}
	return before, after, nil
}

// builtinLine is what the built-in skill costs in the listing.
func builtinLine() (int, error) {
	bundle, err := install.DocumentBundle(builtin.Name, builtin.Document())
	if err != nil {
		return 0, err
	}
	return index.Measure(bundle).Index, nil
}

// skillCost measures content, never a publisher's claim. An installed copy counts with its edits.
func skillCost(ctx context.Context, s *session, name string, entry lock.Entry) (index.Tokens, error) {
	bundle, err := currentContent(ctx, s, name, entry)
	if err != nil {
		return index.Tokens{}, err
	}
	return s.measure(bundle), nil
}

// currentContent prefers the installed copy of a version to its source.
func currentContent(ctx context.Context, s *session, name string, entry lock.Entry) (*skill.Bundle, error) {
	var bundle *skill.Bundle
	var err error
	if entry.Hash != "" && entry.Hash == s.locked[name].Hash {
		bundle, err = skill.LoadAsIs(s.layout.Home(name, s.shelved[name]))
	}

	if bundle == nil || err != nil {
		if bundle, err = s.fetch(ctx, name, entry); err != nil {
			return nil, err
		}
	}

	bundle.Folder = name
	return bundle, nil
}

// measure caches by content and folder, which spares loading the vocabulary.
func (p *Project) measure(bundle *skill.Bundle) index.Tokens {
	entry := diskcache.At(p.dirs.Cache, "costs-v1", diskcache.Key(bundle.Hash()+bundle.Folder))
	if tokens, found := diskcache.Load[index.Tokens](entry, 1024); found {
		return tokens
	}

	tokens := index.Measure(bundle)
	_ = diskcache.Save(entry, tokens) // it can be counted again
	return tokens
}
