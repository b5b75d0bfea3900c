package accuracy

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"allpairs/bench/internal/job"
	"allpairs/bench/internal/peers"
	"allpairs/cvtree/tree"
	"allpairs/internal/sys/exit"
	"allpairs/io/fasta"
	"allpairs/io/input"
)

const archiveSuffix = ".tar.xz"

// genomes are a row's data, ready to use.
type genomes struct {
	folder    string
	files     []input.File
	published *tree.Tree
	work      string // a folder for the programs' outputs
}

// open reads a row's published tree and lists its files, which it unpacks in work if it must.
func (o Options) open(ctx context.Context, r row, work string) (g genomes, err error) {
	source, published, err := o.locate(r)
	if err != nil {
		return g, exit.Refuse(err)
	}
	g = genomes{folder: source, work: work}
	if g.published, err = readTree(published); err != nil {
		return g, exit.Refuse(err)
	}
	if strings.HasSuffix(source, archiveSuffix) {
		g.folder = filepath.Join(work, "data")
		if err := peers.Untar(ctx, source, g.folder); err != nil {
			return g, exit.Refuse(fmt.Errorf("%s: %w", source, err))
		}
	}
	g.files, err = job.Find(input.Request{Paths: []string{g.folder}, Extensions: fasta.Extensions()})
	return g, exit.Refuse(err)
}

func readTree(path string) (*tree.Tree, error) {
	newick, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	t, err := tree.Parse(string(newick))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return t, nil
}
