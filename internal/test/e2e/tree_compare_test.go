package e2e

import (
	"strings"
	"testing"
)

func TestTreeCompare(t *testing.T) {
	t.Parallel()
	const reference = "((a,c)90,b,(d,(e,'x y')));\n"
	d := newResultDir(t, map[string]string{
		"ref.nwk":   reference,
		"one.nwk":   "((a,b),c,(d,(e,f)));\n",
		"two.nwk":   "((a,c),b,(d,e));\n((a,d),b,(c,e));\n",
		"three.nwk": "((a,c),b,(d,e));\n(a,b,c);\n",
		"m.csv":     ",a,b,c,d\na,0,1,4,4\nb,1,0,4,4\nc,4,4,0,1\nd,4,4,1,0\n",
	})
	for _, c := range []struct {
		line           string
		status         int
		stdout, stderr string
	}{
		{"one.nwk --compare ref.nwk", 0, "0.500000\n", `1 of the tree's leaves, which the reference lacks: "f"`},
		{"two.nwk --compare - < ref.nwk", 0, "0.000000\n1.000000\n", `1 of the reference's leaves, which the tree lacks: "x y"`},
		{"m.csv --compare ref.nwk -o m.nwk && allpairs tree m.csv | cmp - m.nwk", 0, "1.000000\n", "4 shared leaves: 2 of 2 splits"},
		{"three.nwk --compare ref.nwk", 2, "", "tree 2 of 2: a comparison needs 4 shared leaves"},
		{"one.nwk --compare two.nwk", 2, "", "two.nwk has 2 trees"},
		{"one.nwk --compare absent.nwk", 2, "", "--compare: absent.nwk"},
		{"one.nwk --compare ref.nwk -o -", 2, "", "give -o FILE"},
		{"one.nwk --compare ref.nwk -o ref.nwk", 2, "", "ref.nwk"},
	} {
		got := d.shell("allpairs tree " + c.line)
		if got.Status != c.status || got.Stdout != c.stdout || !strings.Contains(got.Stderr, c.stderr) {
			t.Errorf("%s: got %+v", c.line, got)
		}
	}
	if got := d.output("cat ref.nwk"); strings.TrimSpace(got) != strings.TrimSpace(reference) {
		t.Errorf("the reference became %s", got)
	}
}
