package download

import (
	"bufio"
	"context"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"os"
	"regexp"

	"github.com/zeebo/xxh3"

	"allpairs/internal/rank/shell"
	"allpairs/io/input"
)

var (
	// These formats are never markup. A file with any other name may be a page that the user wants.
	dataName = regexp.MustCompile(`(?i)\.(fa|faa|fna|fasta|fas|ffn|frn|fsa|fsa_aa|fsa_nt|mfa|pep|fq|fastq|gb|gbk|gbff|gbf|genbank|gp|gpff|genpept|embl|` +
		`gff|gff3|gtf|bed|sam|bam|cram|vcf|bcf|sra|fast5|pod5|h5|hmm|msh|pdb|cif|csv|tsv|json|parquet|tar|tgz|zip)$`)
	webPage = regexp.MustCompile(`(?i)^\x{feff}?\s*<(!doctype|!--|\?xml|html|head|body|error)`)
)

// check reads what a command wrote, once: for its hash, and through any decompressor to its checksum.
func check(ctx context.Context, path string) (Copy, error) {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return Copy{}, errors.New("the command wrote no file at {out}")
	} else if err != nil {
		return Copy{}, err
	} else if !info.Mode().IsRegular() {
		return Copy{}, errors.New("the command must make {out} a file, and not a folder; with rclone, use copyto")
	}
	file, err := os.Open(path)
	if err != nil {
		return Copy{}, err
	}
	defer file.Close()

	hasher := xxh3.New()
	stored := bufio.NewReaderSize(io.TeeReader(file, hasher), 64<<10)
	contents, err := input.Decompress(stored)
	switch {
	case err != nil:
		return Copy{}, err
	case shell.Compressed(path) && info.Size() == 0:
		return Copy{}, errors.New("it is named as a compressed file, but the reply was empty")
	case shell.Compressed(path) && contents == io.Reader(stored):
		return Copy{}, errors.New("it is named as a compressed file, but the reply was not one; it may be an error page")
	}
	head, err := io.ReadAll(io.LimitReader(contents, 512))
	if err != nil {
		return Copy{}, err
	} else if dataName.MatchString(input.UnpackedName(path)) && webPage.Match(head) {
		return Copy{}, errors.New("the reply was HTML or XML, such as a server's error or sign-in page")
	}
	// A decompressor may stop short of the end of the file.
	if _, err := shell.Copy(ctx, io.Discard, io.MultiReader(contents, stored)); err != nil {
		return Copy{}, err
	}
	sum := hasher.Sum128().Bytes()
	return Copy{Hash: hex.EncodeToString(sum[:]), Size: info.Size()}, nil
}

// isSystemError reports whether check could not read the file, which says nothing about the download.
func isSystemError(err error) bool {
	_, ok := errors.AsType[*fs.PathError](err)
	return ok
}
