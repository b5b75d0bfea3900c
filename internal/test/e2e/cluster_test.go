package e2e

import (
	"slices"
	"strings"
	"testing"

	"allpairs/internal/result/record"
	"allpairs/internal/test/testbed"
)

// clusterFiles has files at 0, 1, 2, 3 and 10 on a line, as a matrix and as vectors.
func clusterFiles() map[string]string {
	return map[string]string{
		"d.csv":    ",a,b,c,d,e\na,0,1,2,3,10\nb,1,0,1,2,9\nc,2,1,0,1,8\nd,3,2,1,0,7\ne,10,9,8,7,0\n",
		"in/a.txt": "0\n1\n", "in/b.txt": "1\n1\n", "in/c.txt": "2\n1\n", "in/d.txt": "3\n1\n", "in/e.txt": "10\n1\n",

		"quality.csv":   "genome,N50,contigs,notes,empty\r\na,5,,x,\r\nb,,7,,\r\nc,1,8,,\r\nd,9,9,,\r\n",
		"ani.tsv":       "a\tb\t95.1\nb\ta\t94.9\na\tc\t80.5\n",
		"gap.csv":       ",a,b,c\na,0,1,NA\nb,1,0,2\nc,NA,2,0\n",
		"rectangle.csv": ",x,y\na,2,1\nb,4,3\n",
		"formula.csv":   ",=a,b\n=a,0,1\nb,1,0\n",
	}
}

// representativesOf returns the third column of a table of clusters.
func representativesOf(table string) string {
	var column []string
	for _, line := range slices.Collect(strings.Lines(table))[1:] {
		column = append(column, strings.Fields(line)[2])
	}
	return strings.Join(column, " ")
}

func wantRepresentatives(d resultDir, cases map[string]string) {
	d.t.Helper()
	for args, want := range cases {
		if got := representativesOf(d.output("allpairs cluster " + args)); got != want {
			d.t.Errorf("%s: got %q, want %q", args, got, want)
		}
	}
}

func wantClusterRefusals(d resultDir, cases map[string]string) {
	d.t.Helper()
	for args, want := range cases {
		if r := d.shell("allpairs cluster " + args); r.Status != 2 || r.Stdout != "" || !strings.Contains(r.Stderr, want) {
			d.t.Errorf("%s: want status 2 and %q, got %+v", args, want, r)
		}
	}
}

func TestClusterMatrix(t *testing.T) {
	d := newResultDir(t, clusterFiles())
	const want = "label\tcluster\trepresentative\na\t1\ta\nb\t1\ta\nc\t2\tc\nd\t2\tc\ne\t3\te\n"
	if got := d.output("allpairs cluster d.csv --max-distance 1 -o table; cat table"); got != want {
		t.Errorf("got %q", got)
	}
	wantRepresentatives(d, map[string]string{
		"d.csv --max-distance 2":                                                "b b b b e",
		"d.csv --max-distance 2 --linkage complete":                             "a a c c e",
		"<(gzip < d.csv) --max-distance 1 --linkage Single":                     "b b b b e",
		"d.csv --max-distance 2 --linkage greedy --memory 1K":                   "a a a d e",
		"d.csv --max-distance 1 --linkage greedy --label d --label c --label a": "d d a",

		"d.csv --max-distance 2 --metadata quality.csv --best-by n50":                  "d d d d e",
		"d.csv --max-distance 2 --metadata quality.csv --best-by contigs --lowest":     "b b b b e",
		"d.csv --max-distance 2 --metadata quality.csv --best-by N50 --linkage greedy": "a a d d e",

		"ani.tsv --from-similarity 100 --average --max-distance 5": "a a c",
		"gap.csv --max-distance 9":                                 "a a c",
		"gap.csv --max-distance 9 --fill 3":                        "b b b",
		"formula.csv --max-distance 1":                             "'=a '=a",
	})
	if r := d.shell("allpairs cluster gap.csv --max-distance 9"); !strings.Contains(r.Stderr, "1 of the pairs have no value") {
		t.Errorf("no note of the gap: %+v", r)
	}
	wantClusterRefusals(d, map[string]string{
		"d.csv":                                          "give --max-distance D",
		"d.csv --max-distance -1":                        "0 or more",
		"d.csv --max-distance 1 --linkage ward":          "average, single, complete or greedy",
		"d.csv --max-distance 1 --memory 1K":             "single and greedy hold only one row",
		"d.csv --max-distance 1 --best-by N50":           "--metadata TABLE",
		"d.csv --max-distance 1 --lowest":                "goes with --best-by",
		"d.csv --max-distance 1 -o d.csv":                "is an input too",
		"rectangle.csv --max-distance 1":                 "clustering needs each file against every other",
		"ani.tsv --max-distance 5":                       "--from-similarity 100",
		"ani.tsv --max-distance 5 --from-similarity 100": "--average takes the mean",

		"d.csv --max-distance 1 --metadata quality.csv --best-by notes":              `"x" in column "notes" is not a number`,
		"d.csv --max-distance 1 --metadata quality.csv --best-by empty":              "is blank for all",
		"d.csv --max-distance 1 --metadata quality.csv --best-by N50 -o quality.csv": "is an input too",
		"d.csv --max-distance 1 --representatives list":                              `its label "a" is not a file`,
		"d.csv --max-distance 1 --representatives list -o ./list":                    "two outputs",
	})
}

func TestClusterSparse(t *testing.T) {
	d := newResultDir(t, clusterFiles())
	d.output(`run() { allpairs run in/*.txt --no-report "$@"; }
		for job in "within --max-distance 2" "nearest --nearest 2" "against --nearest 1 --against in/e.txt"; do
			run --kernel vectors --metric euclidean -o $job
		done
		run --kernel vectors --similarity --min-similarity 0.9 -o similar`)
	wantRepresentatives(d, map[string]string{
		"within --max-distance 1 --linkage single":                               "b b b b e",
		"within/pairs.tsv --max-distance 2 --linkage greedy":                     "a a a d e",
		"within --max-distance 2 --linkage greedy --label d --label a --label c": "d a d",
		"nearest --max-distance 1 --linkage single":                              "b b b b e",
		"similar --from-similarity 1 --max-distance 0.03 --linkage single":       "a b d d d",
	})
	wantClusterRefusals(d, map[string]string{
		"within --max-distance 1":                                         "or use --linkage single or greedy",
		"within --max-distance 2.5 --linkage single":                      "give --max-distance 2 or less, or run the job again with --max-distance 2.5",
		"nearest --max-distance 3 --linkage greedy":                       "with --max-distance 3 and without --nearest",
		"against --max-distance 1 --linkage single":                       "this job had --against",
		"similar --max-distance 0.1 --linkage single":                     "--from-similarity MAX",
		"similar --from-similarity 1 --max-distance 0.2 --linkage single": "again with --min-similarity 0.8",
		"similar --from-similarity 0.5 --max-distance 0 --linkage single": "over the 0.5 of --from-similarity",
	})
}

func TestClusterEveryFormatAlike(t *testing.T) {
	d := newResultDir(t, nil)
	d.output("allpairs run " + testbed.Proteomes(t, 12, 2000) + " -k 4 --format npy,tsv,phylip --no-report -o out")
	for _, cell := range strings.Split(strings.Split(readText(t, d.dir, "out", "matrix.tsv"), "\n")[1], "\t")[2:6] {
		for _, linkage := range []string{"average", "greedy"} {
			d.output(`for file in npy tsv phylip; do allpairs cluster out/matrix.$file -o $file --linkage ` + linkage + ` --max-distance ` + cell + `; done
				cmp npy tsv; cmp npy phylip`)
		}
	}
}

func TestClusterRepresentativesCanBeRun(t *testing.T) {
	for name, names := range map[string][]string{
		"plain list":      {`"quoted"`, "#1, a;b", "=sum(1)", " spaces ", "é's", "path", "sub/path"},
		"a tab in a path": {"a\tb", `"quoted"`, "#1, a;b", " spaces "},
	} {
		t.Run(name, func(t *testing.T) {
			files, proteomes := map[string]string{}, filesIn(t, testbed.Proteomes(t, len(names), 500))
			for i, name := range names {
				files["in/"+name+".faa"] = readText(t, proteomes[i])
			}
			files["in/zz copy.faa"] = readText(t, proteomes[0])
			d := newResultDir(t, files)
			d.output(`allpairs run in -k 3 --no-report -o out; ln -s out/matrix.tsv link
				mkdir lists; (cd lists; allpairs cluster ../link --max-distance 0 --representatives kept)
				cd in; allpairs run --list ../lists/kept -k 3 --no-report -o ../again`)
			want := slices.DeleteFunc(readRecord(t, d.dir, "out").Inputs, func(in record.Input) bool { return in.Label == "zz copy" })
			if kept := readRecord(t, d.dir, "again").Inputs; !slices.Equal(kept, want) {
				t.Errorf("got %v, want %v", kept, want)
			}
		})
	}
}

func TestClusterRepresentativesWithoutPaths(t *testing.T) {
	d := newResultDir(t, map[string]string{
		"mash.phy": "2\nin/s1.faa\nin/s2.faa\t0.5\n",

		"urls/matrix.tsv": "\ta\tb\tc\na\t0\t1\t1\nb\t1\t0\t1\nc\t1\t1\t0\n",
		"urls/run.json": `{"values": "distance", "outputs": ["matrix.tsv"], "inputs": [{"label": "a", "path": "https://example.org/a.faa"},
			{"label": "b", "path": "https://example.org/get"}, {"label": "c", "path": "https://example.org/get"}]}`,
	})
	d.output(`cp -r ` + testbed.Proteomes(t, 2, 500) + ` in; run() { allpairs run -k 3 --no-report "$@"; }
		run in -o out
		printf '>a\nMKVLAAGIVGLMKVA\n>b\nMKVLAAGIVALMKVC\n' > records.faa; run records.faa --per-record --metric jaccard -o records
		cp in/s1.faa $'two\nlines.faa'; run in two*.faa -o lines
		cp in/s1.faa $'caf\xe9.faa'; run in caf*.faa -o latin`)
	if got := d.output("allpairs cluster mash.phy --max-distance 1 -o table --representatives -"); got != d.dir+"/in/s1.faa\tin/s1.faa\n" {
		t.Errorf("labels that are paths: got %q", got)
	}
	if r := d.shell("allpairs cluster urls --label a --max-distance 0 -o table --representatives -"); r.Stdout != "https://example.org/a.faa\ta\n" || !strings.Contains(r.Stderr, "query string") {
		t.Errorf("a URL: %+v", r)
	}
	wantClusterRefusals(d, map[string]string{
		"urls --max-distance 0 --representatives list":                      "could not tell them apart",
		"records --max-distance 0 --representatives list":                   "--per-record",
		"lines --max-distance 0 --representatives list --label two%0Alines": "has a line break",
		"latin --max-distance 0 --representatives list --label caf%E9":      "is not UTF-8",
		"out --max-distance 0 --representatives in/s2.faa":                  "choose another name",
		"out --max-distance 0 --representatives no/such/folder":             "no such file",
	})
	if r := d.shell("mv in moved; allpairs cluster out --max-distance 0 --representatives list"); r.Status != 0 || !strings.Contains(r.Stderr, "2 of the 2 representatives are not where") {
		t.Errorf("moved files: %+v", r)
	}
}
