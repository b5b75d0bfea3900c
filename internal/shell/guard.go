package shell

import (
	"fmt"
	"io"
	"os/exec"
	"syscall"
)

// A guard is a small process that ends the running commands if this process is
// killed. It learns of that when its input closes.
type guard struct{ input io.Writer }

const guardScript = `trap '' HUP INT TERM USR1 USR2
while read -r sign group; do
	if [ "$sign" = + ]; then groups[group]=-$group; else unset "groups[group]"; fi
done
kill -KILL -- "${groups[@]}"`

func startGuard(bash string) (*guard, error) {
	cmd := exec.Command(bash, "--norc", "-c", guardScript, "allpairs-guard")
	cmd.Dir, cmd.Env = "/", []string{}
	// Launchers kill a rank's whole group.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	input, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	if err := start(cmd); err != nil {
		return nil, err
	}
	return &guard{input}, nil
}

// A guard that has itself been killed is no reason to stop work, so errors are dropped.
func (g *guard) watch(group int)  { fmt.Fprintln(g.input, "+", group) }
func (g *guard) forget(group int) { fmt.Fprintln(g.input, "-", group) }
