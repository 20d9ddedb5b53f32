package solve

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestExplains(t *testing.T) {
	pinned := []string{"c 2.0"}
	for v := 49; v >= 0; v-- {
		pinned = append(pinned, fmt.Sprintf("a 1.%d: c 1.%d", v, v), fmt.Sprintf("c 1.%d", v))
	}

	var chain []string
	for p := range 100 {
		chain = append(chain, fmt.Sprintf("p%d: p%d", p, p+1))
	}

	for _, test := range []struct {
		name  string
		graph *graph
		want  string
	}{
		{"missing package", parse("a ^1", "a 1.1.0: gone"), `
the project requires a ^1
a 1.1.0 requires gone, which does not exist
so a ^1 cannot be installed`},
		{"missing version", parse("c ^3", "c 1.1.0", "c 1.0.0"), `
the project requires c ^3
no version of c matches ^3 (there are 1.0.0 and 1.1.0)
so c ^3 cannot be installed`},
		{"range on an unversioned package", parse("a", "a: c ^1", "c"), `
the project requires a
a requires c ^1
no version of c matches ^1 (it has no version number)
so a cannot be installed`},
		{"shared dependency", parse("a ^1, bystander, b ^2",
			"a 1.0.0: c ^1", "bystander 1.0.0: c", "b 2.1.0: c ^2", "b 2.0.0: c ^2", "b 1.0.0", "c 2.0.0", "c 1.0.0"), `
the project requires a ^1
the project requires b ^2
a 1.0.0 requires c ^1
b 2.0.0 and 2.1.0 require c ^2
no version of c matches both ^1 and ^2
so a ^1 and b ^2 cannot be installed together`},
		{"a reason for each version", parse("a, c ^1",
			"a 3.0: gone", "a 2.0: c ^3", "a 1.0: b", "b 1.2: c ^2", "b 1.1: c ^2", "b 1.0: c ^2", "c 2.0", "c 1.0"), `
the project requires a
the project requires c ^1
a 3.0 requires gone, which does not exist
a 2.0 requires c ^3
a 1.0 requires b
every version of b requires c ^2
no version of c matches ^3 (there are 1.0 and 2.0)
no version of c matches both ^1 and ^2
so a and c ^1 cannot be installed together`},
		{"three ranges", parse("a, b, c 1|2", "a: c 2|3", "b: c 1|3", "c 3", "c 2", "c 1"), `
the project requires a
the project requires b
the project requires c 1|2
a requires c 2|3
b requires c 1|3
no version of c matches all of 1|2, 2|3 and 1|3
so a, b and c 1|2 cannot be installed together`},
		{"cycle", parse("a ^1", "a 2.0", "a 1.0: b", "b 1.0: a ^2"), `
the project requires a ^1
a 1.0 requires b
b 1.0 requires a ^2
no version of a matches both ^1 and ^2
so a ^1 cannot be installed`},
		{"many versions", parse("a, c ^2", pinned...), `
the project requires a
the project requires c ^2
a 1.49 requires c 1.49
a 1.48 requires c 1.48
a 1.47 requires c 1.47
47 more versions of a require c in other ranges, such as 1.46
no version of c matches both ^2 and one of 1.49, 1.48, 1.47 or 47 others
so a and c ^2 cannot be installed together`},
		{"long chain", parse("p0", chain...), `
the project requires p0
p0 requires p1
p1 requires p2
p2 requires p3
p3 requires p4
p4 requires p5
p5 requires p6
p6 requires p7
(85 more lines like these)
p92 requires p93
p93 requires p94
p94 requires p95
p95 requires p96
p96 requires p97
p97 requires p98
p98 requires p99
p99 requires p100, which does not exist
so p0 cannot be installed`},
	} {
		t.Run(test.name, func(t *testing.T) {
			_, err := Solve(t.Context(), test.graph, test.graph.root)
			require.ErrorAs(t, err, new(*NoSolutionError))
			assert.Equal(t, test.want, "\n"+err.Error())
		})
	}
}
