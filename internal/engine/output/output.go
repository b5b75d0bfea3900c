// Package output claims a job's output folders, and writes all that is in them
// but the journals. Every rank calls it, and rank 0 alone touches the files.
//
// An earlier job's outputs stay until the new matrix is complete. run.json is
// removed first and written last, so a folder that has one is whole.
package output

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"allpairs/internal/engine"
	"allpairs/internal/engine/catalog"
	"allpairs/internal/engine/results"
	"allpairs/internal/rank"
	"allpairs/internal/rank/budget"
	"allpairs/internal/result/figure"
	"allpairs/internal/result/folder"
	"allpairs/internal/result/recommend"
	"allpairs/internal/result/record"
	"allpairs/internal/result/report"
	"allpairs/internal/result/resultdir/sparse"
	"allpairs/internal/sys/exit"
	"allpairs/io/matrix"
	"allpairs/spmd/comm"
)

// The outputs that are not matrices, beside the report and run.json.
const (
	treeFile         = "tree.nwk"
	labelledTreeFile = figure.LabelledTreeFile
	replicatesFile   = "replicates.nwk"
	failuresFile     = "failures.tsv"

	// partialPairsFile stands in for a sparse job's pairs.tsv while some pairs have failed.
	partialPairsFile = sparse.PartialFile
)

// Options say what a job writes, and where.
type Options struct {
	Dir                                     string
	Formats                                 []matrix.Format
	Similarity, NoTree, NoReport, Overwrite bool

	// Only makes the job sparse: it writes these pairs, and no matrix or tree.
	Only *matrix.Closest

	// Figure is nil unless the job has metadata or a root.
	Figure *record.Figure
}

// Folders are a job's output folders: one for each kernel and, if there are
// several, the one that holds them.
type Folders struct {
	Each []*Folder

	overwrite bool
	locked    []*lockedFolder // on rank 0, the outer one first
	discard   bool            // some have results that go when the inputs are accepted
	accepted  bool
	widened   *widening // on rank 0, if the folder held one of the kernels' results

	figure *figure.Figure // on rank 0, if Options has one

	recommendation      string // on rank 0, the first that any folder has made
	recommendedStealing bool
}

// A Folder is where one kernel's outputs go. Its exported methods, but for CheckSpace and Recommend, are collective.
type Folder struct {
	Journals results.Journals

	job         *Folders
	rt          *rank.Runtime
	options     Options
	budget      budget.Budget
	kernel      *engine.Kernel
	foldersLeft int // how many of the job's folders are filled after this one

	// Only rank 0 has these.
	locked               *lockedFolder
	earlier              earlierJob
	written              []string
	editedTree, keptTree bool // tree.nwk may be the user's version; it stays
	pairsInSavedTrees    int64
	replicates           int
	estimate             *record.Estimate
	sparse               *record.Sparse
	byDistance           recommend.Pairs
	advice               record.Advice
	failed               int64 // pairs
	failure              error
}

// Claim locks the folders for a job, and refuses any that holds another job's
// results or has a file in the way. It changes no result, and Close
// puts back any that it has moved unless Accept came between. Follow it with Close,
// even if it fails.
func Claim(ctx context.Context, rt *rank.Runtime, o Options, b budget.Budget, kernels []*engine.Kernel, c catalog.Catalog) (*Folders, error) {
	all := &Folders{overwrite: o.Overwrite}
	for i, k := range kernels {
		all.Each = append(all.Each, &Folder{job: all, rt: rt, options: o, budget: b, kernel: k, foldersLeft: len(kernels) - 1 - i})
	}
	type state struct {
		Journals []results.Journals
		Discard  bool
	}
	found, err := rank.FromRoot(ctx, rt, record.Plan, func(context.Context) (s state, err error) {
		if all.figure, err = openFigure(rt, o.Figure, c); err != nil {
			return s, err
		}
		if err := all.lock(rt, o, kernels, c); err != nil {
			return s, err
		}
		run := time.Now().UTC().Format("20060102T150405.000000000")
		for _, f := range all.Each {
			dir, err := filepath.Abs(f.locked.Dir)
			if err != nil {
				return s, exit.Refuse(err)
			}
			s.Journals, s.Discard = append(s.Journals, results.Journals{Dir: dir, Run: run, Earlier: f.locked.reusableJournals()}), s.Discard || f.locked.discard
		}
		return s, nil
	})
	for i, journals := range found.Journals {
		journals.Only = o.Only
		all.Each[i].Journals = journals
	}
	all.discard = found.Discard || err != nil
	if err != nil {
		return all, err
	}
	return all, warnIfNotShared(rt, found.Journals[0].Dir)
}

// warnIfNotShared names a host that lacks the output folder. The job still gives
// the right matrix, as each rank gathers from its own journal.
func warnIfNotShared(rt *rank.Runtime, dir string) error {
	visible, err := rank.Gather(rt, record.Plan, folder.IsVisible(dir))
	if i := slices.Index(visible, false); i >= 0 {
		rt.Note(fmt.Sprintf("%s does not see the output folder %s, so its pairs are saved on its own disk, and a later job may compute them again; mount the folder there", rt.Members[i].Host, dir))
	}
	return err
}

func (all *Folders) lock(rt *rank.Runtime, o Options, kernels []*engine.Kernel, c catalog.Catalog) error {
	var subfolders []string
	for _, k := range kernels {
		subfolders = append(subfolders, k.Variant+"/")
		for _, format := range o.Formats {
			if err := format.Check(c.Layout(k)); err != nil {
				return exit.Refuse(err)
			}
		}
	}
	if len(kernels) == 1 {
		return all.lockFor(all.Each[0], o.Dir, c, false)
	}

	outer := claim{settings: func(kind string) map[string]string { return commonSettings(kernels, kind) }, names: subfolders, overwrite: o.Overwrite, note: rt.Note}
	if !o.Overwrite {
		outer.widens = kernels
	}
	locked, err := lockFolder(o.Dir, outer)
	if err != nil {
		return err
	}
	all.locked = append(all.locked, locked)
	held := kernelWith(locked.Settings(), outer.widens)
	for _, f := range all.Each {
		if err := all.lockFor(f, filepath.Join(o.Dir, f.kernel.Variant), c, f.kernel == held); err != nil {
			return err
		}
	}
	return nil
}

// lockFor locks a kernel's folder. With widen, it moves the outer folder's results in.
func (all *Folders) lockFor(f *Folder, dir string, c catalog.Catalog, widen bool) (err error) {
	want := claim{
		settings: f.kernel.Settings, names: f.outputNames(c), ifFailed: []string{matrix.PartialFile, failuresFile},
		overwrite: f.options.Overwrite, note: f.rt.Note,
	}
	if f.options.Only != nil {
		want.ifFailed = []string{partialPairsFile, failuresFile}
	}
	if f.kernel.Local {
		want.program = folder.FindProgram(f.kernel.CommandWords)
	}
	if f.locked, err = lockFolder(dir, want); err != nil {
		return err
	}
	all.locked = append(all.locked, f.locked)
	for _, warning := range f.locked.Warnings {
		f.rt.Warn(warning)
	}
	if err := f.checkMetadataStays(); err != nil {
		return err
	}
	if widen {
		w := widening{all.locked[0], f.locked}
		if err := w.do(); err != nil {
			return err
		}
		all.widened = &w
	}
	return f.locked.checkNothingInTheWay()
}

// commonSettings are those of a folder with a sub-folder for each kernel. They
// leave the user free to ask for more sub-folders later.
func commonSettings(kernels []*engine.Kernel, kind string) map[string]string {
	common := kernels[0].Settings(kind)
	for _, k := range kernels[1:] {
		other := k.Settings(kind)
		for name, value := range common {
			if other[name] != value {
				common[name] = folder.Several
			}
		}
	}
	return common
}

func (f *Folder) outputNames(c catalog.Catalog) []string {
	names := []string{record.FileName}
	for _, format := range f.options.Formats {
		names = append(names, format.Files()...)
	}
	if f.wantsTree(c) {
		names = append(names, treeFile)
		if f.wantsLabelledTree() {
			names = append(names, labelledTreeFile)
		}
	}
	if f.kernel.Replicates != nil {
		names = append(names, replicatesFile)
	}
	if !f.options.NoReport {
		names = append(names, report.FileName)
	}
	return names
}

// Overwriting reports whether earlier results are yet to be discarded.
func (all *Folders) Overwriting() bool { return all.discard && !all.accepted }

// Accept takes the folders over, once the inputs have proved good. It takes all
// at once, so that --overwrite is never half done. It is not collective.
func (all *Folders) Accept(c catalog.Catalog) error {
	if all.accepted {
		return nil
	}
	for _, f := range all.locked {
		if err := f.takeOver(c.Kind()); err != nil {
			return err
		}
	}
	if w := all.widened; w != nil {
		all.Each[0].rt.Warn(fmt.Sprintf("the results that were in %s are now in %s", w.outer.Dir, w.inner.Dir))
	}
	all.accepted = true
	return nil
}

// Close unlocks the folders. It returns the job's verdict: err, or else that
// some pairs or the rooting failed, with advice if running the same command again would lose work.
func (all *Folders) Close(err error) error {
	if all.widened != nil && !all.accepted {
		err = errors.Join(err, all.widened.undo())
	}
	for _, f := range all.locked {
		f.Close()
	}
	if err == nil {
		for _, f := range all.Each {
			err = errors.Join(err, f.failure)
		}
	}
	if status := exit.Status(err); all.overwrite && !all.Overwriting() && (status == exit.Failed || status == exit.Stopped) && !errors.Is(err, comm.ErrOutOfStep) {
		return folder.WithoutOverwrite(err)
	}
	return err
}
