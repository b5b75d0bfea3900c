package e2e

import (
	"fmt"
	"strings"
	"testing"
)

// brief makes tables and trees short enough to compare at a glance.
var brief = strings.NewReplacer(".0000000000", "", "000000000", "", "00000000", "", "\t", "|", "\n", "/")

func neighbourFiles() map[string]string {
	return map[string]string{
		"d.csv":         ",a,b,c,d,e\na,0,3,1,3,NA\nb,3,0,2,5,NA\nc,1,2,0,4,NA\nd,3,5,4,0,NA\ne,NA,NA,NA,NA,0\n",
		"s.csv":         ",a,b,c\na,9,1,3\nb,1,9,2\nc,3,2,9\n",
		"ordered.csv":   ",a,b,c\na,0,1,2\nb,5,0,4\nc,3,6,0\n",
		"rectangle.csv": ",x,y,a\na,4,1,0\nb,NA,3,6\nc,2,5,7\nd,3,3,8\n",
		"one":           "c\nc\n",
	}
}

func TestOneLabelListsItsPairsWithAll(t *testing.T) {
	t.Parallel()
	d := newResultDir(t, neighbourFiles())
	for args, want := range map[string]string{
		"d.csv --nearest 2 --label c":                     "c|a|1/c|b|2/",
		"d.csv --nearest 9 --label a":                     "a|c|1/a|b|3/a|d|3/",
		"d.csv --nearest 1 --subset one --label c":        "c|a|1/",
		"d.csv --max-distance 4 --label d":                "d|a|3/d|c|4/",
		"d.csv --nearest 3 --max-distance 2 --label b":    "b|c|2/",
		"d.csv --format pairs --label c":                  "c|a|1/c|b|2/c|d|4/c|e|NA/",
		"d.csv --label c":                                 "|c/c|0/",
		"d.csv --nearest 2 --label d --label b":           "d|b|5/b|d|5/",
		"s.csv --values similarity --nearest 1 --label b": "b|c|2/",
		"s.csv --min-similarity 3 --label c":              "c|a|3/",
		"ordered.csv --nearest 2 --label b":               "b|c|4/b|a|5/",

		"rectangle.csv --nearest 1 --label c":                     "c|x|2/",
		"rectangle.csv --nearest 2 --label a":                     "a|a|0/a|y|1/",
		"rectangle.csv --nearest 2 --label x":                     "c|x|2/d|x|3/",
		"rectangle.csv --nearest 9 --label x":                     "c|x|2/d|x|3/a|x|4/",
		"rectangle.csv --nearest 2 --label x --values similarity": "a|x|4/d|x|3/",
		"rectangle.csv --max-distance 3 --label y":                "a|y|1/b|y|3/d|y|3/",
	} {
		if r := d.shell("allpairs export " + args); r.Status != 0 || brief.Replace(r.Stdout) != want || strings.Contains(r.Stderr, "empty") {
			t.Errorf("%s: status %d, %s\n got %s\nwant %s", args, r.Status, r.Stderr, brief.Replace(r.Stdout), want)
		}
	}
	if r := d.shell("allpairs export s.csv --nearest 1 --label b"); r.Status != 2 || !strings.Contains(r.Stderr, "against itself") {
		t.Errorf("similarities taken for distances: status %d, %s", r.Status, r.Stdout)
	}
}

func TestOneLabelsNeighboursAreItsLinesOfTheWholeList(t *testing.T) {
	t.Parallel()
	d := newResultDir(t, neighbourFiles())
	for _, name := range []string{"m.npy", "m.phy", "m.tsv", "pairs.tsv"} {
		d.output(fmt.Sprintf(`allpairs export d.csv -o %[1]s
			for label in a b c d; do allpairs export %[1]s --nearest 2 --label $label; done | cmp - <(allpairs export d.csv --nearest 2)`, name))
	}
}

func TestAnEmptyListSaysWhy(t *testing.T) {
	t.Parallel()
	d := newResultDir(t, neighbourFiles())
	for line, want := range map[string]string{
		"allpairs export d.csv --max-distance 0.5":                     `closest pair, "a" and "c", has 1`,
		"allpairs export d.csv --max-distance 1 --label d -o f; cat f": `closest pair, "d" and "a", has 3`,
		"allpairs export s.csv --min-similarity 5":                     `closest pair, "a" and "c", has 3`,
		"allpairs export rectangle.csv --max-distance 1 --label x":     `closest pair, "c" and "x", has 2`,
		"allpairs export d.csv --nearest 3 --label e":                  "none of these pairs has a value",
		"allpairs export d.csv --nearest 3 --label e --label a":        "none of these pairs has a value",
		"printf ',a\\na,0\\n' | allpairs export - --format pairs":      `"a" is the only label`,
	} {
		if r := d.shell(line); r.Status != 0 || r.Stdout != "" || !strings.Contains(r.Stderr, want) {
			t.Errorf("%s: status %d, %q, %s", line, r.Status, r.Stdout, r.Stderr)
		}
	}
}
