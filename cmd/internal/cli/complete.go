package cli

import (
	"slices"
	"strings"
	"unicode"

	"github.com/spf13/cobra"
)

// An offer is a word that the shell may complete, and what it stands for.
type offer struct{ word, about string }

// An offerer lists what may follow the arguments so far. It runs at a key
// press, so it writes nothing, waits for no lock and uses no network. What it
// cannot read it leaves out: the command itself will say why.
type offerer func(args []string) []offer

// completeArgs completes each argument with the offerer in its place.
func (a *app) completeArgs(places ...offerer) cobra.CompletionFunc {
	return func(_ *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
		if len(args) >= len(places) {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		return a.completions(places[len(args)], args, typed), cobra.ShellCompDirectiveNoFileComp
	}
}

// completeMany completes any number of arguments, none of them twice.
func (a *app) completeMany(list offerer) cobra.CompletionFunc {
	unused := func(args []string) []offer {
		return slices.DeleteFunc(list(args), func(o offer) bool { return slices.Contains(args, o.word) })
	}
	return func(_ *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
		return a.completions(unused, args, typed), cobra.ShellCompDirectiveNoFileComp
	}
}

// completeNameOrPath leaves the shell to complete a path where no name fits.
func (a *app) completeNameOrPath(list offerer) cobra.CompletionFunc {
	return func(_ *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
		if len(args) > 0 {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		return a.completions(list, args, typed), cobra.ShellCompDirectiveDefault
	}
}

// completeFlag completes a flag's value, or the last of a list with commas.
func (a *app) completeFlag(cmd *cobra.Command, name string, list offerer) {
	err := cmd.RegisterFlagCompletionFunc(name, func(_ *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
		last := strings.LastIndex(typed, ",") + 1
		found := a.completions(list, args, typed[last:])
		for i := range found {
			found[i] = typed[:last] + found[i]
		}
		return found, cobra.ShellCompDirectiveNoFileComp
	})
	if err != nil {
		panic(err) // the flag's name is misspelled
	}
}

func (a *app) completions(list offerer, args []string, typed string) []cobra.Completion {
	const aboutWidth = 80

	if a.enterDirectory() != nil {
		return nil
	}

	var found []cobra.Completion
	seen := map[string]bool{}
	for _, o := range list(args) {
		if strings.HasPrefix(o.word, typed) && inertWord(o.word) && !seen[o.word] {
			seen[o.word] = true
			found = append(found, cobra.CompletionWithDesc(o.word, clip(o.about, aboutWidth)))
		}
	}
	return found
}

// inertWord reports whether a word means nothing to a shell or to cobra.
// Quoting would not do: at the next Tab, fish's script evaluates the words of
// the line with their quotes taken off.
func inertWord(word string) bool {
	special := func(r rune) bool {
		return !unicode.In(r, unicode.Letter, unicode.Mark, unicode.Digit) && !strings.ContainsRune("-_./:+ ", r)
	}
	return word != "" && word[0] != '-' && !strings.HasPrefix(word, "_activeHelp_") && !strings.ContainsFunc(word, special)
}

func oneOf[Word ~string](words ...Word) offerer {
	return func([]string) []offer {
		offers := make([]offer, len(words))
		for i, word := range words {
			offers[i].word = string(word)
		}
		return offers
	}
}

func anyOf(lists ...offerer) offerer {
	return func(args []string) (offers []offer) {
		for _, list := range lists {
			offers = append(offers, list(args)...)
		}
		return offers
	}
}

func prefixed(prefix string, list offerer) offerer {
	return func(args []string) []offer {
		offers := list(args)
		for i := range offers {
			offers[i].word = prefix + offers[i].word
		}
		return offers
	}
}
