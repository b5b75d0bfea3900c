package sizing

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"math/bits"
	"os"
	"path/filepath"
	"slices"
	"sort"

	"allpairs/internal/engine"
	"allpairs/internal/engine/blob"
	"allpairs/internal/inputs/badfiles"
	"allpairs/internal/inputs/index"
	"allpairs/internal/inputs/records"
	"allpairs/internal/rank"
	"allpairs/internal/rank/clock"
	"allpairs/internal/result/record"
	"allpairs/io/input"
	"allpairs/io/stage"
)

// The sample is small enough for a login node.
const (
	leastSampled, mostSampled = 3, 256 // files
	sampleBytes               = 64 * mebibyte
	sampleMemory              = 512 * mebibyte
)

// A sample is some of a job's files, spread over their sizes.
type sample struct {
	files   []input.File
	weights []int64 // by file
	bySize  []int   // all local files, smallest first
	head    int64   // how much is read of a larger file, if the kernel can do without the rest
	chosen  []int   // smallest first
}

// newSample takes files at even steps through the list by size, and in turn at
// even steps through its bytes, since a few large files can outweigh all the rest.
// The steps halve until the sample is full. The same files give the same sample.
// Expansion is the kernel's hint, and keeps the items within about sampleMemory.
func newSample(files []input.File, expansion float64) sample {
	sizes, full := weights(files), min(sampleBytes, int64(sampleMemory/max(expansion, 1)))
	s := sample{files: files, weights: sizes, head: full / 2}
	for file, f := range files {
		if !f.IsRemote() {
			s.bySize = append(s.bySize, file)
		}
	}
	if s.bySize == nil {
		return s
	}
	slices.SortStableFunc(s.bySize, func(a, b int) int { return cmp.Compare(sizes[a], sizes[b]) })
	upTo, total := make([]float64, len(s.bySize)), 0.0
	for at, file := range s.bySize {
		total += float64(sizes[file])
		upTo[at] = total
	}

	var places []int
	var bytes int64
	for step := range 4 * mostSampled {
		fraction := float64(bits.Reverse16(uint16(step/2+1))) / (1 << 16)
		at := int(fraction * float64(len(s.bySize)))
		if step%2 == 1 {
			at = sort.SearchFloat64s(upTo, fraction*total)
		}
		if len(places) == mostSampled || len(places) >= leastSampled && bytes >= full {
			break
		}
		if !slices.Contains(places, at) {
			places, bytes = append(places, at), bytes+min(sizes[s.bySize[at]], s.head)
		}
	}
	for _, at := range slices.Sorted(slices.Values(places)) {
		s.chosen = append(s.chosen, s.bySize[at])
	}
	return s
}

// costs are what one kernel makes of each of a job's files.
type costs struct {
	item []int64 // bytes, by file

	sampled int     // files
	spread  float64 // the relative standard deviation of an item's size, among files of one size
	guessed float64 // the factor that allows for sizes that are only guessed

	// These are nil unless the kernel has been timed.
	own, replicate *speed
}

// A trial is one file that a kernel has prepared.
type trial struct {
	file             int
	weight           int64 // of the part that was read
	item             *blob.Blob
	kind             string
	stage, preparing float64 // CPU seconds
}

// try runs a kernel on the sample. Without a usable file it goes by the kernel's hints.
func (s sample) try(ctx context.Context, k *engine.Kernel, timed bool) (c costs, notes []string) {
	c = costs{item: make([]int64, len(s.files)), guessed: 1}
	for file, f := range s.files {
		c.item[file] = int64(float64(f.Weight()) * k.Expansion)
	}
	if k.Local || s.chosen == nil {
		return c, nil
	}
	if k.Sampling != nil {
		notes = append(notes, "to measure the error of --sample, one rank also compares 2 to 16 files exactly; the estimate leaves out that time, and any scratch that it takes")
	}
	err := s.withTrials(ctx, k, func(trials []trial, bad error) (err error) {
		if bad != nil {
			notes = append(notes, "the job may refuse an input of the sample: "+bad.Error())
		}
		c.item, c.sampled, c.spread = s.itemSizes(k, trials), len(trials), spread(trials)
		if slices.ContainsFunc(trials, func(t trial) bool { return t.weight < s.weights[t.file] }) {
			c.guessed = 1.2 // xz packs DNA that much better than Weight supposes
			notes = append(notes, "only the start of large files was tried, so the estimate is rough")
		}
		if timed {
			c.own, err = s.speed(ctx, k, trials)
		}
		return err
	})
	if err == nil && timed && k.Replicates != nil {
		err = s.withTrials(ctx, k.Replicates[0], func(trials []trial, _ error) (err error) {
			c.replicate, err = s.speed(ctx, k.Replicates[0], trials)
			return err
		})
	}
	if err != nil {
		c.own = nil
		notes = append(notes, "the estimate is only a guess, because the trial of the inputs failed: "+err.Error())
	}
	return c, notes
}

// withTrials prepares the sample, and calls use with the files that were good, if
// any were, and the error of one that was not. The items last until use returns.
func (s sample) withTrials(ctx context.Context, k *engine.Kernel, use func(trials []trial, bad error) error) error {
	dir, err := os.MkdirTemp("", "allpairs-sample-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	listed := s.files
	if s.files, err = s.withRecordsAsFiles(ctx, dir); err != nil {
		return err
	}
	arena := blob.NewArena(dir, min(sampleMemory, rank.MachineMemory()/4))
	defer arena.Close()
	items := arena.NewWriter()

	// The first call makes buffers, which would swamp the time of tiny files.
	if s.weights[s.chosen[0]] < mebibyte {
		s.prepare(ctx, k, s.chosen[0], dir, items)
	}
	var trials []trial
	var bad error
	for _, file := range s.chosen {
		if t, err := s.prepare(ctx, k, file, dir, items); err != nil {
			p := records.Problem(listed[file], records.Renumber(listed[file], err.Error()))
			bad = fmt.Errorf("%s: %s", badfiles.ShowPath(p.Path), p.Cause)
		} else {
			trials = append(trials, t)
		}
	}
	if trials == nil {
		return bad
	}
	return use(trials, bad)
}

// withRecordsAsFiles returns the inputs, with a file under dir in place of each chosen record.
func (s sample) withRecordsAsFiles(ctx context.Context, dir string) ([]input.File, error) {
	inOrder := slices.DeleteFunc(slices.Sorted(slices.Values(s.chosen)), func(file int) bool { return !s.files[file].IsRecord() })
	if len(inOrder) == 0 {
		return s.files, nil
	}
	dir, err := os.MkdirTemp(dir, "records") // apart from the copies that prepare makes
	if err != nil {
		return nil, err
	}
	var chosen []input.File
	for _, file := range inOrder {
		chosen = append(chosen, s.files[file])
	}
	written, err := records.Sample(ctx, dir, chosen)
	files := slices.Clone(s.files)
	for i, f := range written {
		files[inOrder[i]] = f
	}
	return files, err
}

// prepare stages a file in dir and prepares it, as a rank would.
func (s sample) prepare(ctx context.Context, k *engine.Kernel, file int, dir string, items *blob.Writer) (t trial, err error) {
	f := s.files[file]
	in := &engine.Input{Label: f.Label, Path: filepath.Join(dir, filepath.Base(f.Path)), Scratch: dir, Memory: sampleMemory}
	if k.PrepareMemory == nil {
		in.Memory = max(in.Memory, 8*f.Weight())
	}
	defer os.Remove(in.Path)
	t = trial{file: file, weight: max(f.Weight(), 1)}
	prepare := func() { err = k.Prepare(ctx, in, items) }
	switch {
	case f.IsIndexed():
		var vectors index.Reader
		defer vectors.Close()
		prepare = func() { err = vectors.Copy(ctx, items, f.Indexed.Dir, index.LocationOf(f)) }
	case k.LargestItem != nil && t.weight > s.head:
		t.preparing = cpuSeconds(func() { t.weight, err = s.unpackHead(f, in.Path) })
	default:
		t.stage = cpuSeconds(func() { _, err = stage.Copy(ctx, f, in.Path, nil) })
	}
	if err != nil {
		return t, err
	}
	t.preparing += cpuSeconds(prepare)
	item, scratchErr := items.Finish()
	if err = cmp.Or(err, scratchErr); err != nil {
		return t, err
	}
	facts, err := k.Describe(engine.Item{Label: f.Label, Blob: item})
	t.item, t.kind = item, facts.Kind
	return t, err
}

// unpackHead writes the start of a file's contents, and returns the weight that they stand for.
func (s sample) unpackHead(f input.File, to string) (weight int64, err error) {
	contents, err := input.Open(f.Path)
	if err != nil {
		return 0, err
	}
	defer contents.Close()
	head, err := os.Create(to)
	if err != nil {
		return 0, err
	}
	if weight, err = io.CopyN(head, contents, s.head); err == io.EOF {
		weight, err = f.Weight(), nil
	}
	return weight, errors.Join(err, head.Close())
}

// like returns the trial that stands for a file: its own, or else the one nearest
// in size. Scale is how many times larger the file is than what that trial read.
func (s sample) like(trials []trial, file int) (t trial, scale float64) {
	weight, weightAt := s.weights[file], func(at int) int64 { return s.weights[trials[at].file] }
	at := sort.Search(len(trials), func(i int) bool { return weightAt(i) >= weight })
	sameSize := trials[at:sort.Search(len(trials), func(i int) bool { return weightAt(i) > weight })]
	switch own, found := slices.BinarySearchFunc(sameSize, file, func(t trial, file int) int { return t.file - file }); {
	case found:
		at += own
	case len(sameSize) > 0:
		at += file % len(sameSize)
	case at == len(trials), at > 0 && float64(weight)/float64(weightAt(at-1)) < float64(weightAt(at))/float64(weight):
		at--
	}
	return trials[at], float64(max(weight, 1)) / float64(trials[at].weight)
}

// itemSizes scales each file's item from that of the trial like it.
func (s sample) itemSizes(k *engine.Kernel, trials []trial) []int64 {
	sizes := make([]int64, len(s.files))
	for file := range sizes {
		t, scale := s.like(trials, file)
		size := float64(t.item.Size) * scale
		if k.LargestItem != nil && scale > 1 {
			size = min(size, max(k.LargestItem(t.kind), float64(t.item.Size)))
		}
		sizes[file] = int64(math.Ceil(size))
	}
	return sizes
}

// spread compares trials that are next to each other in size, so that a trend with
// size does not count. Large items count for more, as they do in a sum.
func spread(trials []trial) float64 {
	var squares, total float64
	for i := 1; i < len(trials); i++ {
		a, b := trials[i-1], trials[i]
		difference := math.Log(float64(max(b.item.Size, 1)) / float64(b.weight) * float64(a.weight) / float64(max(a.item.Size, 1)))
		squares, total = squares+float64(a.item.Size)*difference*difference/2, total+float64(a.item.Size)
	}
	return math.Sqrt(squares / max(total, 1))
}

// cpuSeconds times work by its thread's clock, which other users of a login node hardly affect.
func cpuSeconds(work func()) float64 {
	c := clock.New()
	stop := c.Track(record.Plan)
	work()
	stop()
	return c.Timings()[record.Plan].CPU
}
