package install

import (
	"bytes"
	"context"
	"math"
	"time"

	"github.com/shelf-skills/shelf/internal/base/linediff"
	"github.com/shelf-skills/shelf/resolver/internal/install/edits"
	"github.com/shelf-skills/shelf/skill"
)

// Flushing every installed file would make an install wait for the disk, and
// for all that others write to it. So files that can be fetched again are not
// flushed, and the damage of a power cut is recognized afterwards: a file has
// lost bytes, yet its time is still that of the install.

// blankMargin is how long after an install a blank file still counts as
// damage. It is generous, since restoring a blank file loses no text.
const blankMargin = int64(time.Minute)

// repair gives back their content, in s.files, to the files that a power cut damaged.
func (j *job) repair(ctx context.Context, s *spot, recorded record) {
	base := edits.ByPath(s.original.Files)
	var suspects []*skill.File
	documentIsBlank := false
	for i := range s.files {
		file := &s.files[i]
		whole := base[file.Path]
		if whole == nil || !lostBytes(file.Data, whole.Data) {
			continue
		}

		suspects = append(suspects, file)
		if file.Path == skill.FileName {
			documentIsBlank = isBlank(file.Data, whole.Data)
		}
	}

	if len(suspects) == 0 {
		return
	}

	shortUntil, blankUntil := j.damageTimes(ctx, s, recorded)
	if documentIsBlank { // no edit makes a skill that cannot load
		blankUntil = math.MaxInt64
	}

	for _, file := range suspects {
		whole := base[file.Path].Data
		until := shortUntil
		if isBlank(file.Data, whole) {
			until = blankUntil
		}

		if s.Modified(file.Path) <= until {
			file.Data = whole
			s.damaged = append(s.damaged, file.Path)
		}
	}
}

// refuseUnrepaired is for a copy whose base cannot be had. An empty SKILL.md is
// damage all the same, so the reason that it cannot be restored is an error.
func (j *job) refuseUnrepaired(ctx context.Context, s *spot) error {
	document := edits.ByPath(s.files)[skill.FileName]
	damaged := document != nil && isBlank(document.Data, nil)
	if !damaged || j.Mode == Look || s.base != j.want.Hash {
		return nil
	}
	return j.fetch(ctx)
}

// damageTimes returns the latest times at which a short file, and a blank one,
// count as damage and not as edits.
func (j *job) damageTimes(ctx context.Context, s *spot, recorded record) (short, blank int64) {
	const never = math.MinInt64

	switch {
	case recorded.Written != 0:
		return recorded.Written, recorded.Written + blankMargin
	case recorded.Fingerprint != "" || j.state.damaged:
		return j.state.written, j.state.written + blankMargin
	case recorded.Hash != "" || j.committed(ctx, s.path): // known to be edited, or as the team has it
		return never, never
	}
	return never, math.MaxInt64
}

// lostBytes reports whether data is whole, but for a missing end or bytes that read as zero.
func lostBytes(data, whole []byte) bool {
	if len(data) > len(whole) || bytes.Equal(data, whole) {
		return false
	}

	for i, b := range data {
		if b != 0 && b != whole[i] {
			return false
		}
	}
	return true
}

// isBlank reports whether a file that lost bytes has none left, or zeros in place of text.
func isBlank(data, whole []byte) bool {
	zeros := bytes.Count(data, []byte{0})
	zerosInText := zeros > 0 && linediff.IsText(whole)
	return zeros == len(data) || zerosInText
}
