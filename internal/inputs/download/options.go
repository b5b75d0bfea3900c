package download

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"allpairs/internal/rank/shell"
	"allpairs/internal/sys/remote"
)

// The defaults of Options.
const (
	DefaultPerNode = 4
	DefaultTimeout = 30 * time.Minute
	DefaultRetries = 3
)

// Options are the user's choices. A zero value asks for the default.
type Options struct {
	Command string // with {url} and {out}; a job without one downloads nothing
	PerNode int    // downloads at once
	Timeout time.Duration
	Retries *int
}

// Enabled is the value for input.Request.Download.
func (o Options) Enabled() bool { return o.Command != "" }

// AtOnce is the most downloads that a node runs at once.
func (o Options) AtOnce() int { return cmp.Or(o.PerNode, DefaultPerNode) }

func (o Options) attempts() int { return 1 + *cmp.Or(o.Retries, new(DefaultRetries)) }

// Check refuses options that cannot work. It touches no file.
func (o Options) Check() error {
	switch {
	case !o.Enabled() && o != Options{}:
		return errors.New("--downloads-per-node, --download-timeout and --download-retries need --download COMMAND")
	case !o.Enabled():
		return nil
	case o.PerNode < 0 || o.Timeout < 0 || o.attempts() < 1:
		return errors.New("the number of downloads, their time-out and their retries cannot be negative")
	}
	_, err := o.template()
	return err
}

func (o Options) template() (*shell.Template, error) {
	// Otherwise "curl {url} | gzip > {out}" would succeed with half a file.
	t, err := shell.Parse("set -o pipefail; "+o.Command, "url", "out", "tmp")
	if err != nil {
		return nil, fmt.Errorf("--download: %w", err)
	}
	if !t.Uses("url") || !t.Uses("out") {
		return nil, errors.New("--download needs both {url} and {out}, as in 'curl -fsSL {url} -o {out}'")
	}
	return t, nil
}

// CheckArguments refuses a URL where the command line takes a path. Other users
// can read a command line, and run.json and batch scripts hold it.
func CheckArguments(paths ...string) error {
	for _, path := range paths {
		if IsURL(path) {
			start, _, _ := strings.Cut(remote.Safe(path), "/") // the rest may be a mistyped password
			return fmt.Errorf("the argument that starts %.40q is a URL, which a command line cannot keep secret; "+
				"write the inputs' URLs in a local file, and give that with --list FILE --download COMMAND", start)
		}
	}
	return nil
}

// IsURL reports whether an argument is a URL, or a remote name with secrets. A local file may have any name.
func IsURL(arg string) bool {
	if !remote.IsURL(arg) && (!remote.IsName(arg) || remote.Safe(arg) == arg) {
		return false
	}
	_, err := os.Lstat(arg)
	return err != nil
}

// HideCommand returns a command line that can be saved. It lacks the value of --download, which may hold a token.
func HideCommand(args []string) []string {
	const hidden = "(not recorded)"
	isFlag := func(arg string) bool { return arg == "--download" || arg == "-download" }
	args = slices.Clone(args)
	for i, arg := range args {
		if name, _, hasValue := strings.Cut(arg, "="); isFlag(name) && hasValue {
			args[i] = name + "=" + hidden
		} else if isFlag(arg) && i+1 < len(args) {
			args[i+1] = hidden
		}
	}
	return args
}
