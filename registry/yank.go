package registry

import (
	"context"
	"errors"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"golang.org/x/sync/errgroup"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/text"
)

const (
	yankPrefix       = "yanked-"
	reasonAnnotation = "shelf.reason"
	recallAnnotation = "shelf.recalled"
	maxReason        = 500
	maxTag           = 128
)

// A Yank reports on [Repository.Yank], [Repository.Recall] or [Repository.Unyank].
type Yank struct {
	Repository string   `json:"repository"`
	Version    string   `json:"version"`
	Yanked     bool     `json:"yanked"`
	Recalled   bool     `json:"recalled,omitempty"`
	Reason     string   `json:"reason,omitempty"`
	Changed    bool     `json:"changed"` // false if it was so already
	Warnings   []string `json:"warnings,omitempty"`
}

// Yank marks a version as one that should no longer be chosen. Its content stays.
// A version that was recalled stays so.
func (r *Repository) Yank(ctx context.Context, version, reason string) (*Yank, error) {
	return r.withdraw(ctx, version, reason, false)
}

// Recall yanks a version as harmful, so that projects which have locked it stop using it.
func (r *Repository) Recall(ctx context.Context, version, reason string) (*Yank, error) {
	return r.withdraw(ctx, version, reason, true)
}

func (r *Repository) withdraw(ctx context.Context, version, reason string, recall bool) (*Yank, error) {
	reason = text.Line(reason)
	if strings.TrimSpace(reason) == "" || utf8.RuneCountInString(reason) > maxReason {
		return nil, fault.Usage("a yank needs a reason of 1 to %d characters", maxReason).
			WithHint("tell those who use it what is wrong, with --reason TEXT")
	}
	return r.setYank(ctx, &Yank{Repository: r.location, Version: version, Yanked: true, Recalled: recall, Reason: reason})
}

// Unyank undoes [Repository.Yank] and [Repository.Recall].
func (r *Repository) Unyank(ctx context.Context, version string) (*Yank, error) {
	return r.setYank(ctx, &Yank{Repository: r.location, Version: version})
}

func (r *Repository) setYank(ctx context.Context, yank *Yank) (*Yank, error) {
	parsed := versionOf(yank.Version)
	if parsed == nil {
		return nil, fault.Usage("%q is not one whole version", yank.Version).WithHint("write it like NAME@1.2.0")
	}

	yank.Version = parsed.String()
	versions, err := r.Versions(ctx)
	if err != nil {
		return nil, err
	}

	i := slices.IndexFunc(versions, func(v Version) bool { return v.Version == yank.Version })
	if i < 0 {
		return nil, fault.New(fault.NotFound, "%s %s was %w", r.location, yank.Version, ErrNotFound).
			WithHint("see its versions with: shelf info %s", text.ShellWord(r.location))
	}

	was := versions[i]
	if yank.Yanked && was.Recalled { // rewording the reason must not lift a recall
		yank.Recalled = true
	}

	yank.Changed = was.Yanked != yank.Yanked || was.Recalled != yank.Recalled || was.Reason != yank.Reason
	if yank.Changed {
		fields := map[string]string{yankedAnnotation: strconv.FormatBool(yank.Yanked), reasonAnnotation: yank.Reason}
		if yank.Recalled {
			fields[recallAnnotation] = "true"
		}

		note, err := newNote(yankType, fields)
		if err != nil {
			return nil, err
		}
		if err := r.setNote(ctx, note, yankPrefix+yank.Version); err != nil {
			return nil, err
		}
	}

	if yank.Yanked {
		err = r.flag(ctx)
	}
	if err != nil && yank.Recalled && r.hidesYanks(ctx) {
		return nil, fault.New(fault.CodeOf(err), "%s %s is yanked, but installs will not learn of its recall: %w", r.location, yank.Version, err).
			WithHint("run it again as someone who may write to %s", r.catalog().location)
	}
	if err == nil {
		err = r.updateCatalog(ctx, nil)
	}
	if err != nil {
		yank.Warnings = append(yank.Warnings, r.catalogWarning(err))
	}
	return yank, nil
}

// flagTag is the catalog's tag that says that r has had a yank. No skill's tag starts like it.
func (r *Repository) flagTag() string {
	tag := "_yanked." + path.Base(r.location)
	return tag[:min(len(tag), maxTag)]
}

func (r *Repository) flag(ctx context.Context) error {
	note, err := newNote(yankType, map[string]string{})
	if err != nil {
		return err
	}
	return r.catalog().setNote(ctx, note, r.flagTag())
}

// hidesYanks reports whether a [YankCheck] would pass over r, for want of its flag.
func (r *Repository) hidesYanks(ctx context.Context) bool {
	flagged, err := new(YankCheck).inCatalog(ctx, r)
	return !flagged && (r.inFolder() || !fault.Withheld(err))
}

// readYanks reads the note of each version that has one, since it may have been undone.
func (r *Repository) readYanks(ctx context.Context, versions []Version, tags []string) error {
	noted := map[string]bool{}
	for _, tag := range tags {
		if version, ok := strings.CutPrefix(tag, yankPrefix); ok && validTag(tag) {
			noted[version] = true
		}
	}

	var group errgroup.Group
	group.SetLimit(parallelReads)
	for i := range versions {
		if v := &versions[i]; noted[v.Version] {
			group.Go(func() error {
				fields, err := r.note(ctx, yankType, yankPrefix+v.Version)
				v.Yanked = fields[yankedAnnotation] == "true"
				if v.Yanked {
					v.Recalled = fields[recallAnnotation] == "true"
					reason := []rune(text.Line(fields[reasonAnnotation]))
					v.Reason = string(reason[:min(len(reason), maxReason)])
				}

				if errors.Is(err, ErrNotFound) { // it is being written, or was deleted
					return nil
				}
				return err
			})
		}
	}

	return group.Wait()
}

// A YankCheck tells cheaply which of many repositories may have a yanked version:
// it lists each namespace's catalog once. The zero value is ready, and safe for
// concurrent use.
type YankCheck struct {
	catalogs sync.Map // location to func() ([]string, error)
}

// Flagged reports whether [Repository.Versions] is worth asking for yanks. It is
// false where the catalog cannot be read.
func (c *YankCheck) Flagged(ctx context.Context, r *Repository) bool {
	flagged, _ := c.flagged(ctx, r)
	return flagged
}

// Yanked lists a repository's yanked versions, newest first. It asks the
// repository itself only if the catalog flags it, or is missing or withheld.
func (c *YankCheck) Yanked(ctx context.Context, r *Repository) ([]Version, error) {
	flagged, err := c.flagged(ctx, r)
	if !flagged && !fault.Withheld(err) {
		return nil, err
	}

	versions, err := r.Versions(ctx)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(versions, func(v Version) bool { return !v.Yanked }), nil
}

// Recalled is [YankCheck.Yanked] for recalled versions alone. It reads less of a
// folder registry, where no recall goes without its flag.
func (c *YankCheck) Recalled(ctx context.Context, r *Repository) ([]Version, error) {
	if r.inFolder() {
		flagged, err := c.inCatalog(ctx, r)
		if !flagged && (err == nil || errors.Is(err, ErrNotFound)) {
			return nil, nil
		}
	}

	versions, err := c.Yanked(ctx, r)
	return slices.DeleteFunc(versions, func(v Version) bool { return !v.Recalled }), err
}

func (c *YankCheck) flagged(ctx context.Context, r *Repository) (bool, error) {
	if r.inFolder() {
		return true, nil
	}
	return c.inCatalog(ctx, r)
}

func (c *YankCheck) inCatalog(ctx context.Context, r *Repository) (bool, error) {
	catalog := r.catalog()
	list, _ := c.catalogs.LoadOrStore(catalog.location, sync.OnceValues(func() ([]string, error) {
		tags, err := catalog.store.tags(ctx)
		slices.Sort(tags)
		return tags, err
	}))

	tags, err := list.(func() ([]string, error))()
	_, flagged := slices.BinarySearch(tags, r.flagTag())
	return flagged, err
}
