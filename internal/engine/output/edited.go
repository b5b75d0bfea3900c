package output

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"allpairs/cvtree/tree"
	"allpairs/internal/engine/catalog"
	"allpairs/internal/result/record"
	"allpairs/internal/sys/outfile"
)

// This file looks after a tree.nwk that the user has rooted or otherwise changed.

func hashTree(newick string) string { return fmt.Sprintf("%016x", xxh3.HashString(newick)) }

// hasEditedTree reports whether the folder's tree.nwk may not be what a job wrote.
func (f *lockedFolder) hasEditedTree() bool {
	path := filepath.Join(f.Dir, treeFile)
	info, err := os.Lstat(path)
	if err != nil || !slices.Contains(f.Files(), treeFile) {
		return false
	}
	text, _ := os.ReadFile(path)
	if f.TreeHash() != "" {
		return hashTree(string(text)) != f.TreeHash()
	}
	// The first release saved no hash. Its trees are unrooted, and older than run.json.
	if run, err := os.Stat(filepath.Join(f.Dir, record.FileName)); err != nil || info.ModTime().After(run.ModTime()) {
		return true
	}
	t, err := tree.Parse(string(text))
	return err != nil || len(t.Nodes[t.Root()].Children) != min(3, len(t.Leaves()))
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
	return f.setAside(treeFile, "you may have changed it, and this job does not make the same tree")
}

// saveTree writes the job's tree, which is "" if it has none. The user's version
// of the same tree stays instead, and that of any other is renamed.
func (f *Folder) saveTree(c catalog.Catalog, newick string) error {
	path := filepath.Join(f.locked.Dir, treeFile)
	if old, _ := os.ReadFile(path); f.editedTree && string(old) != newick {
		if f.keptTree = f.editedTreeIsCurrent(c, newick); !f.keptTree {
			if err := f.locked.setEditedTreeAside(); err != nil {
				return err
			}
		}
	}
	if f.keptTree || newick != "" {
		f.written = append(f.written, treeFile)
	}
	if newick == "" || f.keptTree && f.locked.TreeHash() != "" {
		return nil
	}
	if err := f.locked.SaveTreeHash(hashTree(newick)); err != nil || f.keptTree {
		return err
	}
	return outfile.WriteBytes(path, []byte(newick))
}

// editedTreeIsCurrent reports whether the user's tree was made from the job's
// matrix, and from its replicates if it has any. A job that asks for a root
// keeps only a tree that the user made from that same rooted tree.
func (f *Folder) editedTreeIsCurrent(c catalog.Catalog, newick string) bool {
	switch saved := f.locked.TreeHash(); {
	case saved == hashTree(newick):
		return true
	case f.failed > 0 || f.wantsRoot() || !f.earlier.hadFiles(c):
		return false
	default:
		return f.replicates == 0 || saved == "" && f.replicates == f.earlier.replicates
	}
}
