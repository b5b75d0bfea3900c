package output

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"allpairs/cvtree/tree"
	"allpairs/internal/sys/outfile"
)

// This file looks after a tree.nwk that the user has rooted or otherwise changed.

func hashTree(newick string) string { return fmt.Sprintf("%016x", xxh3.HashString(newick)) }

// hasEditedTree reports whether the folder's tree.nwk is no longer what a job wrote.
func (f *lockedFolder) hasEditedTree() bool {
	text, err := os.ReadFile(filepath.Join(f.Dir, treeFile))
	if errors.Is(err, fs.ErrNotExist) || !slices.Contains(f.Files(), treeFile) {
		return false
	}
	if f.TreeHash() != "" {
		return hashTree(string(text)) != f.TreeHash()
	}
	// The first release saved no hash. Its trees are unrooted, and written as ours are.
	t, err := tree.Parse(string(text))
	return err != nil || t.Newick() != string(text) || len(t.Nodes[t.Root()].Children) != min(3, len(t.Leaves()))
}

// setAside renames a file that is in the way and may be the user's, and says so.
func (f *lockedFolder) setAside(name, because string) error {
	extension := filepath.Ext(name)
	newName, err := f.SetAside(strings.TrimSuffix(name, extension), extension)
	if err == nil {
		f.claim.note(fmt.Sprintf("%s is now %s, because %s", filepath.Join(f.Dir, name), newName, because))
	}
	return err
}

func (f *lockedFolder) setEditedTreeAside() error {
	return f.setAside(treeFile, "you had changed it, and it was made from other results than this job's")
}

// saveTree writes the job's tree, unless the user's version of it was kept.
func (f *Folder) saveTree(newick string) error {
	if f.keptTree && !f.editedTreeIsCurrent(newick) {
		if err := f.locked.setEditedTreeAside(); err != nil {
			return err
		}
		f.keptTree = false
	}
	if err := f.locked.SaveTreeHash(hashTree(newick)); err != nil || f.keptTree {
		return err
	}
	return outfile.WriteBytes(filepath.Join(f.locked.Dir, treeFile), []byte(newick))
}

// editedTreeIsCurrent reports whether the user's tree, of the same files as this
// job's, has all that the job's has.
func (f *Folder) editedTreeIsCurrent(newick string) bool {
	hadSupport := f.earlier.replicates > 0
	switch {
	case hadSupport && f.kernel.Replicates == nil:
		return true
	case f.locked.TreeHash() != "":
		return f.locked.TreeHash() == hashTree(newick)
	}
	return f.earlier.replicates == len(f.kernel.Replicates)
}
