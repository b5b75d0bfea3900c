package shell

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

// A guard is a small process that ends the running commands if this process is
// killed. It sleeps until its input closes, and only then reads their list.
type guard struct {
	input io.Closer // never closed, but it must not be collected
	list  *os.File

	mu     sync.Mutex
	groups []int
}

const guardScript = `trap '' HUP INT TERM USR1 USR2; read; read -ra groups <&3; kill -KILL -- "${groups[@]}"`

func startGuard(bash string) (*guard, error) {
	const name = "allpairs-guard"
	fd, err := unix.MemfdCreate(name, unix.MFD_CLOEXEC)
	if err != nil {
		return nil, fmt.Errorf("memfd_create: %w", err)
	}
	g := &guard{list: os.NewFile(uintptr(fd), name)}
	cmd := exec.Command(bash, "--norc", "-c", guardScript, name)
	cmd.Dir, cmd.Env, cmd.ExtraFiles = "/", []string{}, []*os.File{g.list}
	// Launchers kill a rank's whole group.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if g.input, err = cmd.StdinPipe(); err != nil {
		return nil, err
	}
	return g, start(cmd)
}

// watch puts a process group on the list until forget is called.
func (g *guard) watch(group int) (forget func()) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.save(append(g.groups, group))
	return func() {
		g.mu.Lock()
		defer g.mu.Unlock()
		g.save(slices.DeleteFunc(g.groups, func(other int) bool { return other == group }))
	}
}

// save rewrites the first line of the list. Trouble here is no reason to stop work.
func (g *guard) save(groups []int) {
	g.groups = groups
	var line []byte
	for _, group := range groups {
		line = fmt.Appendf(line, "-%d ", group)
	}
	g.list.WriteAt(append(line, '\n'), 0)
}
