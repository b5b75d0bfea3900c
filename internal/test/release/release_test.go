// Package release checks today's program against what each release promised: its Go
// API, its command line, its run.json and the folders that it wrote.
//
// A release is built from the repository's history, so nothing that stands for
// it can be edited to make a test pass.
package release

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"allpairs/internal/test/testbed"
)

// releases are the commits that users may have. Add to them, and never remove one.
var releases = []string{"81270755b3628596f4062f6648c414170d86ba2e"}

// A version is a checkout, and the program built from it.
type version struct{ source, binary string }

func TestPromisesAreKept(t *testing.T) {
	today := version{testbed.Root(t), testbed.Binary(t)}
	for _, commit := range releases {
		t.Run(commit[:7], func(t *testing.T) {
			release := checkOut(t, commit)
			t.Run("Go API", func(t *testing.T) { checkAPI(t, release, today) })
			t.Run("command line", func(t *testing.T) { checkCommand(t, release, today) })
			t.Run("folders", func(t *testing.T) { checkFolders(t, release, today) })
		})
	}
}

func checkOut(t *testing.T, commit string) version {
	git, dir := testbed.Need(t, "git"), t.TempDir()
	archive := filepath.Join(dir, "source.tar")
	if exec.Command(git, "-C", testbed.Root(t), "archive", "-o", archive, commit).Run() != nil {
		testbed.Lacks(t, "a clone whose history has commit "+commit)
	}
	testbed.Succeed(t, testbed.Command(t, "tar", "-xf", archive, "-C", dir))

	// These are the flags of packaging/build, so both share Go's build cache,
	// whatever this folder is called.
	v := version{dir, filepath.Join(dir, "allpairs")}
	build := testbed.Command(t, "go", "build", "-trimpath", "-buildvcs=false", "-o", v.binary, ".")
	build.Dir, build.Env = dir, append(os.Environ(), "CGO_ENABLED=0")
	testbed.Succeed(t, build)
	return v
}

// run runs the program in a folder.
func (v version) run(t *testing.T, dir string, args ...string) testbed.Result {
	t.Helper()
	cmd := testbed.Command(t, v.binary, args...)
	cmd.Dir = dir
	return testbed.Succeed(t, cmd)
}
