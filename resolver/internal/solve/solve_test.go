package solve

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestChooses(t *testing.T) {
	for name, test := range map[string]struct {
		graph *graph
		want  map[string]string
	}{
		"nothing":           {parse("", "a 1"), map[string]string{}},
		"the first listed":  {parse("a ^1", "a 2.0", "a 1.1", "a 1.2"), map[string]string{"a": "1.1"}},
		"unversioned cycle": {parse("a", "a: a, b", "b: a"), map[string]string{"a": "", "b": ""}},
		"around a gap":      {parse("a", "a 2: b", "a 1", "b 1: gone"), map[string]string{"a": "1"}},
		"the project first": {
			parse("a, b", "a 1: c", "b 2: c 1", "b 1", "c 2", "c 1"),
			map[string]string{"a": "1", "b": "2", "c": "1"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := Solve(t.Context(), test.graph, test.graph.root)
			require.NoError(t, err)
			assert.Equal(t, test.want, got)
		})
	}
}

func TestReadsOnlyVersionsTried(t *testing.T) {
	g := parse("a", "a 3: gone", "a 3: gone", "a 2", "a 1: b", "b 1")
	source := &recorder{Source: g}
	_, err := Solve(t.Context(), source, []Requirement{{Package: "a"}})
	require.NoError(t, err)
	assert.Equal(t, []string{"versions a", "requires a 3", "versions gone", "requires a 2"}, source.calls)
}

func TestStopsAtOnce(t *testing.T) {
	g := parse("a", "a 1: b, c", "b 1", "c 1")
	calls := []string{"versions a", "requires a 1", "versions b", "versions c", "requires b 1", "requires c 1"}
	for i, last := range calls {
		t.Run("error in "+last, func(t *testing.T) {
			broken := errors.New("connection reset")
			source := &recorder{Source: g, fail: func(call string) error { return map[string]error{last: broken}[call] }}
			_, err := Solve(t.Context(), source, g.root)
			assert.Same(t, broken, err)
			assert.Equal(t, calls[:i+1], source.calls)
		})
		t.Run("cancelled in "+last, func(t *testing.T) {
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			source := &recorder{Source: g, fail: func(call string) error {
				if call == last {
					cancel()
				}
				return nil
			}}

			_, err := Solve(ctx, source, g.root)
			require.ErrorIs(t, err, context.Canceled)
			assert.Equal(t, calls[:i+1], source.calls)
		})
	}
}

// tangledGraph has a project that requires every package. Each version needs
// three other packages in ranges that move with its age, drawn anew after
// every run of versions. One hidden version of each package is known to fit;
// nothing makes the others agree.
func tangledGraph(seed uint64, packages, versions, run int) *graph {
	random := rand.New(rand.NewPCG(seed, 0))
	name := func(p int) string { return "p" + strconv.Itoa(p) }
	between := func(p, low, high int) Requirement {
		return Requirement{name(p), strconv.Itoa(low) + " - " + strconv.Itoa(high), func(version string) bool {
			v, err := strconv.Atoi(version)
			return err == nil && low <= v && v <= high
		}}
	}

	hidden := make([]int, packages)
	for p := range hidden {
		hidden[p] = random.IntN(versions)
	}

	g := newGraph()
	for p := range packages {
		g.root = append(g.root, between(p, 0, versions))
		needs := []int{random.IntN(packages), random.IntN(packages), random.IntN(packages)}
		var requires []Requirement
		for v := versions - 1; v >= 0; v-- {
			if v != versions-1 && v/run == (v+1)/run {
				g.add(name(p), strconv.Itoa(v), requires...)
				continue
			}

			requires = nil
			for _, q := range needs {
				centre := v + random.IntN(11) - 5
				if v/run == hidden[p]/run {
					centre = hidden[q]
				}
				requires = append(requires, between(q, centre-random.IntN(10), centre+random.IntN(10)))
			}

			g.add(name(p), strconv.Itoa(v), requires...)
		}
	}

	return g
}

func requireSolves(tb testing.TB, g *graph, chosen map[string]string) {
	tb.Helper()
	reached, valid := g.reach(chosen)
	require.True(tb, valid)
	require.Equal(tb, reached, chosen)
}

func TestSolvesLongVersionLists(t *testing.T) {
	for _, versions := range []int{63, 64, 65, 128, 200} {
		g := tangledGraph(1, 20, versions, 1)
		chosen, err := Solve(t.Context(), g, g.root)
		require.NoError(t, err)
		requireSolves(t, g, chosen)
	}
}

func benchmark(b *testing.B, g *graph) {
	var s *solver
	for b.Loop() {
		s = newSolver(g)
		_, err := s.solve(b.Context(), g.root)
		require.NoError(b, err)
	}

	requireSolves(b, g, s.solution())
	b.ReportMetric(float64(s.conflicts), "conflicts")
}

// BenchmarkConflicts solves 1,000 packages of 50 versions. Ranges change with
// every fifth release or, much harder, with every one.
func BenchmarkConflicts(b *testing.B) {
	for _, run := range []int{5, 1} {
		for seed := range uint64(5) {
			b.Run(fmt.Sprintf("every=%d/seed=%d", run, seed), func(b *testing.B) {
				benchmark(b, tangledGraph(seed, 1000, 50, run))
			})
		}
	}
}

func BenchmarkWideProject(b *testing.B) {
	for _, packages := range []int{5_000, 20_000, 80_000} {
		b.Run(strconv.Itoa(packages), func(b *testing.B) {
			g := newGraph()
			for p := range packages {
				name := "p" + strconv.Itoa(p)
				g.root = append(g.root, parseRequirements(name)...)
				g.add(name, "1.0.0")
			}
			benchmark(b, g)
		})
	}
}
