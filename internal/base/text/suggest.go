package text

import (
	"strings"
)

// Nearest returns up to three names that typed is likeliest a slip for: those
// the fewest edits away, or else those that contain it or that it extends.
func Nearest(typed string, names []string) []string {
	typed = strings.ToLower(typed)
	want := []rune(typed)
	best := min(3, (len(want)+1)/4)
	var closest, partial []string
	for _, name := range names {
		lower := strings.ToLower(name)
		have := []rune(lower)
		lengthGap := max(len(have)-len(want), len(want)-len(have))
		if lengthGap <= best {
			if distance := editDistance(want, have); distance < best {
				best, closest = distance, []string{name}
			} else if distance == best {
				closest = append(closest, name)
			}
		}

		isStart := len(typed) > 1 && strings.HasPrefix(lower, typed)
		isPart := len(typed) > 2 && strings.Contains(lower, typed)
		extendsName := strings.HasPrefix(typed, lower+"-")
		if isStart || isPart || extendsName {
			partial = append(partial, name)
		}
	}

	if len(closest) == 0 {
		closest = partial
	}
	return closest[:min(len(closest), 3)]
}

// Suggest is a hint that offers the [Nearest] names, or else the fallback.
func Suggest(typed string, names []string, fallback string) string {
	if near := Nearest(typed, names); len(near) > 0 {
		return "did you mean " + Line(strings.Join(near, " or ")) + "?"
	}
	return fallback
}

// editDistance counts swapped neighbours as one edit.
func editDistance(a, b []rune) int {
	twoBack, last, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range last {
		last[j] = j
	}

	for i := range a {
		row[0] = i + 1
		for j := range b {
			replace := last[j]
			if a[i] != b[j] {
				replace++
			}

			row[j+1] = min(replace, row[j]+1, last[j+1]+1)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], twoBack[j-1]+1)
			}
		}

		twoBack, last, row = last, row, twoBack
	}

	return last[len(b)]
}
