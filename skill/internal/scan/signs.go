package scan

import (
	"slices"
	"strings"
	"sync"
)

// Most statements do nothing of note, and one pass over their bytes shows it. A
// search for each sign in turn takes several times as long in BenchmarkFile.

// signs holds text of which every statement with a fact has some. A new rule
// that looks for other text must add it here.
var signs = sync.OnceValue(func() *signSet {
	all := slices.Concat(commandSigns, socketOpeners, secretSuffixes, joinedParts, envFileNames, homePrefixes)
	for _, store := range credentialStores {
		all = append(all, store.sign)
	}
	return newSignSet(all)
})

const (
	keyLength = 3 // a sign is filed under this many of its first bytes
	slotBits  = 12
)

// A signSet looks for many strings at once.
type signSet struct {
	short  []string // those that are shorter than a key
	used   [1 << slotBits]bool
	bySlot map[uint32][]string
}

func newSignSet(all []string) *signSet {
	set := &signSet{bySlot: map[uint32][]string{}}
	for _, sign := range all {
		if len(sign) < keyLength {
			set.short = append(set.short, sign)
			continue
		}

		slot := slotOf(uint32(sign[0])<<16 | uint32(sign[1])<<8 | uint32(sign[2]))
		set.used[slot] = true
		set.bySlot[slot] = append(set.bySlot[slot], sign)
	}
	return set
}

// slotOf hashes the three low bytes of window, by multiplication.
func slotOf(window uint32) uint32 { return (window << 8) * 0x9E3779B1 >> (32 - slotBits) }

// anyIn reports whether text contains one of the signs.
func (set *signSet) anyIn(text string) bool {
	var window uint32
	for i := range len(text) {
		window = window<<8 | uint32(text[i])
		slot := slotOf(window)
		if !set.used[slot] || i < keyLength-1 {
			continue
		}

		rest := text[i+1-keyLength:]
		for _, sign := range set.bySlot[slot] {
			if strings.HasPrefix(rest, sign) {
				return true
			}
		}
	}

	return containsAny(text, set.short...)
}
