package result

import (
	"math"
	"sort"
)

// This file is an exact paired permutation test. If a skill does nothing, each
// case's difference is as likely to have the other sign. That holds however
// hard the cases are and however few, which a t-test cannot promise.
//
// Differences are in whole percentage points, from -100 to 100.

const (
	// tail is the chance of a false "helps", and also of a false "hurts". It is
	// under 2.5% so that a sample of evaluations stays within 5% as well.
	tail = 0.02
	// tailScore is the normal score that leaves that tail.
	tailScore = 2.054
	// fewestCases is the shortest run of wins that is rarer than the tail.
	fewestCases = 6
	// smallEffect is the difference to plan for when the cases show next to none.
	smallEffect = 10.0
)

// decide returns the verdict on the differences of all cases.
func decide(differences []int) Verdict {
	switch {
	case exceeds(differences, 0):
		return Helps
	case exceeds(negated(differences), 0):
		return Hurts
	default:
		return Inconclusive
	}
}

// exceeds reports whether the differences lie above level by more than chance.
func exceeds(differences []int, level int) bool {
	losses := 0
	for _, difference := range differences {
		losses += max(level-difference, 0)
	}

	// chance[n] is the probability that random signs give losses of n in all.
	chance := make([]float64, losses+1)
	chance[0] = 1
	for _, difference := range differences {
		size := max(difference-level, level-difference)
		for n := losses; n >= 0; n-- {
			if n >= size {
				chance[n] += chance[n-size]
			}
			chance[n] /= 2
		}
	}

	total := 0.0
	for _, p := range chance {
		total += p
	}
	return total <= tail
}

// interval returns the levels that the test cannot rule out, so it leaves out
// zero exactly when there is a verdict.
func interval(differences []int) (low, high int) {
	low = lowerBound(differences)
	high = -lowerBound(negated(differences))
	if low < high {
		return low, high
	}

	// Cases that agree exactly show no spread, which is not certainty. Allow
	// for the share of contrary cases that so few could have missed.
	missed := 1 - math.Pow(tail, 1/float64(len(differences)))
	swing := 2 * math.Abs(float64(low))
	if low == 0 {
		swing = 100
	}

	margin := int(missed * swing)
	return max(low-margin, -100), min(high+margin, 100)
}

func lowerBound(differences []int) int {
	return sort.Search(200, func(i int) bool { return !exceeds(differences, i-100) }) - 100
}

func negated(differences []int) []int {
	out := make([]int, len(differences))
	for i, difference := range differences {
		out[i] = -difference
	}
	return out
}

// moreCases estimates how many further cases would give a verdict. If these
// show next to no difference, it plans for smallEffect, and flat is true.
func moreCases(differences []int) (more int, flat bool) {
	var sum, squares, untied float64
	for _, difference := range differences {
		sum += float64(difference)
		squares += float64(difference * difference)
		if difference != 0 {
			untied++
		}
	}

	count := float64(len(differences))
	effect := math.Abs(sum / count)
	untiedShare := untied / count
	flat = effect < smallEffect/2
	if flat {
		effect = smallEffect
		untiedShare = max(untiedShare, smallEffect/100)
	}

	forNoise := tailScore * tailScore * squares / count / (effect * effect)
	forTies := fewestCases / untiedShare
	needed := int(math.Round(max(forNoise, forTies)))
	return max(needed-len(differences), 1), flat
}
