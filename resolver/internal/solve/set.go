package solve

import (
	"encoding/binary"
	"math/bits"
)

// A set holds outcomes for one package: bit i is its i-th version, and the bit
// after the last version is its absence. Sets are shared, so only a new one
// may be added to.
//
// The first word is apart from the rest, so that a package with under 64
// versions costs no allocation, and no pointer to follow.
type set struct {
	low  uint64
	high []uint64
}

func fullSet(size int) set {
	s := set{high: make([]uint64, (size-1)/64)}
	for i := range size {
		s.add(i)
	}
	return s
}

// empty returns a new set for the same package.
func (s set) empty() set {
	if len(s.high) == 0 {
		return set{}
	}
	return set{high: make([]uint64, len(s.high))}
}

func (s set) words() int { return 1 + len(s.high) }

func (s *set) add(i int) {
	if i < 64 {
		s.low |= 1 << i
	} else {
		s.high[i/64-1] |= 1 << (i % 64)
	}
}

func (s set) has(i int) bool {
	if i < 64 {
		return s.low&(1<<i) != 0
	}
	return s.high[i/64-1]&(1<<(i%64)) != 0
}

func (s set) count() int {
	n := bits.OnesCount64(s.low)
	for _, word := range s.high {
		n += bits.OnesCount64(word)
	}
	return n
}

// first returns the lowest member, or -1.
func (s set) first() int {
	if s.low != 0 {
		return bits.TrailingZeros64(s.low)
	}

	for i, word := range s.high {
		if word != 0 {
			return (i+1)*64 + bits.TrailingZeros64(word)
		}
	}
	return -1
}

// members yields each member, lowest first.
func (s set) members(yield func(int) bool) {
	word := s.low
	for i := 0; ; i++ {
		for ; word != 0; word &= word - 1 {
			if !yield(i*64 + bits.TrailingZeros64(word)) {
				return
			}
		}

		if i == len(s.high) {
			return
		}
		word = s.high[i]
	}
}

func (s set) within(t set) bool {
	outside := s.low &^ t.low
	for i, word := range s.high {
		outside |= word &^ t.high[i]
	}
	return outside == 0
}

func (s set) overlaps(t set) bool {
	shared := s.low & t.low
	for i, word := range s.high {
		shared |= word & t.high[i]
	}
	return shared != 0
}

func (s set) union(t set) set {
	out := s.empty()
	out.low = s.low | t.low
	for i, word := range s.high {
		out.high[i] = word | t.high[i]
	}
	return out
}

func (s set) intersect(t set) set {
	out := s.empty()
	out.low = s.low & t.low
	for i, word := range s.high {
		out.high[i] = word & t.high[i]
	}
	return out
}

func (s set) without(t set) set {
	out := s.empty()
	out.low = s.low &^ t.low
	for i, word := range s.high {
		out.high[i] = word &^ t.high[i]
	}
	return out
}

// key returns the set in a form that can index a map.
func (s set) key() string {
	key := binary.LittleEndian.AppendUint64(nil, s.low)
	for _, word := range s.high {
		key = binary.LittleEndian.AppendUint64(key, word)
	}
	return string(key)
}
