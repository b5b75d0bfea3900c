package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"allpairs/internal/test/testbed"
)

// inputShell runs a script in dir with few descriptors, and with allpairs on the path.
func inputShell(t *testing.T, dir, script string) testbed.Result {
	t.Helper()
	cmd := testbed.Command(t, "bash", "-ec", "ulimit -n 64\n"+script)
	cmd.Dir = dir
	cmd.Env = append(cmd.Environ(), "PATH="+filepath.Dir(testbed.Binary(t))+":"+os.Getenv("PATH"))
	return testbed.Run(t, cmd)
}

func TestInputAsSavedGivesTheCleanMatrix(t *testing.T) {
	for _, program := range []string{"bgzip", "zstd", "xz", "bzip2", "iconv"} {
		testbed.Need(t, program)
	}
	r := inputShell(t, testbed.Proteomes(t, 8, 3000), `
		allpairs run *.faa -o clean
		mkdir -p saved/z
		sed 's/$/\r/' s1.faa | gzip >saved/s1.FAA.GZ
		tr '\n' '\r' <s2.faa | bgzip >saved/s2.fa.bgz
		tr A-Z a-z <s3.faa | zstd >saved/s3.fasta.zst
		iconv -f UTF-8 -t UTF-16 s4.faa | xz >saved/s4.faa.xz
		sed 's/^>/; comment\n\n>empty\n>/' s5.faa | bzip2 >saved/s5.pep.bz2
		(sed '2,$s/^>/*\n>/' s6.faa; printf '*') >saved/s6.faa
		(head -n 2 s7.faa | gzip; tail -n +3 s7.faa | gzip) >saved/s7.faa
		ln -s ../../s8.faa saved/z/s8.faa
		echo junk | tee saved/._s1.faa >saved/README
		allpairs run saved saved/s6.faa -o saved/out
		cmp clean/matrix.tsv saved/out/matrix.tsv

		printf '\xef\xbb\xbfs1\r\ns2.fa\r\ns3 s3\r\ns4\r\ns5\r\ns6\r\ns7\r\nz/s8' |
			allpairs run --list - --list-dir saved -o listed
		cmp clean/matrix.tsv listed/matrix.tsv`)
	if r.Status != 0 || !strings.Contains(r.Stderr, "s6.faa was given twice") {
		t.Errorf("status %d\n%s%s", r.Status, r.Stdout, r.Stderr)
	}
}

func TestBadInputsAreReportedInOneMessage(t *testing.T) {
	dir := testbed.Proteomes(t, 3, 3000)
	r := inputShell(t, dir, `
		gzip <s1.faa | head -c 500 >cut.faa.gz
		(cat s1.faa; head -c 100 /dev/zero) >padded.faa
		printf '@read\nACGT\n+\nIIII\n' >reads.fa
		tar -cf archive.faa s1.faa
		touch empty.faa
		ln -s nowhere link.faa
		allpairs run . -o out`)
	lines := strings.Split(r.Stderr, "\n")
	for file, cause := range map[string]string{
		"cut.faa.gz": "truncated", "padded.faa": "NUL bytes", "reads.fa": "FASTQ",
		"archive.faa": "tar archive", "empty.faa": "is empty", "link.faa": "does not exist",
	} {
		named := 0
		for _, line := range lines {
			if strings.Count(line, file) == 1 && strings.Contains(line, cause) {
				named++
			}
		}
		if r.Status != 2 || named != 1 {
			t.Errorf("want status 2, and one line with %s and %q; got status %d\n%s", file, cause, r.Status, r.Stderr)
		}
	}
}

func TestInputListOf100000Paths(t *testing.T) {
	dir := t.TempDir()
	var list []byte
	for i := range 100_000 {
		name := fmt.Sprintf("%d.faa", i)
		list = fmt.Appendln(list, name)
		var err error
		if i < 100 {
			err = os.WriteFile(filepath.Join(dir, name), []byte(">a\nMKV\n"), 0o444)
		} else { // far cheaper than new files
			err = os.Link(filepath.Join(dir, fmt.Sprintf("%d.faa", i%100)), filepath.Join(dir, name))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := os.WriteFile(filepath.Join(dir, "list"), list, 0o444); err != nil {
		t.Fatal(err)
	}
	r := inputShell(t, dir, `allpairs plan --list list --nodes 8 --json | tr -d ' \n'`)
	if !strings.Contains(r.Stdout, `"files":100000,`) {
		t.Errorf("got %s\n%s", r.Stdout, r.Stderr)
	}
}
