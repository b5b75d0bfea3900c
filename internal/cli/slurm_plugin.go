package cli

import (
	"context"
	"fmt"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/urfave/cli/v2"
)

// choosePlugin returns the plugin for srun --mpi. A job that names one which
// Slurm lacks would wait in the queue, and then die.
func choosePlugin(c *cli.Context) (string, error) {
	wanted, offered := c.String("mpi"), offeredPlugins(c.Context)
	if len(offered) == 0 || slices.Contains(offered, wanted) {
		return wanted, nil
	}
	lack := fmt.Sprintf("srun --mpi=list shows no %s here, only %s", wanted, strings.Join(offered, ", "))
	if c.IsSet("mpi") { // the script may be meant for other machines
		fmt.Fprintf(c.App.ErrWriter, "warning: %s; the job will fail unless its nodes have that plugin\n", lack)
		return wanted, nil
	}
	for _, prefix := range []string{"pmix_v", "pmi2"} {
		if i := slices.IndexFunc(offered, func(name string) bool { return strings.HasPrefix(name, prefix) }); i >= 0 {
			fmt.Fprintf(c.App.ErrWriter, "note: %s, so the job uses %s; if that does not suit your MPI library, give --mpi\n", lack, offered[i])
			return offered[i], nil
		}
	}
	return "", fmt.Errorf("%s; give --mpi the one that suits your MPI library, or use one node", lack)
}

// pluginName matches the plugins in srun's list, which fill a line or follow a
// colon. Older versions begin each line with "srun:".
var pluginName = regexp.MustCompile(`(?m)(?:^|:)[ \t]*(\w+(?:,\w+)*)$`)

// offeredPlugins asks srun for its MPI plugins. It returns none where there is no working srun.
func offeredPlugins(ctx context.Context) (names []string) {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second) // srun waits a minute for a missing slurm.conf
	defer cancel()
	srun := exec.CommandContext(ctx, "srun", "--mpi=list")
	srun.WaitDelay = time.Second
	list, err := srun.CombinedOutput()
	if err != nil {
		return nil
	}
	for _, match := range pluginName.FindAllStringSubmatch(string(list), -1) {
		names = append(names, strings.Split(match[1], ",")...)
	}
	return names
}
