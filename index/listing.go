package index

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/shelf-skills/shelf/internal/base/lazy"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/skill"
)

// A Format is a way to write a listing.
type Format string

// The formats of a listing.
const (
	Text Format = "text" // a Markdown list, a line for each skill
	XML  Format = "xml"  // the <available_skills> form of the Agent Skills reference
)

// ListingOptions shape a listing. The zero value gives all of it, as [Text].
type ListingOptions struct {
	Format Format
	// Budget is the most tokens to use, or 0 for no limit. To fit, descriptions are
	// cut at sentence ends, then names stand alone, then the rest are left to a search.
	Budget int
	// Unlisted counts further skills, which the listing says how to search.
	Unlisted int
}

// Listing writes skills for a prompt. Whatever a name or a description holds, it
// stays on its one line and opens or closes no tag. It is empty if nothing fits the budget.
func Listing(skills []Entry, opts ListingOptions) string {
	listing, _ := fit(skills, opts.Budget, func(kept []Entry, omitted int) string {
		hint := searchHint(omitted + opts.Unlisted)
		if hint != "" && len(kept) == 0 {
			return hint
		}
		return wholeListing(kept, opts.Format) + hint
	})
	return listing
}

func wholeListing(skills []Entry, format Format) string {
	if format == XML {
		return xmlListing(skills, func(e Entry) string { return filepath.Join(e.realDir, filepath.Base(e.Path)) })
	}

	var out strings.Builder
	for _, entry := range skills {
		name := entry.Name
		if entry.Shelved {
			name += " (shelved)"
		}
		out.WriteString(line(name, entry.Description))
	}
	return out.String()
}

func xmlListing(skills []Entry, location func(Entry) string) string {
	escape := strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", `"`, "&quot;", "'", "&#x27;",
		"\n", "&#xA;", "\uFFFE", "\uFFFD", "\uFFFF", "\uFFFD").Replace
	var out strings.Builder
	out.WriteString("<available_skills>\n")
	for _, entry := range skills {
		fmt.Fprintf(&out, "<skill>\n<name>\n%s\n</name>\n<description>\n%s\n</description>\n<location>\n%s\n</location>\n</skill>\n",
			escape(text.Line(entry.Name)), escape(text.Line(entry.Description)), escape(text.Printable(location(entry))))
	}

	out.WriteString("</available_skills>\n")
	return out.String()
}

// describe is what a listing says of a skill.
func describe(s *skill.Skill) string { return cmp.Or(s.Description, s.Lead) }

// line is one skill's entry in the text listing.
func line(name, description string) string {
	if description == "" {
		return "- " + inert(name) + "\n"
	}
	return "- " + inert(name) + ": " + inert(description) + "\n"
}

var tagStart = lazy.Regexp(`<([\pL_/!?|])`)

// inert folds s onto one line in which no tag or comment can open or close.
func inert(s string) string {
	s = text.Line(s)
	if strings.Contains(s, "<") {
		s = tagStart().ReplaceAllString(s, "&lt;$1")
	}
	return strings.ReplaceAll(s, "-->", "--&gt;")
}
