package genes

import (
	"bytes"
	"compress/gzip"
	"io"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"testing"
	"time"

	"allpairs/internal/test/testbed"
	"allpairs/io/fasta"
)

func realGenome(t testing.TB, accession string) []byte {
	file, err := os.Open(testbed.ReferenceData(t, "prokaryotes", accession+".fa.gz"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	unzipped, err := gzip.NewReader(file)
	if err != nil {
		t.Fatal(err)
	}
	text, err := io.ReadAll(unzipped)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func prodigal(t testing.TB, text []byte) *exec.Cmd {
	cmd := testbed.Command(t, testbed.Need(t, "prodigal"), "-q", "-f", "gff")
	cmd.Stdin = bytes.NewReader(text)
	return cmd
}

func findInText(t testing.TB, text []byte) *Proteins {
	p, err := Find(t.Context(), fasta.NewReader(bytes.NewReader(text)), Detect)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

var gffGene = regexp.MustCompile(`\tCDS\t(\d+)\t(\d+)\t\S+\t([+-])\t\S+\tID=(\d+)_`)

func TestAgreesWithProdigal(t *testing.T) {
	for _, accession := range []string{"GCF_001625535", "GCF_000012345"} {
		t.Run(accession, func(t *testing.T) {
			t.Parallel()
			text := realGenome(t, accession)
			theirs, total := map[Gene]int{}, 0
			for _, fields := range gffGene.FindAllStringSubmatch(testbed.Succeed(t, prodigal(t, text)).Stdout, -1) {
				number := func(i int) int { n, _ := strconv.Atoi(fields[i]); return n }
				g := Gene{Contig: number(4), Start: number(1), End: number(2), Reverse: fields[3] == "-"}
				theirs[g.stop()] = g.End - g.Start
				total += g.End - g.Start
			}
			p, shared := findInText(t, text), 0
			for _, g := range readAll(p) {
				shared += 2 * min(theirs[g.stop()], g.End-g.Start)
				total += g.End - g.Start
			}
			if agreement := float64(shared) / float64(total); p.Code != 11 || agreement < 0.985 {
				t.Errorf("code %d, and %.3f of the bases in genes agree", p.Code, agreement)
			}
		})
	}
}

// BenchmarkAgainstProdigal times both from FASTA text, on a genome of ordinary size.
func BenchmarkAgainstProdigal(b *testing.B) {
	text := realGenome(b, "GCF_000006745")
	cmd := prodigal(b, text)
	began := time.Now()
	testbed.Succeed(b, cmd)
	theirs := time.Since(began)
	b.ReportAllocs()
	for b.Loop() {
		p := findInText(b, text)
		for _, _, err := p.Next(); err == nil; _, _, err = p.Next() {
		}
		p.Close()
	}
	ours := float64(b.Elapsed()) / float64(b.N)
	b.ReportMetric(ours/float64(len(text)), "ns/byte")
	b.ReportMetric(float64(theirs)/ours, "times-faster")
}
