// Package complete lists the words that Tab offers in a shell.
package complete

import (
	"slices"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/shelf-skills/shelf/cmd/internal/app"
)

// An Offer is a word that the shell may complete, and what it stands for.
type Offer struct{ Word, About string }

// An Offerer lists what may follow the arguments so far. It runs at a key
// press, so it writes nothing, waits for no lock and uses no network. What it
// cannot read it leaves out: the command itself will say why.
type Offerer func(a *app.App, args []string) []Offer

// Args completes each argument with the offerer in its place.
func Args(a *app.App, places ...Offerer) cobra.CompletionFunc {
	return func(_ *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
		if len(args) >= len(places) {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		return completions(a, places[len(args)], args, typed), cobra.ShellCompDirectiveNoFileComp
	}
}

// Many completes any number of arguments, none of them twice.
func Many(a *app.App, list Offerer) cobra.CompletionFunc {
	unused := func(a *app.App, args []string) []Offer {
		return slices.DeleteFunc(list(a, args), func(o Offer) bool { return slices.Contains(args, o.Word) })
	}
	return func(_ *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
		return completions(a, unused, args, typed), cobra.ShellCompDirectiveNoFileComp
	}
}

// NameOrPath leaves the shell to complete a path where no name fits.
func NameOrPath(a *app.App, list Offerer) cobra.CompletionFunc {
	return func(_ *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
		if len(args) > 0 {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		return completions(a, list, args, typed), cobra.ShellCompDirectiveDefault
	}
}

// Flag completes a flag's value, or the last of a list with commas.
func Flag(a *app.App, cmd *cobra.Command, name string, list Offerer) {
	err := cmd.RegisterFlagCompletionFunc(name, func(_ *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
		last := strings.LastIndex(typed, ",") + 1
		found := completions(a, list, args, typed[last:])
		for i := range found {
			found[i] = typed[:last] + found[i]
		}
		return found, cobra.ShellCompDirectiveNoFileComp
	})
	if err != nil {
		panic(err) // the flag's name is misspelled
	}
}

func completions(a *app.App, list Offerer, args []string, typed string) []cobra.Completion {
	const aboutWidth = 80

	if a.EnterDirectory() != nil {
		return nil
	}

	var found []cobra.Completion
	seen := map[string]bool{}
	for _, o := range list(a, args) {
		if strings.HasPrefix(o.Word, typed) && isShellSafe(o.Word) && !seen[o.Word] {
			seen[o.Word] = true
			found = append(found, cobra.CompletionWithDesc(o.Word, app.Clip(o.About, aboutWidth)))
		}
	}
	return found
}

// isShellSafe reports whether a word means nothing to a shell or to cobra.
// Quoting would not do: at the next Tab, fish's script evaluates the words of
// the line with their quotes taken off.
func isShellSafe(word string) bool {
	special := func(r rune) bool {
		return !unicode.In(r, unicode.Letter, unicode.Mark, unicode.Digit) && !strings.ContainsRune("-_./:+ ", r)
	}
	return word != "" && word[0] != '-' && !strings.HasPrefix(word, "_activeHelp_") && !strings.ContainsFunc(word, special)
}

// OneOf offers a fixed list of words.
func OneOf[Word ~string](words ...Word) Offerer {
	return func(*app.App, []string) []Offer {
		offers := make([]Offer, len(words))
		for i, word := range words {
			offers[i].Word = string(word)
		}
		return offers
	}
}

// AnyOf offers the words of all the lists.
func AnyOf(lists ...Offerer) Offerer {
	return func(a *app.App, args []string) (offers []Offer) {
		for _, list := range lists {
			offers = append(offers, list(a, args)...)
		}
		return offers
	}
}

func prefixed(prefix string, list Offerer) Offerer {
	return func(a *app.App, args []string) []Offer {
		offers := list(a, args)
		for i := range offers {
			offers[i].Word = prefix + offers[i].Word
		}
		return offers
	}
}
