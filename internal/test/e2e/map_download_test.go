package e2e

import (
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"allpairs/internal/tasks"
	"allpairs/internal/test/testbed"
)

// mapFromServer returns a folder whose file "list" has the URLs of two inputs, with SECRET as their password and query.
func mapFromServer(t *testing.T) (dir string, server *testbed.Server) {
	dir = mapFiles(t, 2, func(i int) string { return "input " + strconv.Itoa(i) })
	server = testbed.Serve(t, filepath.Join(dir, "in"))
	url := strings.Replace(server.URL, "//", "//me:SECRET@", 1)
	if err := os.WriteFile(filepath.Join(dir, "list"), []byte(url+"/0?SECRET\n"+url+"/1?SECRET\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	return dir, server
}

// everyByte returns the names and contents of all that is under a folder.
func everyByte(t *testing.T, dir string) (all string) {
	err := filepath.WalkDir(dir, func(path string, e fs.DirEntry, err error) error {
		if all += path; err == nil && !e.IsDir() {
			all += readText(t, path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return all
}

// In these jobs a first run finishes task 1 alone, so that only task 0 can get a second copy.
func TestMapSpeculatesOnDownloads(t *testing.T) {
	const firstHangs = "test {label}$RANK = 00 && touch {cwd}/running && sleep 600; cat {in}"
	for name, c := range map[string]struct {
		replies []testbed.Reply
		ready   string // when the second copy may download
		winner  tasks.Winner
	}{
		"the first download stalls": {[]testbed.Reply{testbed.Stall, testbed.Whole}, "find scratch -path '*/out/0' -size +0 | grep -q .", tasks.Second},
		"the first command hangs":   {[]testbed.Reply{testbed.Whole}, "test -e running", tasks.Second},
		"the contents differ":       {[]testbed.Reply{testbed.Different}, "test -e running", tasks.Neither},
	} {
		t.Run(name, func(t *testing.T) {
			dir, server := mapFromServer(t)
			args := []string{"--list", "list", "--exec", firstHangs, "--download-retries", "0", "--download"}
			curl := testbed.Curl(t) + " -v --no-buffer -H 'Token: SECRET'"
			server.Script("0", testbed.NotFound)
			first := testbed.Run(t, mapOnHosts(t, 2, dir, append(args, curl)...))
			written := first.Stdout + first.Stderr + everyByte(t, filepath.Join(dir, "out"))
			if first.Status != 1 || !strings.Contains(first.Stderr, "404") {
				t.Fatalf("got %+v", first)
			}

			server.Script("0", c.replies...)
			second := testbed.Run(t, mapOnHosts(t, 2, dir, append(args, "until test $RANK = 0 || "+c.ready+"; do sleep 0.01; done; "+curl, "--speculate")...))
			if r := mapRecord(t, dir); len(r.SecondCopies) != 1 || r.SecondCopies[0].Winner != c.winner || server.Requests("1") != 1 {
				t.Fatalf("got %+v\n%s", r, second.Stderr)
			}
			output, _ := os.ReadFile(filepath.Join(dir, "out", "0.out"))
			if c.winner == tasks.Second && (second.Status != 0 || string(output) != "input 0") ||
				c.winner == tasks.Neither && (second.Status != 1 || output != nil || !strings.Contains(second.Stderr, "different contents")) {
				t.Errorf("got %q, and %+v", output, second)
			}
			if written += second.Stdout + second.Stderr + everyByte(t, filepath.Join(dir, "out")); strings.Contains(written, "SECRET") {
				t.Errorf("a secret is in:\n%s", written)
			}
		})
	}
}

func TestMapUnderSlurmDownloadsNothingForItsEstimate(t *testing.T) {
	dir, server := mapFromServer(t)
	cmd := testbed.Allpairs(t, "slurm", "--nodes", "2", "--", "map", "--list", "list", "--download", testbed.Curl(t), "-o", "out", "--exec", "cat {in}")
	cmd.Dir = dir
	r := testbed.Succeed(t, cmd)
	if all := r.Stdout + r.Stderr; !strings.Contains(all, "the size of 2 inputs is unknown") || strings.Contains(all, "SECRET") || len(server.TakeRequests()) > 0 {
		t.Errorf("got %+v", r)
	}
}
