package resultdir

import (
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

const maxNewick = 256 << 20

var (
	// newickStart matches any comments, and a bracket that holds more than one name.
	newickStart = regexp.MustCompile(`^(\s|\[[^]]*\])*\([^()]*[(,]`)
	nexusStart  = regexp.MustCompile(`^\s*(?i:#NEXUS)\s`)

	errNEXUS = errors.New("this is a NEXUS file; save its tree as Newick, or its distances as a table")
)

// Trees returns the trees of a Newick file or pipe, or none if the source may be a matrix.
func (s Source) Trees() ([]*tree.Tree, error) {
	named := slices.Contains([]string{".nwk", ".newick", ".tre", ".tree", ".treefile"}, strings.ToLower(filepath.Ext(input.UnpackedName(s.Path))))
	if !named && !s.startsAsTree() {
		return nil, nil
	}
	trees, sure, err := s.parseTrees()
	if !named && !sure {
		return nil, nil
	}
	return trees, err
}

// whyNotMatrix returns an error if the source starts as a tree does. Unless it
// is sure, that error is only for when the source proves to be no matrix either.
func (s Source) whyNotMatrix() (sure bool, err error) {
	if !s.startsAsTree() {
		return false, nil
	}
	if _, sure, err = s.parseTrees(); err == nil {
		err = fmt.Errorf("%s is a Newick tree, and not a matrix; only allpairs tree reads one", s.Path)
	}
	return sure, err
}

func (s Source) startsAsTree() bool {
	start, _ := s.text(64 << 10)
	return newickStart.MatchString(start) || nexusStart.MatchString(start)
}

// parseTrees is sure that the source is no matrix only if it also ends as a tree
// does. A matrix starts in the same way if its first label is "(a, b)".
func (s Source) parseTrees() (trees []*tree.Tree, sure bool, err error) {
	text, err := s.text(maxNewick)
	switch {
	case err != nil:
	case strings.TrimSpace(text) == "":
		err = errors.New("the file is empty")
	case nexusStart.MatchString(text):
		err = errNEXUS
	case len(text) == maxNewick:
		err = fmt.Errorf("a file of trees may have at most %d MiB", maxNewick>>20)
	default:
		trees, err = tree.ParseAll(text)
	}
	if err != nil {
		return nil, err == errNEXUS || strings.HasSuffix(strings.TrimSpace(text), ";"), fmt.Errorf("%s: %w", s.Path, err)
	}
	return trees, true, nil
}

// ReadTree reads a Newick file of one tree.
func ReadTree(path string) (*tree.Tree, error) {
	trees, _, err := Source{Path: path}.parseTrees()
	if err != nil {
		return nil, err
	}
	if len(trees) > 1 {
		return nil, fmt.Errorf("%s has %d trees, and should have one", path, len(trees))
	}
	return trees[0], nil
}

// text returns the source's text up to a limit, and leaves it to be read again.
func (s Source) text(limit int64) (string, error) {
	var stored io.Reader
	if s.pipe != nil {
		stored = s.pipe.peek(maxNewick)
	} else {
		file, err := os.Open(s.Path)
		if err != nil {
			return "", errors.Unwrap(err)
		}
		defer file.Close()
		stored = file
	}
	contents, err := input.Decompress(stored)
	if err != nil {
		return "", err
	}
	var text strings.Builder
	_, err = io.Copy(&text, io.LimitReader(input.Text(contents), limit))
	return text.String(), err
}
