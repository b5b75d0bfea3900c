package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"allpairs/cvtree/tree"
	"allpairs/internal/test/testbed"
)

// A resultDir is a folder in which to run tree and export.
type resultDir struct {
	t   *testing.T
	dir string
}

func newResultDir(t *testing.T, files map[string]string) resultDir {
	d := resultDir{t, t.TempDir()}
	for name, text := range files {
		path := filepath.Join(d.dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return d
}

// shell runs a line of bash, in which allpairs is the built program.
func (d resultDir) shell(line string) testbed.Result {
	cmd := testbed.Command(d.t, "bash", "-e", "-o", "pipefail", "-c", line)
	cmd.Dir, cmd.Env = d.dir, append(os.Environ(), "PATH="+filepath.Dir(testbed.Binary(d.t))+":"+os.Getenv("PATH"))
	return testbed.Run(d.t, cmd)
}

func (d resultDir) output(line string) string {
	d.t.Helper()
	r := d.shell(line)
	if r.Status != 0 {
		d.t.Fatalf("%s: status %d\n%s%s", line, r.Status, r.Stdout, r.Stderr)
	}
	return r.Stdout
}

// wantSplits checks that two trees are the same but for their roots and lengths.
func (d resultDir) wantSplits(got, want string) {
	d.t.Helper()
	support := tree.NewSupport(d.parse(got))
	support.Add(d.parse(want))
	if slices.ContainsFunc(support.Tree().Nodes, func(n tree.Node) bool { return n.Label == "0" }) {
		d.t.Errorf("got %swant %s", got, want)
	}
}

func (d resultDir) parse(newick string) *tree.Tree {
	d.t.Helper()
	t, err := tree.Parse(newick)
	if err != nil {
		d.t.Fatal(err)
	}
	return t
}

func resultFiles() map[string]string {
	const distances = ",a,b c,=d\na,0,3,4\nb c,3,0,5\n=d,4,5,0\n"
	const similarities = "\ta\tb\tc\na\t1\t0.25\t0.75\nb\t0.25\t1\t0.5\nc\t0.75\t0.5\t1\n"
	return map[string]string{
		"d.csv":            distances,
		"s.tsv":            similarities,
		"ordered.csv":      ",a,b\na,NA,1\nb,2,NA\n",
		"rectangle.csv":    ",x,y\na,2,1\nb,NA,3\n",
		"gap.csv":          ",a,b\na,0,NA\nb,NA,0\n",
		"negative.phy":     "2\na\nb -0.5\n",
		"tiny.phy":         "2\na\nb 1e-30\n",
		"supported.nwk":    "((a:1,b:1)90:1,(c:1,d:1)70:1,e:1);",
		"bare.nwk":         "((a,b),c,d);",
		"notes/labels.txt": "the user's own",
		"list":             "=d\r\na\r\n",
		"plain/matrix.tsv": distances,

		"similar/matrix.tsv":  similarities,
		"similar/pairs.tsv":   "a\tb\t0.25\na\tc\t0.75\nb\tc\t0.5\n",
		"similar/matrix.npy":  "left by an earlier job",
		"similar/run.json":    `{"values": "similarity", "outputs": ["matrix.tsv", "pairs.tsv"], "inputs": [{}, {}, {}]}`,
		"unsaid/matrix.tsv":   distances,
		"unsaid/run.json":     `{"values": "value", "outputs": ["matrix.tsv"]}`,
		"names/matrix.phylip": "2\nb_c 0 1\nd_e 1 0\n",
		"names/run.json":      `{"values": "distance", "outputs": ["matrix.phylip"], "inputs": [{"label": "b c"}, {"label": "d_e"}]}`,

		"failed/run.json":          `{"pairs_failed": 2}`,
		"unfinished/matrix.tsv":    distances,
		"unfinished/settings.json": "{}",
		"several/k5/run.json":      "{}",
		"several/k6/run.json":      "{}",
	}
}

func TestTreeAndExportResults(t *testing.T) {
	d := newResultDir(t, resultFiles())
	for line, want := range map[string]string{
		"allpairs tree d.csv":                              "(a:1,'b c':2,'=d':3);/",
		"allpairs tree plain --midpoint -o t; cat t":       "('=d':2.5,(a:1,'b c':2):0.5);/",
		"gzip < d.csv | allpairs tree - --outgroup 'b c'":  "('b c':1,(a:1,'=d':3):1);/",
		"allpairs tree d.csv --method UPGMA --subset list": "('=d':2,a:2);/",
		"allpairs tree unsaid --values distance":           "(a:1,'b c':2,'=d':3);/",
		"allpairs tree ordered.csv --average":              "(a:0.75,b:0.75);/",
		"allpairs tree names":                              "('b c':0.5,d_e:0.5);/",
		"allpairs tree supported.nwk --outgroup a":         "(a:0.5,(b:1,((c:1,d:1)70:1,e:1)90:1):0.5);/",

		"allpairs export d.csv --subset list":                                                  "|'=d|a/'=d|0|4/a|4|0/",
		"allpairs export d.csv --label a --label 'b c' -o x.phy; cat x.phy":                    "2/a          0 3/b_c        3 0/",
		"allpairs export d.csv -o x.npy; allpairs export x.npy --format pairs":                 "a|b c|3/a|'=d|4/b c|'=d|5/",
		"mkdir new; allpairs export d.csv --format npy -o new; ls -A new":                      "labels.txt/matrix.npy/",
		"echo 1 > log; allpairs export tiny.phy --format pairs -o /dev/stdout >> log; cat log": "1/a|b|1e-30/",
		"allpairs export d.csv --max-distance 4":                                               "a|b c|3/a|'=d|4/",
		"allpairs export d.csv --nearest 1":                                                    "a|b c|3/b c|a|3/'=d|a|4/",
		"allpairs export d.csv --nearest 2 --max-distance 3":                                   "a|b c|3/b c|a|3/",
		"allpairs export rectangle.csv --nearest 5":                                            "a|y|1/a|x|2/b|y|3/",
		"allpairs export similar --nearest 1":                                                  "a|c|0.75/b|c|0.5/c|a|0.75/",
		"allpairs export s.tsv --min-similarity 0.5":                                           "a|c|0.75/b|c|0.5/",
		"allpairs export tiny.phy --values similarity":                                         "|a|b/a|NA|1e-30/b|1e-30|NA/",
		"echo a,b,97 | allpairs export - --values similarity":                                  "|a|b/a|NA|97/b|97|NA/",
		"echo '#a,b,2' | allpairs export -":                                                    "|#a|b/#a|0|2/b|2|0/",
		"echo a,b,97 | allpairs export -":                                                      "|a|b/a|0|97/b|97|0/",
		"allpairs export d.csv -o y.npy; allpairs export s.tsv -o y.npy; cat y.labels.txt":     "a/b/c/",
		"allpairs export similar/pairs.tsv --label a --label b":                                "|a|b/a|NA|0.25/b|0.25|NA/",
	} {
		if got := brief.Replace(d.output(line)); got != want {
			t.Errorf("%s\n got %s\nwant %s", line, got, want)
		}
	}
}

func TestTreeAndExportRefusals(t *testing.T) {
	d := newResultDir(t, resultFiles())
	before := d.output("ls -AR")
	for args, want := range map[string]string{
		"tree":                                  "name one matrix",
		"tree missing":                          "missing: no such file",
		"tree .":                                "sub-folders",
		"tree several":                          "several/k5, several/k6",
		"tree unfinished":                       "has not finished",
		"export failed":                         "failed: 2 pairs failed",
		"tree similar":                          "holds similarities",
		"tree similar/pairs.tsv":                "holds similarities",
		"tree unsaid":                           "say which with --values",
		"tree s.tsv":                            `has 1 for "a" against itself`,
		"tree negative.phy":                     `has -0.5 for "a" and "b"`,
		"tree ordered.csv":                      `"a" to "b" is 1, and back is 2`,
		"tree rectangle.csv":                    `"a" has a row and no column`,
		"tree gap.csv":                          `"a" and "b" have none`,
		"tree d.csv --label a":                  "at least 2",
		"tree d.csv --memory 1K":                "3 taxa needs 1.5 KiB",
		"tree d.csv --outgroup z -o t":          `no taxon "z"`,
		"tree d.csv --method ml":                "nj or upgma",
		"tree d.csv --midpoint --outgroup a":    "not both",
		"tree supported.nwk --label a":          "can only be rooted",
		"export d.csv --label z":                `no label "z"`,
		"export d.csv --nearest 0":              "--nearest must be from 1",
		"export d.csv --nearest 1 -o x.npy":     "use --format pairs",
		"export d.csv -o x.csv":                 "does not write .csv",
		"export d.csv -o no/x.tsv":              "writing no/x.tsv",
		"export s.tsv --label a -o s.tsv":       "is an input too",
		"export d.csv --subset list -o list":    "is an input too",
		"export similar --nearest 1 -o similar": "a job's own result",
		"tree d.csv -o similar/matrix.tsv":      "a job's own result",
		"export d.csv --format npy -o notes":    "would replace notes/labels.txt",
		"export d.csv -o ''":                    "-o is empty",
		"tree bare.nwk --midpoint":              "no branch lengths",
		"export s.tsv --nearest 1 -o x":         "against itself",
		"export similar --max-distance 1":       "holds similarities",
		"export rectangle.csv -o x.phylip":      "PHYLIP cannot hold",
	} {
		if r := d.shell("allpairs " + args); r.Status != 2 || r.Stdout != "" || !strings.Contains(r.Stderr, want) {
			t.Errorf("%s: status %d, %q, %s", args, r.Status, r.Stdout, r.Stderr)
		}
	}
	if after := d.output("ls -AR"); after != before {
		t.Errorf("refusals left files:\n%s", after)
	}
	for _, command := range []string{"tree", "export"} {
		if r := d.shell("allpairs " + command + " d.csv > /dev/full"); r.Status != 1 || !strings.Contains(r.Stderr, "no space left") {
			t.Errorf("%s to a full disk: status %d, %s", command, r.Status, r.Stderr)
		}
	}
}

func TestTreeAndExportOfAJob(t *testing.T) {
	testbed.Need(t, "quicktree")
	testbed.Need(t, "mash")
	d, set := newResultDir(t, nil), testbed.Proteomes(t, 16, 30_000)
	d.output("ln -s '" + set + "' set; allpairs run set -o out -k 5 --format tsv,phylip,npy,pairs --bootstrap 4 --no-report")
	truth := d.output("cat '" + set + ".nwk'")
	for _, line := range []string{
		"allpairs tree - < out/matrix.tsv",
		"allpairs tree out --midpoint",
		"quicktree -in m out/matrix.phylip",
		"cd set; mash triangle -a -k 9 -s 10000 *.faa | allpairs tree - | sed 's/.faa//g'",
	} {
		d.wantSplits(d.output(line), truth)
	}

	if r := d.shell("allpairs tree out --method upgma -o out/tree.nwk"); r.Status != 2 || !strings.Contains(r.Stderr, "has support values") {
		t.Errorf("over the supported tree: status %d, %s", r.Status, r.Stderr)
	}
	rooted := d.parse(d.output("allpairs tree out --outgroup s01 -o out/tree.nwk; cat out/tree.nwk"))
	if labelled := slices.DeleteFunc(rooted.Nodes, func(n tree.Node) bool { return n.Label == "" }); len(labelled) != 16+13 {
		t.Errorf("%d nodes have labels, of 16 leaves and 13 inner branches", len(labelled))
	}
	d.output(`for from in out out/matrix.tsv out/matrix.phylip out/pairs.tsv; do
		allpairs export $from | cmp - out/matrix.tsv
		allpairs export $from --format phylip | cmp - out/matrix.phylip
		allpairs export $from --format pairs | cmp - out/pairs.tsv
	done
	allpairs export out --format npy | cmp - out/matrix.npy`)
}
