package slurm

import (
	"errors"
	"fmt"
	"maps"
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
	Plugin   string // for srun --mpi, unless the job has only one rank
	Requeues int    // the most times that the job starts again

	Dir     string
	Command []string
}

// The script has srun wait for stragglers, and not kill them at once, because
// that would replace the ranks' exit status with that of the kill. It does not
// count on that status either: once warned, anything but success is requeued.
// squeue is asked so that a job that was cancelled stays cancelled.
// Since Slurm 22.05 a step does not inherit the job's --cpus-per-task.
// A job for one node counts its ranks when it starts, because options to sbatch
// may have given it more. srun answers SIGTERM by killing the ranks, so scancel
// first sends it to the ranks themselves. Without cgroups end_step can outlive the
// script, and must then leave alone the requeued job, which has the same ID.
const script = `#!/bin/bash
{{range .Directives}}#SBATCH {{.}}
{{end -}}
{{if gt .Scratch 0}}# Each node needs about {{size .Scratch}} of local scratch space. Where nodes have no disk, that counts as memory.
{{end}}
# If this was submitted from inside another job, forget that job's settings.
unset PMI_{FD,RANK,SIZE} PALS_RANKID SLURM_{CPU_BIND,CPUS_PER_TASK,TRES_PER_TASK}
unset{{range .OtherMemory}} {{.}}{{end}}

{{range .Modules}}module load {{quote .}} || exit
{{end -}}
cd {{quote .Dir}} || exit

{{if eq .Nodes 1 -}}
# One rank needs no MPI.
if [ "$SLURM_TASKS_PER_NODE" = 1 ]; then plugin=none; else plugin={{quote .Plugin}}; fi
srun --mpi="$plugin"
{{- else -}}
srun {{print "--mpi=" .Plugin | quote}}
{{- end}} {{if .CPUs}}--cpus-per-task={{.CPUs}}{{else}}--cpu-bind=none{{end}} --export=ALL --kill-on-bad-exit=0 --wait=30 \
   {{range .Command}} {{quote .}}{{end}} &
step=$!

# Shortly before the time limit, have the ranks checkpoint and stop. End them if they take too long.
warned=no
end_step() { sleep {{.Grace}}; kill -0 $step 2>/dev/null || return; scancel --signal=TERM "$SLURM_JOB_ID"; sleep 3; kill $step 2>/dev/null; }
trap 'warned=yes; kill -USR1 $step; end_step &' USR1
while kill -0 $step 2>/dev/null; do wait $step; done # each signal cuts a wait short
wait $step; status=$?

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
		Directives, OtherMemory []string
		Grace                   int
	}{b, directives, b.otherMemoryVariables(), int(grace(notice).Seconds())})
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
	if option, _ := b.memoryOption(); option == "--mem" {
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

// memoryVariables has sbatch's ways to ask for memory, which exclude each other,
// and the variable that each sets.
var memoryVariables = map[string]string{
	"--mem": "SLURM_MEM_PER_NODE", "--mem-per-cpu": "SLURM_MEM_PER_CPU", "--mem-per-gpu": "SLURM_MEM_PER_GPU",
}

// memoryOption returns the way in which the job asks for memory, and whether it
// asks for all that a node has.
func (b Batch) memoryOption() (option string, all bool) {
	option, all = "--mem", b.Memory == 0
	for _, o := range b.Options {
		if name, size, _ := strings.Cut(strings.Replace(o, " ", "=", 1), "="); memoryVariables[name] != "" {
			option, all = name, strings.Trim(size, "0KMGTkmgt") == ""
		}
	}
	return option, all
}

// otherMemoryVariables lists those that Slurm does not set for this job, so that
// any value is inherited. It sets none for a job that takes all memory.
func (b Batch) otherMemoryVariables() []string {
	option, all := b.memoryOption()
	return slices.DeleteFunc(slices.Sorted(maps.Values(memoryVariables)), func(variable string) bool {
		return !all && variable == memoryVariables[option]
	})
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
