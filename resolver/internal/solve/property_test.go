package solve

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// randomGraph has cycles, self-requirements, repeated requirements, missing
// packages and ranges that match nothing.
func randomGraph(seed uint64) *graph {
	random := rand.New(rand.NewPCG(seed, 0))
	packages := 2 + random.IntN(5)
	requirements := func(n int) []Requirement {
		var items []string
		for range n {
			allowed := slices.DeleteFunc([]string{"0", "1", "2", "3"}, func(string) bool { return random.IntN(4) == 0 })
			items = append(items, "p"+strconv.Itoa(random.IntN(packages))+" "+strings.Join(allowed, "|"))
		}
		return parseRequirements(strings.Join(items, ", "))
	}

	g := newGraph()
	g.root = requirements(1 + random.IntN(3))
	for p := range packages {
		for v := range min(4, random.IntN(10)) {
			g.add("p"+strconv.Itoa(p), strconv.Itoa(v), requirements(random.IntN(4))...)
		}
	}
	return g
}

// bruteForce tries every version of every package that is asked for, and
// returns all the solutions.
func (g *graph) bruteForce(chosen map[string]string, todo []Requirement) []map[string]string {
	if len(todo) == 0 {
		return []map[string]string{maps.Clone(chosen)}
	}

	r := todo[0]
	if version, ok := chosen[r.Package]; ok {
		if !r.Allows(version) {
			return nil
		}
		return g.bruteForce(chosen, todo[1:])
	}

	var solutions []map[string]string
	for _, version := range g.versions[r.Package] {
		chosen[r.Package] = version
		solutions = append(solutions, g.bruteForce(chosen, slices.Concat(todo, g.requires[release{r.Package, version}]))...)
	}

	delete(chosen, r.Package)
	return solutions
}

func TestAgreesWithBruteForce(t *testing.T) {
	const graphs = 10_000

	solvable, backtracked := 0, 0
	for seed := range uint64(graphs) {
		g := randomGraph(seed)
		solutions := g.bruteForce(map[string]string{}, g.root)
		solvable += min(1, len(solutions))
		for _, patience := range []int{orderlyConflicts, 0} {
			source := &recorder{Source: g}
			s := newSolver(source)
			s.patience = patience
			chosen, err := s.solve(t.Context(), g.root)
			require.Equal(t, distinct(source.calls), source.calls, "seed %d", seed)
			if len(solutions) == 0 {
				require.ErrorAs(t, err, new(*NoSolutionError), "seed %d", seed)
				require.Regexp(t, `^the project requires (?s:.*)\nso .* cannot be installed`, err.Error(), "seed %d", seed)
				continue
			}

			require.NoError(t, err, "seed %d", seed)
			require.Contains(t, solutions, chosen, "seed %d", seed)
			if patience == 0 {
				continue
			}

			backtracked += min(1, s.conflicts)

			// Brute force meets the project's best versions first.
			for _, r := range g.root {
				require.Equal(t, solutions[0][r.Package], chosen[r.Package], "seed %d", seed)
			}
		}
	}

	t.Logf("%d solvable, %d of them after a conflict", solvable, backtracked)
	require.InDelta(t, graphs/2, solvable, graphs/4, "both outcomes should be common")
	require.Greater(t, backtracked, graphs/20)
}

func TestIsDeterministic(t *testing.T) {
	for seed := range uint64(500) {
		g := randomGraph(seed)
		first, second := &recorder{Source: g}, &recorder{Source: g}
		want, wantErr := Solve(t.Context(), first, g.root)
		got, gotErr := Solve(t.Context(), second, g.root)
		require.Equal(t, want, got)
		require.Equal(t, wantErr, gotErr)
		require.Equal(t, first.calls, second.calls)
	}
}
