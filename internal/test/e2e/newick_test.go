package e2e

import (
	"fmt"
	"strings"
	"testing"

	"allpairs/internal/test/testbed"
)

func newickFiles() map[string]string {
	const newick = "((a:1,b:3)90:2,c:1,d:2);\n"
	return map[string]string{
		"outtree":      strings.ReplaceAll(newick, ",", ",\n"),
		"result.txt":   "\ufeff[&U] [by hand]\r\n" + newick,
		"replicates":   newick + "((a:1,c:1):4,b:1,d:1);\n",
		"cut":          newick[:15],
		"commas":       "(a,b:0,5,c:0,25);\n",
		"nexus.tre":    "#NEXUS\nBEGIN TREES;\n TREE t = " + newick + "END;\n",
		"distances":    "#nexus\r\nBEGIN DISTANCES;\r\nMATRIX\r\na 0\r\nb 1 0\r\n;\r\nEND;\r\n",
		"empty.nwk":    "",
		"brackets.tsv": "(a, b)\t[c]\t2\n",
		"genus.tsv":    "[Clostridium] (sp.)\tb\t2\n",
		"negative.csv": ",a,b,c\na,0,1,2\nb,1,0,7\nc,2,7,0\n",
		"negative.nwk": "((a:1,b:2):-1,c:-3,d:4);",
	}
}

func TestNewickUnderAnyName(t *testing.T) {
	t.Parallel()
	d := newResultDir(t, newickFiles())
	const rooted = "(a:0.5,(b:3,(c:1,d:2)90:2):0.5);/"
	for line, want := range map[string]string{
		"allpairs tree outtree --outgroup a":                              rooted,
		"allpairs tree result.txt --outgroup a":                           rooted,
		"allpairs tree - --outgroup a < outtree":                          rooted,
		"gzip < outtree > z; allpairs tree z --outgroup a":                rooted,
		"allpairs tree replicates --outgroup a 2> log":                    rooted + "(a:0.5,(c:1,(b:1,d:1):4):0.5);/",
		"allpairs tree replicates 2>&1 > out | cut -d';' -f 1":            "note: replicates has 2 trees/",
		"cat outtree | allpairs tree - --outgroup a":                      rooted,
		"allpairs tree <(bzip2 < result.txt) --outgroup a":                rooted,
		"mkfifo f; cat outtree > f & allpairs tree f --outgroup a":        rooted,
		"allpairs tree negative.csv | allpairs tree - --negative-as-zero": "(a:0,b:3,c:4);/",
		"cat brackets.tsv | allpairs tree -":                              "('(a, b)':1,'[c]':1);/",
		"allpairs tree brackets.tsv":                                      "('(a, b)':1,'[c]':1);/",
		"allpairs tree genus.tsv":                                         "('[Clostridium] (sp.)':1,b:1);/",

		"allpairs tree negative.csv":                               "(a:-2,b:3,c:4);/",
		"allpairs tree negative.csv --negative-as-zero":            "(a:0,b:3,c:4);/",
		"allpairs tree negative.nwk --negative-as-zero --midpoint": "(d:3,((a:1,b:2):0,c:0):1);/",
	} {
		if got := brief.Replace(d.output(line)); got != want {
			t.Errorf("%s\n got %s\nwant %s", line, got, want)
		}
	}
	for line, want := range map[string]string{
		"allpairs tree nexus.tre":                            "nexus.tre: this is a NEXUS file",
		"allpairs tree distances":                            "NEXUS",
		"allpairs export distances":                          "NEXUS",
		"allpairs export result.txt":                         "is a Newick tree, and not a matrix",
		"allpairs report outtree":                            "is a Newick tree, and not a matrix",
		"cat nexus.tre | allpairs tree -":                    "/dev/stdin: this is a NEXUS file",
		"cat outtree | allpairs export -":                    "is a Newick tree, and not a matrix",
		"cat cut | allpairs tree -":                          "/dev/stdin: not a Newick tree: at line 1",
		"allpairs export commas":                             "decimal comma",
		"allpairs tree outtree --fill 1":                     "is a tree already",
		"allpairs tree cut":                                  "cut: not a Newick tree: at line 1",
		"allpairs tree commas":                               "decimal comma",
		"allpairs tree empty.nwk":                            "the file is empty",
		"allpairs tree outtree --method upgma":               "is a tree already",
		"allpairs tree outtree --outgroup A":                 `did you mean "a"?`,
		"allpairs tree replicates --outgroup a --outgroup b": "tree 2 of 2: no branch",
	} {
		if r := d.shell(line); r.Status != 2 || r.Stdout != "" || !strings.Contains(r.Stderr, want) {
			t.Errorf("%s: status %d, %q, %s", line, r.Status, r.Stdout, r.Stderr)
		}
	}
}

// Only the start of a pipe is looked at for a tree, and the rest must follow it unharmed.
func TestLongPipes(t *testing.T) {
	t.Parallel()
	var pairs strings.Builder
	for i := range 150 {
		for j := range i {
			fmt.Fprintf(&pairs, "taxon%d\ttaxon%d\t0.%d\n", j, i, 1000+i*j)
		}
	}
	d := newResultDir(t, map[string]string{"list": pairs.String(), "trees": strings.Repeat("((a:1,b:3):2,c:1,d:2);\n", 60_000)})
	d.output(`allpairs export list > whole.tsv
		cat list | allpairs export - | cmp - whole.tsv
		gzip < list | allpairs tree - | cmp - <(allpairs tree list)
		sed 's/taxon0/(a, b)/' list | allpairs export - | sed 's/(a, b)/taxon0/' | cmp - whole.tsv`)
	if got := d.output("cat trees | allpairs tree - | wc -l"); got != "60000\n" {
		t.Errorf("%s trees", got)
	}
}

// awkwardLabels is an additive matrix, whose labels are too long for PHYLIP, the
// same for ten characters, or changed by some reader of Newick.
func awkwardLabels(t *testing.T) resultDir {
	return newResultDir(t, map[string]string{"m.tsv": "" +
		"\tEscherichia coli K-12\tEscherichia coli (O157:H7)\tGCF_1\t=5' 大腸菌\ts1\n" +
		"Escherichia coli K-12\t0\t3\t6\t10\t11\n" +
		"Escherichia coli (O157:H7)\t3\t0\t7\t11\t12\n" +
		"GCF_1\t6\t7\t0\t8\t9\n" +
		"=5' 大腸菌\t10\t11\t8\t0\t7\n" +
		"s1\t11\t12\t9\t7\t0\n"})
}

func TestSafeLabelsThroughPHYLIP(t *testing.T) {
	t.Parallel()
	testbed.Need(t, "phylip")
	d := awkwardLabels(t)
	back := d.output(`allpairs export m.tsv --format phylip --safe-labels key.tsv -o infile
		echo Y | phylip neighbor > log
		allpairs tree outtree --restore-labels key.tsv --outgroup GCF_1`)
	d.wantSplits(back, d.output("allpairs tree m.tsv"))
	if !strings.Contains(back, "'Escherichia coli K-12':1.0000") || !strings.Contains(back, "'=5'' 大腸菌':3.0000") {
		t.Errorf("got %s", back)
	}
}

func TestSafeLabelsThroughDendroPy(t *testing.T) {
	t.Parallel()
	python, d := testbed.Python(t), awkwardLabels(t)
	if d.shell(python+" -c 'import dendropy'").Status != 0 {
		testbed.Lacks(t, "DendroPy")
	}
	d.output(`allpairs tree m.tsv --safe-labels key.tsv -o safe.nwk
		` + python + ` -c 'import dendropy
for taxon in dendropy.Tree.get(path="safe.nwk", schema="newick").taxon_namespace: print(taxon.label)' | sort | cmp - <(cut -f 1 key.tsv | sort)`)
}

func TestSafeLabelsAndTheirKey(t *testing.T) {
	t.Parallel()
	d := awkwardLabels(t)
	d.output(`allpairs tree m.tsv --safe-labels key.tsv -o safe.nwk
		allpairs tree m.tsv -o real.nwk
		allpairs tree safe.nwk --restore-labels key.tsv | cmp - real.nwk
		for name in safe.phy safe.tsv safe.npy; do
			allpairs export m.tsv --safe-labels again.tsv -o $name
			cmp key.tsv again.tsv
			allpairs tree $name | cmp - safe.nwk
			allpairs tree $name --restore-labels key.tsv | cmp - real.nwk
		done
		allpairs tree m.tsv --label s1 --label GCF_1 --safe-labels part.tsv -o part.nwk`)
	if got := brief.Replace(d.output("allpairs tree part.nwk --restore-labels key.tsv")); got != "(s1:4.5,GCF_1:4.5);/" {
		t.Errorf("a subset with the key of the whole: %s", got)
	}
	for args, want := range map[string]string{
		"safe.nwk --restore-labels part.tsv": "the key has no name",
		"real.nwk --restore-labels key.tsv":  "has its labels already",
	} {
		if r := d.shell("allpairs tree " + args); r.Status != 2 || !strings.Contains(r.Stderr, want) {
			t.Errorf("%s: status %d, %s%s", args, r.Status, r.Stdout, r.Stderr)
		}
	}
	if key := d.output("cat key.tsv"); !strings.Contains(key, "\t'=5' 大腸菌\n") || !strings.Contains(key, "s1\ts1\n") {
		t.Errorf("the key is\n%s", key)
	}
}
