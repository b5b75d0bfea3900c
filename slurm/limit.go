package slurm

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

var slurmTime = regexp.MustCompile(`^(?:(\d{1,4})-)?(\d{1,6}(?::\d{1,2}){0,2})$`)

// A rank that is warned may go on for a minute, to finish its block, and then has
// to save it. A short job gets only just that long, so that it has time to work.
const (
	leastNotice = 75 * time.Second
	usualNotice = 2 * time.Minute
	mostNotice  = 5 * time.Minute
)

// grace is how long the ranks have to stop. The rest of the notice is for
// ending them and requeueing.
func grace(notice time.Duration) time.Duration { return notice - notice/8 }

// readLimit returns a time limit as Slurm writes it, and how long before the
// end the job should be warned.
func readLimit(text string) (limit string, notice time.Duration, err error) {
	if text == "" {
		return "", usualNotice, nil
	}
	d, err := time.ParseDuration(text)
	if parts := slurmTime.FindStringSubmatch(text); parts != nil {
		d, limit = slurmDuration(parts[1], strings.Split(parts[2], ":")), text
	} else if err == nil {
		limit = fmt.Sprintf("%d:%02d:%02d", int(d.Hours()), int(d.Minutes())%60, int(d.Seconds())%60)
	}
	// Slurm looks at the clock every 30 seconds, and may warn that much early. Less would leave no time to work.
	if d < 2*time.Minute {
		return "", 0, fmt.Errorf("%q is not a time limit of 2 minutes or more; write it like 90m, 4:00:00 or 2-00:00:00", text)
	}
	return limit, max(leastNotice, min(d/3, usualNotice), min(d/20, mostNotice)), nil
}

// slurmDuration reads minutes, minutes:seconds or hours:minutes:seconds. After
// days, the first field is always hours.
func slurmDuration(days string, fields []string) time.Duration {
	n, _ := strconv.Atoi(days)
	d, unit := time.Duration(n)*24*time.Hour, time.Minute
	if days != "" || len(fields) == 3 {
		unit = time.Hour
	}
	for _, field := range fields {
		n, _ := strconv.Atoi(field)
		d, unit = d+time.Duration(n)*unit, unit/60
	}
	return d
}
