package spmd

import (
	"io"
	"time"

	"allpairs/internal/sys/exit"
)

// Options describe a job. Each field means what the like-named flag of
// "allpairs run" does, and its zero value is that flag's default.
type Options struct {
	Inputs  []string // files and folders
	List    string
	ListDir string
	Against []string
	SkipBad bool

	PerRecord bool // only for the cvtree kernel

	// Download is the command that fetches the URLs and remote names in List.
	Download         string
	DownloadsPerNode int
	DownloadTimeout  time.Duration
	DownloadRetries  *int

	Extension []string // such as "faa"
	Exclude   []string // shell patterns

	Output     string
	Format     string // such as "tsv,npy"
	Similarity bool
	NoTree     bool
	NoReport   bool
	Overwrite  bool

	// Any of these makes the job sparse: it keeps only the closest pairs, and writes pairs.tsv.
	MaxDistance, MinSimilarity *float64
	Nearest                    int

	// These name, colour and root the tree.
	Metadata, IDColumn  string
	LabelBy, OutgroupBy string
	ColorBy, Outgroup   []string
	Midpoint            bool

	Schedule  string // "static" or "steal"
	Placement string // "design", "greedy", "everywhere" or "hadoop:R"
	Replicas  int
	Exchange  string // "auto", "on" or "off"
	Slices    string // a number, or "auto"
	ReadLimit int64  // bytes a second for each host

	Ranks         int // in this process, with no launcher
	Threads       int
	Memory        int64 // bytes for each rank
	Scratch       string
	MPILibrary    string
	SeparateHosts bool

	Quiet bool
	Log   io.Writer // for progress and errors; os.Stderr if nil
}

// Check returns the error that Run would give for these options and kernels
// before it looks at any file. It starts no ranks.
func (o Options) Check(kernels ...Kernel) error {
	_, err := newConfig(o, kernels)
	return exit.Refuse(err)
}
