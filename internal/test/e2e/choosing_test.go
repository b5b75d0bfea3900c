package e2e

import (
	"strings"
	"testing"

	"allpairs/internal/test/testbed"
)

// annotated makes a folder for each of three genomes, as Prokka and Bakta do, and
// the matrix that their proteomes alone give.
const annotated = `
	allpairs bench generate -o dna --alphabet dna --count 3 --size 2000 >/dev/null
	genomes=(dna/*.fna)
	for i in 1 2 3; do
		mkdir -p in/s$i
		cp s$i.faa in/s$i
		head -n 2 s$i.faa >in/s$i/s$i.hypotheticals.faa
		for e in fna ffn fsa; do cp ${genomes[i-1]} in/s$i/s$i.$e; done
		echo '##gff-version 3' >in/s$i/s$i.gff
	done
	allpairs run s[123].faa -o clean --quiet
`

func TestChoosingInputs(t *testing.T) {
	dir := testbed.Proteomes(t, 3, 3000)
	for _, c := range []struct {
		script string
		status int
		says   []string // on stderr, or with a leading ! not there
	}{
		{annotated, 0, nil},
		{`allpairs run in -o out`, 2, []string{"--extension faa for protein, or --extension fna for DNA", "s1/s1.hypotheticals.faa", "!--skip-bad"}},
		{`allpairs run in --extension faa --exclude '*.hypotheticals.faa' -o out --ranks 2; cmp {clean,out}/matrix.tsv
			grep -q 'passed over' out/run.json`, 0, []string{"passed over 3 matches for --exclude", "12 files with other extensions", "!repeat"}},
		{`allpairs run in/s1 --against in --extension faa --exclude '*.hyp*' -o against; cmp <(head -n 2 clean/matrix.tsv) against/matrix.tsv`, 0, nil},
		{`allpairs map in --extension gff --exclude s2 --exec 'cat {in}' -o mapped; [ "$(echo mapped/*.out)" = 'mapped/s1.out mapped/s3.out' ]`, 0, []string{"passed over"}},
		{`allpairs plan in --extension faa --exclude '*.hyp*' --nodes 1 --json | tr -d ' \n' | grep -q '"files":3,'`, 0, []string{"passed over"}},
		{`allpairs slurm -- run in --extension pep -o later`, 2, []string{"no files ending in .pep"}},
		{`allpairs slurm --mem 1G -- run in --exclude '[' -o later`, 2, []string{"not a shell pattern"}},
		{`allpairs run in --exclude in/*/*.hypotheticals.faa -o unquoted`, 2, []string{"quote the pattern"}},
		{`allpairs run in --extension faa,fna --alphabet protein -o wrong`, 2, []string{"3 inputs cannot", "s3.fna: it holds DNA"}},

		{`mkdir odd; cp s1.faa odd; cp s2.faa odd/s2.aa; cp s3.faa odd/s3.fasta.txt; allpairs run odd -o odd.out`, 2,
			[]string{"took the .faa files, and passed over 2 files with other extensions (s2.aa, s3.fasta.txt); " +
				"to choose differently, list the extensions to take with --extension\n", "only one"}},
		{`allpairs run odd --extension faa,aa --extension fasta.txt -o odd.out; cmp {clean,odd.out}/matrix.tsv`, 0, []string{"!passed over"}},

		{`allpairs run s1.faa -o lone`, 2, []string{"s1.faa: each file is one genome", "split them into files"}},
		{`tar -czf all.tar.gz in; allpairs run all.tar.gz --exec 'echo 1 {a} {b}' -o lone`, 2, []string{"all.tar.gz: it is an archive"}},
		{`printf 'PK\3\4' >download; allpairs run download -o lone`, 2, []string{"download: line 1: it is not FASTA but a zip archive"}},
		{`echo 'LOCUS       x' >a.gbff; allpairs run a.gbff -o lone`, 2, []string{"has no closing //"}},
		{`printf '>a\nNNNNNNNNNNNNNNNNNNNN\n' >n.fna; allpairs run dna n.fna -o n`, 2, []string{"n.fna: it has only N", "!smaller k"}},
		{`(cat s1.faa; printf '>b\nSequence unavailable\n') >mart.fa; allpairs run s?.faa mart.fa -o mart`, 2, []string{"mart.fa: the record at line"}},

		{`truncate -s 1T huge.faa; allpairs run s?.faa huge.faa -o huge`, 2, []string{"huge.faa: it is larger than the limit of 8 GiB", "!scratch"}},
		{`allpairs run s?.faa huge.faa -o huge --skip-bad; cmp {clean,huge}/matrix.tsv`, 0, []string{"huge.faa: it is larger"}},
		{`yes '' | allpairs run --list - -o endless`, 2, []string{"limit of 4,000,000 lines"}},

		{`mkdir v; printf 'My report\n""\nvalue\n1.5\n2.5\n4.0\n' >v/a.csv; echo 1 2 3 >v/b.txt; seq 3000000 >long.txt
			allpairs run v long.txt --kernel vectors --memory 64M -o long`, 2, []string{"long.txt: line", "raise --memory", "--skip-bad"}},
		{`allpairs run v long.txt huge.faa --kernel vectors --metric euclidean --memory 64M --skip-bad -o long; grep -q 1.2247448714 long/matrix.tsv`, 0,
			[]string{"long.txt: line", "huge.faa: it is larger than the limit"}},
	} {
		r := inputShell(t, dir, c.script)
		ok := r.Status == c.status
		for _, text := range c.says {
			text, never := strings.CutPrefix(text, "!")
			ok = ok && strings.Contains(r.Stderr, text) != never
		}
		if !ok {
			t.Errorf("%s\nwant status %d and %q; got status %d\n%s", c.script, c.status, c.says, r.Status, r.Stderr)
		}
	}
}
