package e2e

import (
	"math"
	"strconv"
	"strings"
	"testing"

	"allpairs/internal/test/testbed"
)

// Unless they are said to be similarities, these files have the distances pq 0.3, pr 0.6,
// ps 0.8, qr 0.7, qs 0.9 and rs 0.6, or 100 times those, which fit this tree.
const foreignTree = "((p:0.1,q:0.2):0.3,r:0.2,s:0.4);"

func foreignMatrices() map[string]string {
	return map[string]string{
		"header.csv":   "p,q,r,s\n0,0.3,0.6,0.8\n0.3,0,0.7,0.9\n0.6,0.7,0,0.6\n0.8,0.9,0.6,0\n",
		"ties.csv":     "p,q,r\n0,5,5\n5,0,2\n5,2,0\n",
		"na.csv":       ",p,q,r,s\np,0,NA,NA,NA\nq,0.3,0,NA,NA\nr,0.6,0.7,0,NA\ns,0.8,0.9,0.6,0\n",
		"zeros.csv":    ",p,q,r,s\np,0,0.3,0.6,0.8\nq,0,0,0.7,0.9\nr,0,0,0,0.6\ns,0,0,0,0\n",
		"renamed.csv":  ",V1,V2,V3,V4\np,0,0.3,0.6,0.8\nq,0.3,0,0.7,0.9\nr,0.6,0.7,0,0.6\ns,0.8,0.9,0.6,0\n",
		"gap.csv":      ",p,q,r,s\np,0,0.3,0.6,0.8\nq,0.3,0,0.7,NA\nr,0.6,0.7,0,0.6\ns,0.8,NA,0.6,0\n",
		"one-way.csv":  ",p,q,r\np,0,1,NA\nq,3,0,NA\nr,4,NA,0\n",
		"indexed.csv":  "id,x,y\n0,1,1\n1,0,1\n2,1,0\n",
		"two.phy":      "4\np\nq 0.3\nr 0.6 0.7\ns 0.8 0.9 0.6\n4\np\nq 1\nr 1 1\ns 1 1 1\n",
		"drep.csv":     "genome1,genome2,dist,similarity\np,q,0.3,0.7\np,r,0.6,0.4\np,s,0.8,0.2\nq,r,0.7,0.3\nq,s,0.9,0.1\nr,s,0.6,0.4\n",
		"numbers.tsv":  "1\t2\t30\n1\t3\t60\n1\t4\t80\n2\t3\t70\n2\t4\t90\n3\t4\t60\n",
		"snps.phy":     "3\np\nq 70\nr 80 90\n",
		"identity.csv": ",p,q,r,s\np,1,0.7,0.4,0.2\nq,0.7,1,0.3,0.1\nr,0.4,0.3,1,0.4\ns,0.2,0.1,0.4,1\n",
		"jaccard.csv":  "query,md5,match,jaccard\np,f,q,0.7\np,f,r,0.4\np,f,s,0.2\nq,e,r,0.3\nq,e,s,0.1\nr,d,s,0.4\n",
		"ani.phy":      "4\np\nq 99.7\nr 99.4 99.3\ns 99.2 99.1 99.4\n",
		"ani.tsv":      "Ref\tQuery\tANI\tName\np\tq\t99.7\tx\np\tr\t99.4\tx\np\ts\t99.2\tx\nq\tr\t99.3\tx\nr\ts\t99.4\tx\n",
		"ani-refs.csv": ",x,y\np,99.5,0\nq,80,97.5\n",

		"similar/matrix.tsv":   "\tp\tq\tr\np\tNA\t0.7\tNA\nq\t0.7\tNA\t0.3\nr\tNA\t0.3\tNA\n",
		"similar/run.json":     `{"values": "similarity", "outputs": ["matrix.tsv"]}`,
		"ordered/matrix.tsv":   "\tp\tq\tr\np\t0\t0\t0\nq\t1\t0\t0\nr\t2\t3\t0\n",
		"ordered/run.json":     `{"values": "distance", "outputs": ["matrix.tsv"]}`,
		"spaces/matrix.phylip": "2\na__b 0 1\n_c 1 0\n",
		"spaces/run.json":      `{"values": "distance", "outputs": ["matrix.phylip"], "inputs": [{"label": "a  b"}, {"label": " c"}]}`,
	}
}

func TestMatricesOfOtherPrograms(t *testing.T) {
	d := newResultDir(t, foreignMatrices())
	short := strings.NewReplacer(".0000000000", "", "000000000", "", "\t", "|", "\n", "/")
	for args, want := range map[string]struct{ output, note string }{
		"tree header.csv":                       {foreignTree, ""},
		"tree na.csv":                           {foreignTree, "above the diagonal is NA"},
		"tree zeros.csv --average":              {foreignTree, "below the diagonal is 0"},
		"tree renamed.csv":                      {foreignTree, `column "V1" and row "p"`},
		"tree gap.csv --fill 0.9":               {foreignTree, ""},
		"tree two.phy":                          {foreignTree, "only the first"},
		"tree drep.csv":                         {foreignTree, `under "dist"`},
		"tree identity.csv --from-similarity 1": {foreignTree, ""},
		"tree ani.phy --from-similarity 100":    {foreignTree, ""},

		"tree ani.tsv --from-similarity 100 --fill 0.9":                      {foreignTree, "lacks 1 pairs"},
		"tree jaccard.csv --columns query,match,jaccard --from-similarity 1": {foreignTree, ""},
		"export jaccard.csv --columns 1,3,4 --max-distance 0.1":              {"q|s|0.1", `"jaccard" are taken for distances`},
		"tree numbers.tsv --layout pairs":                                    {"((1:10,2:20):30,3:20,4:40);", ""},
		"tree one-way.csv --average --fill 5":                                {"(p:0.5,q:1.5,r:3.5);", ""},
		"export indexed.csv":                                                 {"|id|x|y/id|0|1|1/x|1|0|1/y|2|1|0", `under "id" are read as values`},
		"tree snps.phy":                                                      {"(p:30,q:40,r:50);", ""},
		"tree spaces":                                                        {"('a  b':0.5,' c':0.5);", ""},
		"export ties.csv":                                                    {"|p|q|r/p|0|5|5/q|5|0|2/r|5|2|0", ""},
		"export zeros.csv --nearest 1":                                       {"p|q|0.3/q|p|0.3/r|p|0.6/s|r|0.6", "triangle"},
		"export ordered":                                                     {"|p|q|r/p|0|0|0/q|1|0|0/r|2|3|0", ""},
		"export identity.csv --from-similarity 1 --max-distance 0.3":         {"p|q|0.3", ""},
		"export identity.csv --from-similarity 100 --label p":                {"|p/p|99", "has 1 against itself, and not the 100"},
		"export similar --from-similarity 1 --fill 2":                        {"|p|q|r/p|0|0.3|2/q|0.3|0|0.7/r|2|0.7|0", ""},
		"export similar --from-similarity 1 --label r --label p":             {"|r|p/r|0|NA/p|NA|0", ""},
		"export similar --fill 0":                                            {"|p|q|r/p|NA|0.7|0/q|0.7|NA|0.3/r|0|0.3|NA", ""},
		"export ani.phy --min-similarity 99.5":                               {"p|q|99.7", ""},
		"export ani.phy --values similarity --nearest 1 --label s":           {"s|r|99.4", ""},
		"export ani.phy --values distance --nearest 1 --label s":             {"s|q|99.1", ""},
		"export ani-refs.csv --from-similarity 100":                          {"|x|y/p|0.5|100/q|20|2.5", ""},
	} {
		r := d.shell("allpairs " + args)
		if got := short.Replace(r.Stdout); got != want.output+"/" || !strings.Contains(r.Stderr, want.note) || want.note == "" && r.Stderr != "" {
			t.Errorf("%s\n got %s\nwant %s\n%s", args, got, want.output, r.Stderr)
		}
	}
}

func TestALinkToAJobsMatrixIsReadAsWritten(t *testing.T) {
	d := newResultDir(t, foreignMatrices())
	d.output("ln -s ordered/matrix.tsv staged.tsv; cmp <(allpairs export staged.tsv) <(allpairs export ordered)")
}

func TestRefusedMatricesNameTheFlag(t *testing.T) {
	d := newResultDir(t, foreignMatrices())
	for args, want := range map[string]string{
		"tree ani.phy":                    "--from-similarity 100",
		"tree ani.tsv --fill 1":           "--from-similarity 100",
		"export ani.phy":                  "--from-similarity 100",
		"export ani.phy --nearest 1":      "--from-similarity 100",
		"export ani-refs.csv --nearest 1": "--from-similarity 100",
		"report ani.phy":                  "--from-similarity 100",
		"tree identity.csv":               "--from-similarity 1 ",
		"tree similar":                    "--from-similarity MAX",
		"tree gap.csv":                    `"q" and "s" have none; --fill VALUE`,
		"tree numbers.tsv":                "--layout pairs",
		"tree jaccard.csv":                "--columns A,B,VALUE",

		"tree zeros.csv --layout square":      "--average",
		"export ani.phy --from-similarity 1":  `99.7 for "p" and "q", which is over the 1`,
		"tree header.csv --from-similarity 1": "seems to hold distances already",
		"tree ordered --from-similarity 5":    "holds distances already",
		"tree gap.csv --fill NaN":             "--fill takes a number",
		"report gap.csv --from-similarity x":  "--from-similarity takes a number",
	} {
		if r := d.shell("allpairs " + args); r.Status != 2 || r.Stdout != "" || !strings.Contains(r.Stderr, want) {
			t.Errorf("%s: status %d, %q, %s", args, r.Status, r.Stdout, r.Stderr)
		}
	}
}

func TestReportOfConvertedValues(t *testing.T) {
	d := newResultDir(t, foreignMatrices())
	// Files of one name give one page, if they have the same values.
	d.output(`mkdir a b c d; cp header.csv a/m; cp ani.tsv b/m; cp jaccard.csv c/m; cp ani.phy d/m
		allpairs report a/m
		allpairs report b/m --from-similarity 100 --fill 0.9
		allpairs report c/m --columns 1,3,4 --from-similarity 1
		allpairs report d/m --from-similarity 100
		for other in b c d; do cmp a/m.report.html $other/m.report.html; done`)
}

// fastANI gives a percentage that differs a little each way, and nothing for unrelated genomes.
func TestAFastANIJobEndsInATree(t *testing.T) {
	testbed.Need(t, "fastANI")
	d, set := newResultDir(t, nil), testbed.Genomes(t, 4, 40_000)
	d.output(`cp -r '` + set + `' genomes
		sed '/>/!y/ACGT/CGTA/' genomes/s1.fna > genomes/unrelated.fna
		allpairs run genomes/ -o ani --exec 'fastANI -q {a} -r {b} -o /dev/stdout' --field 3 --ordered --diagonal 100`)
	for flags, want := range map[string]string{"": "--from-similarity", "--from-similarity 100 --average": "--fill", "--from-similarity 100 --fill 25": "--average"} {
		if r := d.shell("allpairs tree ani " + flags); r.Status != 2 || !strings.Contains(r.Stderr, want) {
			t.Errorf("%q: status %d, %s", flags, r.Status, r.Stderr)
		}
	}
	const tree = "allpairs tree ani --from-similarity 100 --fill 25 --average"
	if got := d.output(tree + " -o ani.nwk; cat ani.nwk"); !strings.Contains(got, "unrelated:") {
		t.Errorf("got %s", got)
	}
	d.wantSplits(d.output(tree+" --label s1 --label s2 --label s3 --label s4"), d.output("cat '"+set+".nwk'"))

	want := 100.0
	for _, ani := range strings.Fields(d.output("cd genomes; for pair in '1 2' '2 1'; do set -- $pair; fastANI -q s$1.fna -r s$2.fna -o /dev/stdout | cut -f3; done")) {
		v, _ := strconv.ParseFloat(ani, 64)
		want -= v / 2
	}
	got := 0.0
	for _, node := range d.parse(d.output(tree + " --label s1 --label s2")).Nodes {
		got += node.Length
	}
	if math.Abs(got-want) > 1e-9 {
		t.Errorf("s1 and s2 are %v apart, and not %v", got, want)
	}
	if page := d.output("allpairs report ani --from-similarity 100 --fill 25 -o ani.html >&2; cat ani.html"); !strings.Contains(page, `"values":"distance"`) || !strings.Contains(page, "fastANI") {
		t.Error("the report does not show the job's values as distances")
	}
}
