package solve

import (
	"encoding/binary"
	"math/bits"
)

// A set holds outcomes for one package: bit i is its i-th version, and the bit
// after the last version is its absence. Sets are shared, so only a new one
// may be added to.
type set []uint64

func fullSet(size int) set {
	s := make(set, (size+63)/64)
	for i := range size {
		s.add(i)
	}
	return s
}

func (s set) add(i int)      { s[i/64] |= 1 << (i % 64) }
func (s set) has(i int) bool { return s[i/64]&(1<<(i%64)) != 0 }

func (s set) count() int {
	n := 0
	for _, word := range s {
		n += bits.OnesCount64(word)
	}
	return n
}

// first returns the lowest member, or -1.
func (s set) first() int {
	for i, word := range s {
		if word != 0 {
			return i*64 + bits.TrailingZeros64(word)
		}
	}
	return -1
}

func (s set) within(t set) bool {
	for i, word := range s {
		if word&^t[i] != 0 {
			return false
		}
	}
	return true
}

func (s set) overlaps(t set) bool {
	for i, word := range s {
		if word&t[i] != 0 {
			return true
		}
	}
	return false
}

func (s set) union(t set) set {
	out := make(set, len(s))
	for i, word := range s {
		out[i] = word | t[i]
	}
	return out
}

func (s set) intersect(t set) set {
	out := make(set, len(s))
	for i, word := range s {
		out[i] = word & t[i]
	}
	return out
}

func (s set) without(t set) set {
	out := make(set, len(s))
	for i, word := range s {
		out[i] = word &^ t[i]
	}
	return out
}

// key returns the set in a form that can index a map.
func (s set) key() string {
	key := make([]byte, 0, 8*len(s))
	for _, word := range s {
		key = binary.LittleEndian.AppendUint64(key, word)
	}
	return string(key)
}
