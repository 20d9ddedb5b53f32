// Package rank orders documents by how well they match keywords or a long text.
//
// Start with [Build], then call [Index.Search]. An index is flat bytes, so one
// that was saved answers without being parsed. Equal input gives equal order.
package rank

import (
	"encoding/binary"
	"iter"
	"maps"
	"slices"
	"sort"
)

// A Document has three fields, in falling order of weight.
type Document struct{ Title, Summary, Body string }

const (
	title = iota
	summary
	body
	fields
)

// An Index may be saved as it is, but damage is for the caller to detect.
// Documents are known by their position. The zero Index is empty.
//
// It holds the numbers of documents and terms, each document's field lengths,
// the offset of each term's record, and the records, sorted: the term after its
// length, then for each document a gap and the term's count in each field.
type Index []byte

type counts [fields]byte

func (ix Index) number(i int) int {
	if len(ix) == 0 {
		return 0
	}
	return int(binary.LittleEndian.Uint32(ix[4*i:]))
}

func (ix Index) documents() int            { return ix.number(0) }
func (ix Index) terms() int                { return ix.number(1) }
func (ix Index) length(doc, field int) int { return ix.number(2 + doc*fields + field) }

func (ix Index) record(i int) (term, postings []byte) {
	table := 2 + ix.documents()*fields
	record := ix[4*(table+ix.terms()+1):][ix.number(table+i):ix.number(table+i+1)]
	return record[1 : 1+record[0]], record[1+record[0]:]
}

// seek returns the position of the first term that does not sort before term.
func (ix Index) seek(term string) int {
	return sort.Search(ix.terms(), func(i int) bool { found, _ := ix.record(i); return string(found) >= term })
}

func (ix Index) lookup(term string) []byte {
	i := ix.seek(term)
	if i < ix.terms() {
		if found, postings := ix.record(i); string(found) == term {
			return postings
		}
	}
	return nil
}

func each(postings []byte) iter.Seq2[int, counts] {
	return func(yield func(int, counts) bool) {
		for doc, rest := 0, postings; len(rest) > 0; {
			gap, n := binary.Uvarint(rest)
			doc += int(gap)
			if !yield(doc, counts(rest[n:])) {
				return
			}

			rest = rest[n+fields:]
		}
	}
}

type postingList struct {
	data []byte
	last int
}

func (l *postingList) add(doc int, c counts) {
	l.data = append(binary.AppendUvarint(l.data, uint64(doc-l.last)), c[:]...)
	l.last = doc
}

// Build indexes documents.
func Build(docs []Document) Index { return Index(nil).Update(nil, slices.Values(docs)) }

// Update returns an index of the documents at the ascending positions in keep,
// followed by added. Only the added text is analysed.
func (ix Index) Update(keep []int, added iter.Seq[Document]) Index {
	lists := map[string]*postingList{}
	list := func(term string) *postingList {
		l := lists[term]
		if l == nil {
			l = &postingList{}
			lists[term] = l
		}
		return l
	}

	var lengths []int
	moved := slices.Repeat([]int{-1}, ix.documents())
	for to, from := range keep {
		moved[from] = to
		lengths = append(lengths, ix.length(from, title), ix.length(from, summary), ix.length(from, body))
	}

	for i := range ix.terms() {
		term, postings := ix.record(i)
		var kept postingList
		for doc, c := range each(postings) {
			if moved[doc] >= 0 {
				kept.add(moved[doc], c)
			}
		}

		if kept.data != nil {
			lists[string(term)] = &kept
		}
	}

	known := stems{}
	for doc := range added {
		id := len(lengths) / fields
		for field, text := range [fields]string{doc.Title, doc.Summary, doc.Body} {
			length := 0
			known.split(text, func(term string) {
				length++
				l := list(term)
				if l.data == nil || l.last != id {
					l.add(id, counts{})
				}
				if count := &l.data[len(l.data)-fields+field]; *count < 255 {
					*count++
				}
			})

			lengths = append(lengths, length)
		}
	}

	return encode(lengths, lists)
}

func encode(lengths []int, lists map[string]*postingList) (out Index) {
	terms := slices.Sorted(maps.Keys(lists))
	numbers := append(append([]int{len(lengths) / fields, len(terms)}, lengths...), 0)
	size := 0
	for _, term := range terms {
		size += 1 + len(term) + len(lists[term].data)
		numbers = append(numbers, size)
	}

	out = make(Index, 0, 4*len(numbers)+size)
	for _, n := range numbers {
		out = binary.LittleEndian.AppendUint32(out, uint32(n))
	}

	for _, term := range terms {
		out = append(append(append(out, byte(len(term))), term...), lists[term].data...)
	}
	return out
}
