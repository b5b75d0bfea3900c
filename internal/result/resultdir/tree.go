package resultdir

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"allpairs/cvtree/tree"
	"allpairs/io/input"
)

// TreeFile is the name of a job's tree.
const TreeFile = "tree.nwk"

// SupportedTree returns the path of the job's own tree, if that has support
// values, which the matrix alone cannot give. Otherwise it returns "".
func (s Source) SupportedTree() string {
	if s.run == nil || s.run.Replicates == 0 || !slices.Contains(s.run.Outputs, TreeFile) {
		return ""
	}
	return filepath.Join(filepath.Dir(s.Path), TreeFile)
}

// JobOfTree returns the folder of the job whose own tree a path leads to, or "".
func JobOfTree(path string) string {
	target, _ := filepath.EvalSymlinks(path)
	for _, name := range []string{target, path} { // the job's file may itself be a link
		if filepath.Base(name) == TreeFile && writerOf(name) != nil {
			return filepath.Dir(name)
		}
	}
	return ""
}

// IsOfOtherJob says whether a job wrote the source, in some other folder than dir.
func (s Source) IsOfOtherJob(dir string) bool {
	own, _ := os.Stat(filepath.Dir(s.Path))
	other, _ := os.Stat(dir)
	return s.run != nil && !os.SameFile(own, other)
}

// Trees returns the trees of a Newick file of any name, or none if the source may be a matrix.
func (s Source) Trees(ctx context.Context) ([]*tree.Tree, error) {
	named := slices.Contains([]string{".nwk", ".newick", ".tre", ".tree", ".treefile"}, strings.ToLower(filepath.Ext(input.UnpackedName(s.Path))))
	if !named && !startsAsTree(s.Path) {
		return nil, nil
	}
	var trees []*tree.Tree
	text, err := readNewick(s.Path)
	if err == nil {
		if trees, err = tree.ParseAll(text); err == nil {
			return trees, nil
		}
	}
	// A matrix starts in the same way if its first label is "(a, b)".
	if !named && !strings.HasSuffix(strings.TrimSpace(text), ";") {
		if m, err := s.Open(ctx); err == nil {
			m.Close()
			return nil, nil
		}
	}
	return nil, fmt.Errorf("%s: %w", s.Path, err)
}

// WhyNotMatrix improves the error of Open, if the source is a tree or a NEXUS file.
func (s Source) WhyNotMatrix(ctx context.Context, err error) error {
	switch trees, treeErr := s.Trees(ctx); {
	case trees != nil:
		return fmt.Errorf("%s is a Newick tree, and not a matrix; only allpairs tree reads one", s.Path)
	case errors.Is(treeErr, errNEXUS):
		return treeErr
	}
	return err
}

var (
	// newickStart matches any comments, and a bracket that holds more than one name.
	newickStart = regexp.MustCompile(`^(\s|\[[^]]*\])*\([^()]*[(,]`)
	nexusStart  = regexp.MustCompile(`^\s*(?i:#NEXUS)\s`)

	errNEXUS = errors.New("this is a NEXUS file; save its tree as Newick, or its distances as a table")
)

func startsAsTree(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	start, _ := readText(path, 64<<10)
	return newickStart.MatchString(start) || nexusStart.MatchString(start)
}

// ReadTree reads a Newick file of one tree.
func ReadTree(path string) (t *tree.Tree, err error) {
	text, err := readNewick(path)
	if err == nil {
		t, err = tree.Parse(text)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return t, nil
}

func readNewick(path string) (string, error) {
	const limit = 256 << 20
	switch text, err := readText(path, limit); {
	case err != nil:
		return "", err
	case strings.TrimSpace(text) == "":
		return "", errors.New("the file is empty")
	case nexusStart.MatchString(text):
		return "", errNEXUS
	case len(text) == limit:
		return "", fmt.Errorf("a file of trees may have at most %d MiB", limit>>20)
	default:
		return text, nil
	}
}

// readText returns a file's text, up to a limit.
func readText(path string, limit int64) (string, error) {
	file, err := input.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(input.Text(file), limit))
	return string(text), err
}
