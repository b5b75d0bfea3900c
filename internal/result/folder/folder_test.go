package folder

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"allpairs/internal/sys/exit"
	"allpairs/internal/test/testbed"
)

// anyJob has whatever settings the folder has.
var anyJob = Claim{Settings: func(saved map[string]string) (map[string]string, error) { return saved, nil }}

func open(t *testing.T, dir string) *Folder {
	t.Helper()
	f, err := Open(dir, anyJob)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(f.Close)
	return f
}

func refused(t *testing.T, err error, words ...string) {
	t.Helper()
	for _, w := range words {
		if exit.Status(err) != exit.Refused || !strings.Contains(err.Error(), w) {
			t.Errorf("got %v, want a refusal that says %q", err, w)
		}
	}
}

func TestOneJobAtATime(t *testing.T) {
	dir := t.TempDir()
	first := open(t, dir)
	_, err := Open(dir, anyJob)
	refused(t, err, "in use")
	first.Close()
	open(t, dir)
}

// Another process must do the asking, because fcntl locks never conflict within one.
func TestBothKindsOfLockAreTakenAndObeyed(t *testing.T) {
	for _, kind := range []string{"flock", "lockf"} {
		dir := t.TempDir()
		holder := func() *exec.Cmd {
			return testbed.Command(t, testbed.Python(t), "-c", `import fcntl, sys
file = open(sys.argv[1], "a")
fcntl.`+kind+`(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
print("held", flush=True)
sys.stdin.read()`, filepath.Join(dir, lockName))
		}
		ours := open(t, dir)
		if r := testbed.Run(t, holder()); !strings.Contains(r.Stderr, "BlockingIOError") {
			t.Errorf("%s while a job has the folder: %+v", kind, r)
		}
		ours.Close()

		other := holder()
		release, _ := other.StdinPipe()
		held, _ := other.StdoutPipe()
		if err := other.Start(); err != nil {
			t.Fatal(err)
		}
		held.Read(make([]byte, 1))
		_, err := Open(dir, anyJob)
		refused(t, err, "in use")
		release.Close()
		other.Wait()
	}
}

func TestEachDifferenceIsNamed(t *testing.T) {
	dir := t.TempDir()
	f := open(t, dir)
	// JSON cannot hold a byte that is not UTF-8, and the setting must still equal itself.
	settings := map[string]string{"k": "6", "compat": "cvtree3", "exec": "caf\xe9"}
	if err := f.Save(settings); err != nil {
		t.Fatal(err)
	}
	f.Close()
	f = open(t, dir)
	if err := f.Check(settings); err != nil {
		t.Error(err)
	}
	refused(t, f.Check(map[string]string{"k": "5", "group": "AG CT"}),
		"k was 6 and is now 5", "compat was cvtree3 and is now not set", `group was not set and is now "AG CT"`, "--overwrite")
}

func TestOnlyFilesInsideAreClaimed(t *testing.T) {
	dir := t.TempDir()
	os.WriteFile(filepath.Join(dir, manifestName), []byte(`{"allpairs_folder": 1, "files": ["../notes", "/etc/x", "tree.nwk"]}`), 0o666)
	if files := open(t, dir).Files(); !slices.Equal(files, []string{"tree.nwk"}) {
		t.Errorf("got %q", files)
	}
}

func TestOtherSettingsFilesAreLeftAlone(t *testing.T) {
	for text, words := range map[string]string{`{"editor": 1}`: "not ours", `{"allpairs_folder": 99}`: "newer", `{"allp`: "damaged"} {
		dir := t.TempDir()
		os.WriteFile(filepath.Join(dir, manifestName), []byte(text), 0o666)
		_, err := Open(dir, anyJob)
		refused(t, err, words)
	}
}
