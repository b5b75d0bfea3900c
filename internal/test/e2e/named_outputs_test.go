package e2e

import (
	"strings"
	"testing"

	"allpairs/internal/test/testbed"
)

// jobsOfEveryKind has finished jobs with two k, with support values and of
// numeric vectors, an unfinished job, a map, and links into them.
func jobsOfEveryKind(t *testing.T) resultDir {
	d := newResultDir(t, map[string]string{
		"v/a.txt": "1 2\n", "v/b.txt": "2 4\n", "v/c.html": "5 5\n", "v/bad.txt": "x\n", "v/ref.txt": "0 0\n",
		"plain/matrix.tsv": ",a,b,c\na,0,3,4\nb,3,0,5\nc,4,5,0\n", "plain/data": "x\n", "tasks/t.txt": "a,b,1\n", "stranger.faa": ">p\nMKV\n",
	})
	d.output("cp -r '" + testbed.Proteomes(t, 5, 6000) + `' set
		allpairs run set -o out -k 4,5 --format tsv,npy
		allpairs run set -o boot -k 4 --bootstrap 2 --no-report
		allpairs run v/a.txt v/b.txt v/c.html v/bad.txt -o vec --kernel vectors --metric euclidean --skip-bad
		ls v/[ab].txt > list.txt; allpairs run --list list.txt -o listed --kernel vectors --metric euclidean
		allpairs run v/a.txt --against v/ref.txt -o rect --kernel vectors --metric euclidean
		allpairs map tasks -o mapped --preload=plain/data --exec 'tee {out}/copy < {in}'
		touch -r mapped/t.txt.out -d '+1 second' mapped/t.txt/mine.nwk
		allpairs export plain -o x.npy
		cp -r out/k4 stopped; rm stopped/{run.json,matrix.tsv,tree.nwk}
		cp -r out/k4 damaged; echo '{' | tee damaged/run.json > damaged/settings.json
		cp -r out/k4 spread; mv spread/journal elsewhere; ln -s ../elsewhere spread/journal
		mv spread/matrix.tsv big.tsv; ln -s ../big.tsv spread/matrix.tsv
		ln -s out/k5/journal deep; ln -s out/k5/settings.json link; ln -s boot/tree.nwk best; ln -s v/a.txt side.labels.txt; touch side.npy`)
	return d
}

func TestNamedOutputsDestroyNothing(t *testing.T) {
	t.Parallel()
	d := jobsOfEveryKind(t)
	const snapshot = "find . -type f | sort | xargs md5sum; find . | sort"
	before := d.output(snapshot)
	const work, result, input, own = "saves its work", "a job's own result", "is an input of the job", "is an input too"
	for args, want := range map[string]string{
		"tree out/k5 -o out/k5/journal/*.journal":     work,
		"export out/k5 -o out/k4/journal/*.journal":   work,
		"tree plain -o out/k5/journal/new.journal":    work,
		"export plain -o out/k5/journal":              work,
		"tree plain -o out/settings.json":             work,
		"tree plain -o out/k5/run.json":               work,
		"tree plain -o stopped/run.json":              work,
		"tree plain -o damaged/settings.json":         work,
		"report plain -o out/k5/.lock":                work,
		"tree plain -o mapped/.tasks/ledger":          work,
		"tree plain -o link":                          work,
		"tree plain -o deep/../settings.json":         work,
		"tree plain -o set/../out/k4/.lock":           work,
		"tree plain -o spread/journal/*.journal":      work,
		"tree spread -o elsewhere/*.journal":          work,
		"tree plain --safe-labels boot/settings.json": work,

		"export out/k5 -o out/k4":                        result,
		"export plain -o out/k5/labels.txt":              result,
		"export plain -o out/k5/tree.nwk":                result,
		"tree plain -o out/k5/report.html":               result,
		"export plain -o spread/matrix.tsv":              result,
		"export spread -o big.tsv":                       result,
		"export plain -o stopped/matrix.npy":             result,
		"export plain -o stopped/matrix.tsv":             result, // which it has yet to write
		"tree plain -o mapped/tasks.tsv":                 result,
		"tree plain -o mapped/t.txt/copy":                result,
		"tree plain -o mapped/t.txt.out":                 result,
		"tree out/k5 --safe-labels k -o out/k5/tree.nwk": result,

		"tree out/k5 -o $(ls set/* | head -1)": input,
		"tree listed -o list.txt":              input,
		"tree mapped/t.txt.out -o plain/data":  input,
		"tree vec -o v/a.txt":                  input,
		"tree vec/matrix.tsv -o v/bad.txt":     input,
		"tree - -o v/b.txt < vec/matrix.tsv":   input,
		"export rect -o v/ref.txt":             input,
		"export vec --safe-labels v/a.txt":     input,
		"export vec -o side.npy":               input,
		"report vec -o v/c.html":               input,
		"tree mapped/t.txt.out -o tasks/t.txt": input,
		"tree plain -o stranger.faa":           "is a FASTA file",

		"export plain --label a -o plain":                        own,
		"export x.npy -o x.labels.txt":                           own,
		"export plain --subset <(echo a) --safe-labels plain/m*": own,
		"tree best --restore-labels v/a.txt -o v/a.txt":          own,
		"export plain --safe-labels new -o ./new":                "two outputs",
		"export plain --safe-labels new.labels.txt -o new.npy":   "two outputs",
		"export plain --safe-labels no/key -o new":               "writing no/key",
		"export plain --safe-labels key -o no/new":               "writing no/new",
		"export plain --safe-labels -":                           "needs the name of a file",

		"tree out/k5 -o out/k4/tree.nwk":             "the tree of another job",
		"tree - -o best < <(cat boot/matrix.tsv)":    "has support values",
		"tree out/k4/tree.nwk -o boot/tree.nwk":      "the tree of another job",
		"tree plain -o boot/tree.nwk":                "has support values",
		"tree two.nwk --midpoint -o out/k5/tree.nwk": "these are 2",
	} {
		if r := d.shell("trap 'rm two.nwk' EXIT; cat best best > two.nwk; allpairs " + args); r.Status != 2 || r.Stdout != "" || !strings.Contains(r.Stderr, want) {
			t.Errorf("%s: status %d, %q, %s", args, r.Status, r.Stdout, r.Stderr)
		}
	}
	if after := d.output(snapshot); after != before {
		t.Errorf("before the refusals:\n%s\nand after:\n%s", before, after)
	}

	// What harms nothing may be done, and done again.
	d.output(`for again in 1 2; do
		allpairs tree out/k5 --midpoint -o out/k5/tree.nwk
		allpairs tree boot --midpoint -o best
		allpairs tree out/k5 -o out/k5/mine.nwk
		allpairs tree out/k5 -o out/both.nwk
		allpairs tree out/k5 -o set/beside.nwk
		allpairs tree out/k5 -o named-as.faa
		allpairs export out/k5 -o out/k5/matrix.phylip
		allpairs export boot --format npy -o boot
		allpairs export plain --subset x.labels.txt -o x.npy
		allpairs export out/k5 -o /dev/null --safe-labels /dev/null
		allpairs export out/k5 -o /dev/stdout | cmp - out/k5/matrix.tsv
		allpairs export out/k5 -o /dev/stdout > copy.tsv
		allpairs report out
		allpairs report boot -o boot/report.html
		allpairs tree mapped/t.txt.out -o mapped/t.nwk
		allpairs tree mapped/t.txt/copy -o mapped/t.txt/mine.nwk
		touch -r mapped/t.txt.out -d '+1 second' mapped/t.txt/mine.nwk
		mkdir -p notes/journal; allpairs tree plain -o notes/settings.json; allpairs tree plain -o notes/journal/t.nwk
	done
	rm out/k5/matrix.tsv; allpairs export out/k5 -o out/k5; cmp copy.tsv out/k5/matrix.tsv`)
}
