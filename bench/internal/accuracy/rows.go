package accuracy

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A row is some genomes that have a published tree.
type row struct {
	name      string   // also of its tree, and of its folder or archive in the data folder
	holds     string   // in the plural
	flags     []string // that the manual recommends for such data
	mashFlags []string
}

// ecoli is the row that is too large to keep in the data folder.
const ecoli = "ecoli414"

func allRows() []row {
	snp, protein := []string{"--metric", "snp"}, []string{"-a", "-k", "9"}
	return []row{
		{"prokaryotes", "prokaryotic assemblies", []string{"--translate"}, nil},
		{"fish", "fish mitochondria", []string{"-k", "auto"}, nil},
		{"shigella", "Shigella and E. coli proteomes", snp, protein},
		{ecoli, "Shigella and E. coli proteomes", snp, protein},
	}
}

// chooseRows returns the rows to run. One that lacks data is left out with a note,
// unless it was asked for.
func (o Options) chooseRows() (rows []row, notes []string, err error) {
	if o.Data == "" {
		return nil, nil, errors.New("name the folder of genomes and published trees with --data")
	}
	var names []string
	for _, r := range allRows() {
		names = append(names, r.name)
	}
	for _, name := range o.Rows {
		if !slices.Contains(names, name) {
			return nil, nil, fmt.Errorf("there is no row %q; the rows are %s", name, strings.Join(names, ", "))
		}
	}
	for _, r := range allRows() {
		if len(o.Rows) > 0 && !slices.Contains(o.Rows, r.name) {
			continue
		}
		switch _, _, err := o.locate(r); {
		case err == nil:
			rows = append(rows, r)
		case len(o.Rows) > 0 || r.name == ecoli && o.EColi != "":
			return nil, nil, fmt.Errorf("row %s: %w", r.name, err)
		default:
			notes = append(notes, fmt.Sprintf("Left out %s: %v.", r.name, err))
		}
	}
	if len(rows) == 0 {
		return nil, nil, fmt.Errorf("%s holds none of prokaryotes, fish and shigella with its tree in trees/", o.Data)
	}
	return rows, notes, nil
}

// locate returns a row's folder or archive, and its published tree.
func (o Options) locate(r row) (source, published string, err error) {
	source, published = filepath.Join(o.Data, r.name), filepath.Join(o.Data, "trees", r.name+".nwk")
	if r.name == ecoli {
		if source = o.EColi; source == "" {
			return "", "", errors.New("it needs --" + ecoli)
		}
	}
	if archive := source + archiveSuffix; !exists(source) && exists(archive) {
		source = archive
	}
	for _, path := range []string{source, published} {
		if !exists(path) {
			return "", "", fmt.Errorf("there is no %s", path)
		}
	}
	return source, published, nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
