package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"allpairs/internal/test/testbed"
)

// metadataFiles has a tree in which b9 lies among the a's, and x1 has no genus.
func metadataFiles() map[string]string {
	return map[string]string{
		"t.nwk": "((((a1:1,b9:1)90:1,a2:1):1,((a3:1,x1:1):1,a4:1):1):1,(b1:1,b2:1):1,(o1:1,o2:1):1);\n",
		"t.csv": "id,name,genus\na1,same,A\na2,same,A\na3,,A\na4,n4,A\nb1,n5,=B\nb2,n6,=B\nb9,n7,=B\no1,n8,O\no2,n9,O\nx1,n10,NA\nzz,n11,A\n",
		"d.csv": ",a1,a2,b1,o1\na1,0,2,5,9\na2,2,0,5,9\nb1,5,5,0,8\no1,9,9,8,0\n",
	}
}

// wantRootedAt checks that one of the root's two children has exactly these leaves, given in order.
func (d resultDir) wantRootedAt(newick string, leaves ...string) {
	d.t.Helper()
	t := d.parse(newick)
	below := make([][]string, len(t.Nodes))
	for i, node := range t.Nodes {
		if len(node.Children) == 0 {
			below[i] = []string{node.Label}
		}
		for _, child := range node.Children {
			below[i] = append(below[i], below[child]...)
		}
		slices.Sort(below[i])
	}
	if tops := t.Nodes[t.Root()].Children; len(tops) != 2 || !slices.ContainsFunc(tops, func(top int) bool { return slices.Equal(below[top], leaves) }) {
		d.t.Errorf("not rooted at %q: %s", leaves, newick)
	}
}

func (d resultDir) wantRefusals(cases map[string]string) {
	d.t.Helper()
	for line, want := range cases {
		if r := d.shell("allpairs " + line); r.Status != 2 || r.Stdout != "" || !strings.Contains(r.Stderr, want) {
			d.t.Errorf("%s: want status 2 and %q, got %+v", line, want, r)
		}
	}
}

func TestMetadataNamesAndRootsATree(t *testing.T) {
	d := newResultDir(t, metadataFiles())
	r := d.shell("allpairs tree t.nwk --metadata t.csv --label-by name --outgroup-by genus=O")
	d.wantRootedAt(r.Stdout, "n8", "n9")
	d.wantSplits(r.Stdout, "(((('same (a1)',n7),'same (a2)'),((a3,n10),n4)),(n5,n6),(n8,n9));")
	if !strings.Contains(r.Stdout, ")90:") || !strings.Contains(r.Stderr, `no file matches 1 of its 11 rows: "zz"`) {
		t.Errorf("got %+v", r)
	}
	d.wantRefusals(map[string]string{
		"tree t.nwk --label-by name":                                   "give the table with --metadata",
		"tree t.nwk --metadata t.csv --label-by nom":                   `its columns are "id", "name", "genus"`,
		"tree t.nwk --metadata t.csv --outgroup-by genus":              "COLUMN=VALUE",
		"tree t.nwk --metadata t.csv --outgroup-by genus=o":            `did you mean "O"?`,
		"tree t.nwk --metadata t.csv --outgroup-by genus=O --midpoint": "not both",
		"tree t.nwk --metadata t.csv -o t.csv":                         "t.csv",
		"tree t.nwk --metadata gone.csv":                               "gone.csv",
	})
}

func TestMetadataTaxonomy(t *testing.T) {
	d := newResultDir(t, metadataFiles())
	// The pieces of A have 1, 1 and 2 leaves, those of B 1 and 2, and that of O 2.
	const agreement = "column\tagreement\tgroups\tmonophyletic\tconflicts\nname\t0.000000\t8\t7\t0\ngenus\t0.406645\t3\t1\t1\n"
	if got := d.output("allpairs taxonomy t.nwk --metadata t.csv --outgroup-by genus=O -o check"); got != agreement || readText(t, d.dir, "check/agreement.tsv") != got {
		t.Errorf("got %q", got)
	}
	if got := d.output("grep -v ^name check/groups.tsv"); got != "column\tgroup\tsize\tpieces\ngenus\tA\t4\t3\ngenus\t'=B\t3\t2\ngenus\tO\t2\t1\n" {
		t.Errorf("got %q", got)
	}
	if got := readText(t, d.dir, "check/conflicts.tsv"); got != "label\tcolumn\tvalue\tsuggested\nb9\tgenus\t'=B\tA\nx1\tgenus\t\tA\n" {
		t.Errorf("got %q", got)
	}
	for flags, want := range map[string]string{"": "1", "--outgroup a1": "2"} {
		if got := d.output("allpairs taxonomy d.csv --metadata t.csv -o check " + flags + " >&2; grep ^genus.A check/groups.tsv"); got != "genus\tA\t2\t"+want+"\n" {
			t.Errorf("from a matrix, with %q: got %q", flags, got)
		}
	}
	d.output("cp t.csv check/groups.tsv; cat t.nwk t.nwk >two.nwk; echo '(a1,a1,a2);' >twice.nwk")
	d.wantRefusals(map[string]string{
		"taxonomy t.nwk -o check":                             "--metadata TABLE",
		"taxonomy t.nwk --metadata t.csv":                     "-o DIR",
		"taxonomy t.nwk --metadata t.csv -o d.csv":            "is a file",
		"taxonomy t.nwk --metadata check/groups.tsv -o check": "check/groups.tsv",
		"taxonomy t.nwk --metadata t.csv -o check":            "check/groups.tsv is there already",
		"taxonomy two.nwk --metadata t.csv -o check":          "has 2 trees",
		"taxonomy twice.nwk --metadata t.csv -o check":        "twice.nwk",
	})
}

func TestMetadataFindsTheMisnamedShigella(t *testing.T) {
	dir := t.TempDir()
	testbed.Succeed(t, testbed.Allpairs(t, "taxonomy", testbed.ReferenceData(t, "trees", "ecoli414.nwk"), "--metadata", testbed.ReferenceData(t, "trees", "ecoli414-strains.csv"), "-o", dir))
	if got := readText(t, dir, "conflicts.tsv"); got != "label\tcolumn\tvalue\tsuggested\nGCA_001596115.1\tgenus\tShigella\tEscherichia\n" {
		t.Errorf("got %q", got)
	}
}

func TestMetadataForITOL(t *testing.T) {
	d := newResultDir(t, map[string]string{
		"t.nwk": "(('a b':1,a_b:1)95:1,'c|d':1,'#e':1);\n",
		"t.csv": "id,name,../host\na b,<b>one</b>,cow\na_b,two,cow\nc|d,,<i>\n#e,four,\n",
	})
	d.output("allpairs export t.nwk --format itol --metadata t.csv --label-by name -o itol")
	d.wantSplits(readText(t, d.dir, "itol/itol-tree.nwk"), "((a_b_2,a_b),c_d,_e);")
	if got := d.output("cat itol/itol-labels.txt"); got != "LABELS\nSEPARATOR TAB\nDATA\n_e\tfour\na_b_2\t＜b＞one＜/b＞\na_b\ttwo\nc_d\tc|d\n" {
		t.Errorf("got %q", got)
	}
	const strip = "DATASET_COLORSTRIP\nSEPARATOR TAB\nDATASET_LABEL\t../host\nCOLOR\t#0072b2\nLEGEND_TITLE\t../host\n" +
		"LEGEND_SHAPES\t1\t1\nLEGEND_COLORS\t#0072b2\t#e69f00\nLEGEND_LABELS\tcow\t＜i＞\n" +
		"DATA\na_b_2\t#0072b2\tcow\na_b\t#0072b2\tcow\nc_d\t#e69f00\t＜i＞\n"
	if got := d.output("cat itol/itol-colorstrip-*"); got != strip {
		t.Errorf("got %q", got)
	}
	d.wantRefusals(map[string]string{
		"export t.nwk --format itol":                     "-o DIR",
		"export t.nwk --format itol --nearest 1 -o itol": "does not apply",
		"export t.nwk --metadata t.csv":                  "add --format itol",
	})
}

func metadataJob(t *testing.T) resultDir {
	d := newResultDir(t, map[string]string{"t.csv": "id,name,genus\ns1,one,A\ns2,two,B\ns3,three,C\ns4,four,C\ns5,five,C\nbad,six,Z\n"})
	if err := os.Symlink(testbed.Proteomes(t, 5, 3000), filepath.Join(d.dir, "in")); err != nil {
		t.Fatal(err)
	}
	return d
}

func TestMetadataRootsAJobAgainWithoutComputing(t *testing.T) {
	d := metadataJob(t)
	const job = "run in -o out --bootstrap 3 --metadata t.csv "
	cmd := testbed.MPIRun(t, testbed.OpenMPI, 2, testbed.Binary(t), strings.Fields(job+"--outgroup-by genus=A --label-by name")...)
	cmd.Dir = d.dir
	testbed.Succeed(t, cmd)
	first := readText(t, d.dir, "out/tree.nwk")
	d.wantRootedAt(first, "s1")
	named := strings.NewReplacer("s1", "one", "s2", "two", "s3", "three", "s4", "four", "s5", "five").Replace(first)
	if got := readText(t, d.dir, "out/tree.labelled.nwk"); got != named || strings.Count(first, "):") > 1 {
		t.Errorf("want support in both trees, got %s and %s", first, got)
	}
	if path := readRecord(t, d.dir, "out").Figure.Metadata; !filepath.IsAbs(path) {
		t.Errorf("run.json has the table as %s", path)
	}
	if got := d.output("cd in; allpairs export $OLDPWD/out --format itol -o $OLDPWD/itol; cd -; cat itol/itol-labels.txt; allpairs taxonomy out -o check"); !strings.Contains(got, "s1\tone\n") || !strings.Contains(got, "\ngenus\t") {
		t.Errorf("the job's table was not used: %s", got)
	}
	d.wantRefusals(map[string]string{
		"tree out --metadata t.csv --label-by name -o out/tree.nwk": "a job's own result",
		"tree out/tree.labelled.nwk -o out/tree.nwk":                "must keep the labels of its matrix",
		"tree out -o t.csv": "is an input of the job",
	})

	d.output("allpairs " + job + "--outgroup s2; test ! -e out/tree.labelled.nwk")
	d.wantRootedAt(readText(t, d.dir, "out/tree.nwk"), "s2")
	if run := readRecord(t, d.dir, "out"); run.PairsComputed != 0 || run.Replicates != 3 {
		t.Errorf("computed %d pairs, and has %d replicates", run.PairsComputed, run.Replicates)
	}

	// The user's own rooting stays while the job is the same, and is set aside for another root.
	d.wantRootedAt(d.output("allpairs tree out --outgroup s3 -o out/tree.nwk; allpairs "+job+"--outgroup s2; cat out/tree.nwk"), "s3")
	if got := d.output("allpairs " + job + "--outgroup s1; cat out/tree.nwk"); got != first {
		t.Errorf("got %swant %s", got, first)
	}
	d.wantRootedAt(d.output("cat out/tree?*.nwk"), "s3")
}

func TestMetadataOfAJobServesLaterCommands(t *testing.T) {
	d := metadataJob(t)
	d.output("sed 's/^/x,/' t.csv >second.csv; cp second.csv moved.csv; cut -d, -f1,3 t.csv >other.csv")
	d.output("allpairs run in -o out --metadata second.csv --id-column id --label-by name --color-by genus --outgroup-by genus=A")
	d.wantRootedAt(d.output("allpairs tree out"), "s1")
	d.output("allpairs export out --format itol -o first; allpairs export out --format itol --metadata moved.csv -o again; diff -r first again")
	d.output("allpairs taxonomy out --metadata moved.csv -o check; allpairs export out --format itol --metadata other.csv -o other; test -s other/itol-colorstrip-genus.txt")
}

func TestMetadataIsCheckedBeforeAnyPair(t *testing.T) {
	d := metadataJob(t)
	d.wantRefusals(map[string]string{
		"run in -o out --metadata t.csv --color-by nom":        `no column "nom"`,
		"run in -o out --metadata t.csv --outgroup-by genus=Z": `no file has "Z"`,
		"run in -o out --metadata <(cat t.csv)":                "not a regular file",
		"run in -o out --outgroup s9":                          "s9",
		"run in -o out --midpoint --no-tree":                   "makes none",
		"run in -o out --midpoint --nearest 1":                 "makes none",
		"run in -o out --midpoint --against in":                "makes none",
	})
	if _, err := os.Stat(filepath.Join(d.dir, "out")); err == nil {
		t.Error("a refused job made its folder")
	}
}

func TestMetadataOutgroupThatIsSkippedLosesNothing(t *testing.T) {
	d := metadataJob(t)
	d.output("echo 'no sequence' >bad.faa")
	const job = "run in bad.faa -o out --skip-bad --metadata t.csv --label-by name --color-by genus "
	d.wantRefusals(map[string]string{job + "--outgroup-by genus=Z": "is not rooted as asked"})
	d.output("test -s out/matrix.tsv; test -s out/tree.nwk; test -s out/report.html; allpairs report out")
	d.wantRootedAt(d.output("allpairs "+job+"--outgroup bad --outgroup s1; allpairs report out >&2; cat out/tree.nwk"), "s1")
	if run := readRecord(t, d.dir, "out"); run.PairsComputed != 0 {
		t.Errorf("computed %d pairs again", run.PairsComputed)
	}
	d.output("mv t.csv moved.csv")
	d.wantRefusals(map[string]string{"taxonomy out -o check": "say where the table is now"})
}
