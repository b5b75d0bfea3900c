// Package packaging holds the scripts that ship allpairs. Its tests use what
// they build the way that a user would.
package packaging

import (
	"debug/buildinfo"
	"debug/elf"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"

	"allpairs/internal/cli"
	"allpairs/internal/sys/version"
	"allpairs/internal/test/testbed"
)

// nobody is the user and group that jobs run as.
const nobody = 65534

func TestPackages(t *testing.T) {
	testbed.Need(t, "dpkg-deb")
	dist := publicDir(t)
	run(t, "./build", dist)
	run(t, "env", "-C", dist, "sha256sum", "--check", "SHA256SUMS")

	prefix := publicDir(t)
	unpack(t, dist, runtime.GOARCH, prefix)
	t.Run("architectures", func(t *testing.T) { testArchitectures(t, dist) })
	t.Run("arm64 gives the same bits", func(t *testing.T) { testARM64(t, dist) })
	t.Run("tarball", func(t *testing.T) { testMainJob(t, prefix+"/bin/allpairs") })
	t.Run("licences", func(t *testing.T) { testLicences(t, prefix) })
	t.Run("man page", func(t *testing.T) { testManPage(t, prefix) })
	t.Run("completion", func(t *testing.T) { testCompletion(t, prefix) })
	t.Run("deb", func(t *testing.T) { testDeb(t, dist) })
	t.Run("a container's limits", func(t *testing.T) { testContainerLimits(t, prefix) })
	t.Run("cluster", func(t *testing.T) { testCluster(t, dist) })
}

func TestGoInstallFromAFreshClone(t *testing.T) {
	if _, err := os.Stat("../.git"); err != nil {
		testbed.Lacks(t, "a git checkout")
	}
	clone, bin := t.TempDir(), publicDir(t)
	run(t, "git", "clone", "--quiet", testbed.Root(t), clone)
	// Without -trimpath, every package would be compiled again for each new folder.
	run(t, "env", "GOBIN="+bin, "go", "-C", clone, "install", "-trimpath", ".")
	check(t, os.RemoveAll(clone))
	testMainJob(t, bin+"/allpairs")
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func run(t *testing.T, program string, args ...string) string {
	t.Helper()
	return testbed.Succeed(t, testbed.Command(t, testbed.Need(t, program), args...)).Stdout
}

func read(t *testing.T, path ...string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(path...))
	check(t, err)
	return string(text)
}

// publicDir returns a new folder that, unlike t.TempDir, any user can reach.
// It is nobody's if the test runs as root.
func publicDir(t *testing.T) string {
	t.Helper()
	dir, err := os.MkdirTemp("", "allpairs-packaging-")
	check(t, err)
	t.Cleanup(func() { check(t, os.RemoveAll(dir)) })
	check(t, os.Chmod(dir, 0o755))
	if os.Getuid() == 0 {
		check(t, os.Chown(dir, nobody, nobody))
	}
	return dir
}

// publicCopy returns a copy of a folder that any user can read.
func publicCopy(t *testing.T, dir string) string {
	t.Helper()
	public := publicDir(t)
	check(t, os.CopyFS(public, os.DirFS(dir)))
	run(t, "chmod", "-R", "a+rX", public)
	return public
}

// matrixOf returns what the checkout's own build makes of a folder.
func matrixOf(t *testing.T, inputs string, flags ...string) string {
	t.Helper()
	out := t.TempDir()
	testbed.Succeed(t, testbed.Allpairs(t, append([]string{"run", inputs, "-o", out}, flags...)...))
	return read(t, out, "matrix.tsv")
}

func unpack(t *testing.T, dist, arch, prefix string) {
	t.Helper()
	tarball := fmt.Sprintf("%s/allpairs-%s-linux-%s.tar.gz", dist, version.Number, arch)
	run(t, "tar", "-xf", tarball, "--strip-components=1", "-C", prefix)
}

func debName(arch string) string { return fmt.Sprintf("allpairs_%s_%s.deb", version.Number, arch) }

// testMainJob runs a program outside the checkout, and not as root.
func testMainJob(t *testing.T, program string) {
	inputs, home := publicCopy(t, "../examples/proteomes"), publicDir(t)
	want := matrixOf(t, inputs)
	succeed := func(t *testing.T, cmd *exec.Cmd, out string) {
		cmd.Dir, cmd.Env = home, append(cmd.Environ(), "HOME="+home, "TMPDIR="+home)
		if os.Getuid() == 0 {
			cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
		}
		testbed.Succeed(t, cmd)
		if got := read(t, home, out, "matrix.tsv"); got != want {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		}
		if !strings.Contains(read(t, home, out, "report.html"), "</html>") {
			t.Error("the report is truncated")
		}
	}
	succeed(t, testbed.Command(t, program, "run", inputs, "-o", "alone"), "alone")
	t.Run("mpirun", func(t *testing.T) {
		succeed(t, testbed.MPIRun(t, testbed.OpenMPI, 2, program, "run", inputs, "-o", "ranks"), "ranks")
	})
}

func testArchitectures(t *testing.T, dist string) {
	for arch, machine := range map[string]elf.Machine{"amd64": elf.EM_X86_64, "arm64": elf.EM_AARCH64} {
		tarball, deb := t.TempDir(), t.TempDir()
		unpack(t, dist, arch, tarball)
		run(t, "dpkg-deb", "--extract", filepath.Join(dist, debName(arch)), deb)
		run(t, "diff", "-r", tarball, deb+"/usr")
		program, err := elf.Open(tarball + "/bin/allpairs")
		check(t, err)
		defer program.Close()
		if program.Machine != machine {
			t.Errorf("the %s packages hold a program for %v", arch, program.Machine)
		}
	}
}

func testLicences(t *testing.T, prefix string) {
	info, err := buildinfo.ReadFile(prefix + "/bin/allpairs")
	check(t, err)
	text := read(t, prefix, "share/doc/allpairs/third-party-licences.txt")
	for _, module := range info.Deps {
		if !strings.Contains(text, module.Path+"@"+module.Version) {
			t.Errorf("%s is linked, but its licence is missing", module.Path)
		}
	}
	if len(info.Deps) == 0 || strings.Contains(strings.ToLower(text), "general public license") {
		t.Errorf("of %d linked modules, none may be under the GPL", len(info.Deps))
	}
}

func testManPage(t *testing.T, prefix string) {
	man := testbed.Command(t, testbed.Need(t, "man"), "--warnings", "--manpath", prefix+"/share/man", "allpairs")
	man.Env = append(man.Environ(), "MANWIDTH=1000", "LC_ALL=C.UTF-8")
	page := testbed.Succeed(t, man)
	if page.Stderr != "" {
		t.Errorf("man warns: %s", page.Stderr)
	}
	for _, command := range cli.NewApp().VisibleCommands() {
		wanted := strings.Split(command.Description, "\n")
		for _, flag := range command.VisibleFlags() {
			wanted = append(wanted, strings.Split(flag.String(), "\t")...)
		}
		for _, text := range wanted {
			if !strings.Contains(page.Stdout, strings.TrimSpace(text)) {
				t.Errorf("the page lacks, of allpairs %s: %s", command.Name, text)
			}
		}
	}
}

func testCompletion(t *testing.T, prefix string) {
	for shell, script := range map[string]string{
		"bash": `. "$PREFIX/share/bash-completion/completions/allpairs"
			read -ra COMP_WORDS <<<"$LINE"; COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
			_allpairs; printf '%s\n' "${COMPREPLY[@]}"`,
		"fish": `source $PREFIX/share/fish/vendor_completions.d/allpairs.fish; complete -C $LINE | cut -f1`,
	} {
		t.Run(shell, func(t *testing.T) {
			home := t.TempDir()
			for line, want := range map[string][]string{
				"allpairs ru":             {"run"},
				"allpairs bench gen":      {"generate"},
				"allpairs run tree --lis": {"--list", "--list-dir"},
				"allpairs run -o ru":      nil,
				"allpairs slurm -- ma":    {"map"},
			} {
				got := strings.Fields(run(t, "env", "-C", home, "HOME="+home, "PREFIX="+prefix, "LINE="+line, testbed.Need(t, shell), "-c", script))
				if !slices.Equal(got, want) {
					t.Errorf("%s: got %q, want %q", line, got, want)
				}
			}
		})
	}
}

// testDeb installs the package on a system that has neither Go nor MPI.
func testDeb(t *testing.T, dist string) {
	needBaseImage(t)
	got := run(t, "docker", "run", "--rm", "--network=none", "--volume", dist+":/dist:ro", baseImage, "sh", "-ec", `
		dpkg --install "/dist/$0" >&2
		useradd --create-home user
		su - user -c 'allpairs run /usr/share/doc/allpairs/examples/proteomes -o out >&2 && cat out/matrix.tsv'
		dpkg --purge allpairs >&2
		! ls /usr/bin/allpairs /usr/share/doc/allpairs 2>/dev/null | grep .`, debName(runtime.GOARCH))
	if want := matrixOf(t, "../examples/proteomes"); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func testContainerLimits(t *testing.T, prefix string) {
	needBaseImage(t)
	got := run(t, "docker", "run", "--rm", "--network=none", "--cpus=1", "--memory=400m", "--hostname=small",
		"--volume", prefix+":/opt:ro", baseImage, "/opt/bin/allpairs", "doctor")
	if !regexp.MustCompile(`(?m)^small +1 +\d+ +1 +300 MiB `).MatchString(got) {
		t.Errorf("the rank should have one thread and 75%% of 400 MiB:\n%s", got)
	}
}
