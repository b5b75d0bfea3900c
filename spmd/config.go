package spmd

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"allpairs/internal/engine"
	"allpairs/internal/engine/catalog"
	"allpairs/internal/engine/output"
	"allpairs/internal/engine/pipeline"
	"allpairs/internal/engine/plan"
	"allpairs/internal/engine/schedule"
	"allpairs/internal/inputs/download"
	"allpairs/internal/sys/namefilter"
	"allpairs/io/input"
	"allpairs/io/matrix"
	"allpairs/placement"
)

// A config is Options, checked and divided among the stages of a job.
type config struct {
	kernels   []*engine.Kernel
	inputs    catalog.Inputs
	download  download.Options
	placement plan.Options
	pipeline  pipeline.Options
	output    output.Options
}

var exchangeModes = map[string]schedule.Exchange{"auto": schedule.WhileFaster, "on": schedule.Always, "off": schedule.WithinHosts}

func newConfig(o Options, kernels []Kernel) (c config, err error) {
	exchange, known := exchangeModes[cmp.Or(o.Exchange, "auto")]
	switch {
	case len(kernels) == 0:
		return c, errors.New("there is no kernel to run")
	case o.Output == "":
		return c, errors.New("give an output folder with -o DIR")
	case !known:
		return c, fmt.Errorf("--exchange takes auto, on or off, not %q", o.Exchange)
	case min(o.Replicas, o.Ranks, o.Threads) < 0 || min(o.ReadLimit, o.Memory) < 0:
		return c, errors.New("replicas, ranks, threads, memory and the read limit cannot be negative")
	}

	only, err := closestPairs(o)
	if err != nil {
		return c, err
	}
	if only != nil {
		// Distances are given as similarities for a limit on those.
		o.Format, o.Similarity = string(matrix.Pairs), o.Similarity || only.Similar && kernels[0].Spec().Distance
	}
	c.output = output.Options{Dir: o.Output, Similarity: o.Similarity, NoTree: o.NoTree, NoReport: o.NoReport, Overwrite: o.Overwrite, Only: only}
	if c.output.Formats, err = matrix.ParseFormats(cmp.Or(o.Format, string(matrix.TSV))); err != nil {
		return c, err
	}
	if c.output.Figure, err = figureOf(o, kernels); err != nil {
		return c, err
	}
	c.placement.Replicas, c.placement.NoExchange = o.Replicas, exchange == schedule.WithinHosts
	if c.placement.Method, err = placement.ParseMethod(cmp.Or(o.Placement, placement.Method{}.String())); err != nil {
		return c, err
	}
	if c.placement.Slices, err = plan.ParseSlices(o.Slices); err != nil {
		return c, err
	}
	interval := cmp.Or(os.Getenv("ALLPAIRS_CHECKPOINT"), "45s")
	checkpoint, err := time.ParseDuration(interval)
	if err != nil || checkpoint <= 0 {
		return c, fmt.Errorf("ALLPAIRS_CHECKPOINT=%s is not a time; write it like 45s or 5m", interval)
	}
	for _, k := range kernels {
		next := forEngine(k)
		if err := cmp.Or(checkSparse(o, only, next), checkKernel(o, next, c.kernels)); err != nil {
			return c, err
		}
		if err := c.placement.Slices.Check(next); err != nil {
			return c, err
		}
		c.kernels = append(c.kernels, next)
	}

	c.pipeline = pipeline.Options{
		Exchange: exchange, KeepsCopies: c.placement.KeepsCopies(), SkipBad: o.SkipBad, ReadLimit: o.ReadLimit, Checkpoint: checkpoint,
		MustStage: o.Scratch != "", Reread: len(kernels) > 1 || c.kernels[0].Replicates != nil,
	}
	if c.pipeline.Steal, err = steals(o, c); err != nil {
		return c, err
	}
	references := input.Request{Paths: o.Against, Extensions: c.kernels[0].Extensions, Only: o.Extension, Omit: o.Exclude, Exclude: o.Output}
	if reader, ok := kernels[0].(catalog.SequenceReader); ok {
		references.OtherExtensions = reader.OtherExtensions()
	} else if o.PerRecord {
		return c, fmt.Errorf("--per-record is for the cvtree kernel, and this job uses %s; leave it out", c.kernels[0].Name)
	}
	queries := references
	queries.Paths, queries.List, queries.ListDir = o.Inputs, o.List, o.ListDir
	if c.download, err = downloadOptions(o); err != nil {
		return c, err
	}
	queries.Download = c.download.Enabled()
	c.inputs = catalog.Inputs{Requests: []input.Request{queries}, SkipBad: o.SkipBad, PerRecord: o.PerRecord}
	if o.Against != nil {
		c.inputs.Requests = append(c.inputs.Requests, references)
	}
	c.inputs.Checker, _ = kernels[0].(catalog.Checker)
	_, err = namefilter.New(o.Extension, o.Exclude)
	return c, err
}

func downloadOptions(o Options) (download.Options, error) {
	d := download.Options{Command: o.Download, PerNode: o.DownloadsPerNode, Timeout: o.DownloadTimeout, Retries: o.DownloadRetries}
	switch {
	case d.Enabled() && o.PerRecord:
		return d, errors.New("--per-record has to read every file to list its records, so it cannot go with --download; download the files first")
	case d.Enabled() && o.ListDir != "":
		return d, errors.New("--list-dir is for a list of local files, so it cannot go with --download")
	}
	return d, cmp.Or(d.Check(), download.CheckArguments(slices.Concat(o.Inputs, o.Against, []string{o.List})...))
}

func checkKernel(o Options, k *engine.Kernel, earlier []*engine.Kernel) error {
	switch {
	case k.Name == "":
		return errors.New("the kernel's Spec has no Name")
	case slices.ContainsFunc(earlier, func(other *engine.Kernel) bool { return other.Variant == k.Variant }):
		return fmt.Errorf("%s is asked for twice", k.Variant)
	case o.Similarity && k.Similarity == nil:
		return fmt.Errorf("these %s values have no similarity form; leave out --similarity", k.Name)
	case k.Replicates != nil && (o.NoTree || o.Against != nil):
		return errors.New("resampling gives support to a tree, so it cannot go with --no-tree or --against")
	case o.Exchange == "on" && k.Local:
		return errors.New("--exchange on does not suit a command, which needs its files on each node; leave it out")
	}
	return nil
}
