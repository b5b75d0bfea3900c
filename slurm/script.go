package slurm

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"text/template"
	"time"
)

// A Batch describes a job that runs one rank on each node, and requeues itself
// until it is complete. Its command must stop on SIGUSR1 with status 75, and
// resume when it is run again.
type Batch struct {
	Name, Partition, Account string

	Nodes int
	CPUs  int    // on each node; zero takes whole nodes
	Time  string // the limit of one attempt, as Slurm writes it or like 90m; "" leaves it to the partition

	// Memory is asked for on each node; zero is all of it. Scratch is only noted,
	// because Slurm would refuse the job where it has not been told of the disks.
	Memory, Scratch int64

	Options  []string // more options for sbatch, which override the others
	Modules  []string
	Plugin   string // for srun --mpi
	Requeues int    // the most times that the job starts again

	Dir     string
	Command []string
}

// The script has srun wait for stragglers, and not kill them at once, because
// that would replace the ranks' exit status with that of the kill. It does not
// count on that status either: once warned, anything but success is requeued.
// squeue is asked so that a job that was cancelled stays cancelled.
// Since Slurm 22.05 a step does not inherit the job's --cpus-per-task.
const script = `#!/bin/bash
{{range .Directives}}#SBATCH {{.}}
{{end -}}
{{if gt .Scratch 0}}# Each node needs about {{size .Scratch}} of local scratch space.
{{end}}
# If this was submitted from inside another job, forget that job's settings.
unset PMI_{FD,RANK,SIZE} SLURM_{CPU_BIND,CPUS_PER_TASK,TRES_PER_TASK} SLURM_MEM_PER_{{if .MemoryPerCPU}}NODE{{else}}CPU{{end}}

{{range .Modules}}module load {{quote .}} || exit
{{end -}}
cd {{quote .Dir}} || exit

srun {{print "--mpi=" .Plugin | quote}} {{if .CPUs}}--cpus-per-task={{.CPUs}}{{else}}--cpu-bind=none{{end}} --export=ALL --kill-on-bad-exit=0 --wait=30 \
   {{range .Command}} {{quote .}}{{end}} &
step=$!

# Shortly before the time limit, have the ranks checkpoint and stop.
warned=no
trap 'warned=yes; kill -USR1 $step; (sleep {{.Grace}}; kill $step) &' USR1
wait $step; status=$?
if [ $warned = yes ]; then wait $step; status=$?; fi

# If the work was cut short, requeue to do the rest, at most {{.Requeues}} times.
if [[ $status != 0 && ($status = 75 || $warned = yes) && ${SLURM_RESTART_COUNT:-0} -lt {{.Requeues}} ]]; then
    [ "$(squeue -h -j "$SLURM_JOB_ID" -o %T)" = RUNNING ] && scontrol requeue "$SLURM_JOB_ID"
fi
exit $status
`

// Script returns the text to give to sbatch.
func (b Batch) Script() (string, error) {
	if slices.Contains(b.Command, ":") {
		return "", errors.New(`srun takes a lone ":" for the start of another command; write it as ./: or join it to its flag with =`)
	}
	limit, notice, err := readLimit(b.Time)
	if err != nil {
		return "", err
	}
	directives, err := b.directives(limit, notice)
	if err != nil {
		return "", err
	}
	t := template.Must(template.New("").Funcs(template.FuncMap{"quote": shellWord, "size": slurmSize}).Parse(script))
	var text strings.Builder
	err = t.Execute(&text, struct {
		Batch
		Directives   []string
		MemoryPerCPU bool
		Grace        int
	}{b, directives, b.asksMemoryPerCPU(), int(notice.Seconds()) * 3 / 4})
	return text.String(), err
}

func (b Batch) directives(limit string, notice time.Duration) ([]string, error) {
	cpus := fmt.Sprint("--cpus-per-task=", b.CPUs)
	if b.CPUs == 0 {
		cpus = "--exclusive"
	}
	var options []string
	for _, o := range [][2]string{{"job-name", b.Name}, {"partition", b.Partition}, {"account", b.Account}, {"time", limit}} {
		if o[1] != "" {
			options = append(options, "--"+o[0]+"="+o[1])
		}
	}
	options = append(options, fmt.Sprint("--nodes=", b.Nodes), "--ntasks-per-node=1", cpus)
	if !b.asksMemoryPerCPU() {
		options = append(options, "--mem="+slurmSize(b.Memory))
	}
	options = append(options, fmt.Sprint("--signal=B:USR1@", int(notice.Seconds())), "--requeue", "--open-mode=append")
	options = append(options, b.Options...)

	for i, option := range options {
		if !strings.HasPrefix(option, "-") || strings.ContainsAny(option, "\n\r") {
			return nil, fmt.Errorf("%q cannot be an #SBATCH line; write one option on one line, like --qos=long", option)
		}
		options[i] = directive(option)
	}
	return options, nil
}

// asksMemoryPerCPU finds an option that some sites demand, and that sbatch
// refuses beside --mem.
func (b Batch) asksMemoryPerCPU() bool {
	return slices.ContainsFunc(b.Options, func(o string) bool { return strings.HasPrefix(o, "--mem-per-cpu") })
}

// slurmSize rounds up to whole mebibytes or, from 10 GiB on, gibibytes.
func slurmSize(bytes int64) string {
	switch {
	case bytes == 0:
		return "0"
	case bytes >= 10<<30 || bytes%(1<<30) == 0:
		return fmt.Sprint((bytes-1)>>30+1, "G")
	}
	return fmt.Sprint((bytes-1)>>20+1, "M")
}
