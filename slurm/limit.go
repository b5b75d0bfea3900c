package slurm

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

var slurmTime = regexp.MustCompile(`^(?:(\d{1,4})-)?(\d{1,6}(?::\d{1,2}){0,2})$`)

// readLimit returns a time limit as Slurm writes it, and how long before the
// end the job should be warned.
func readLimit(text string) (limit string, notice time.Duration, err error) {
	if text == "" {
		return "", 2 * time.Minute, nil
	}
	d, err := time.ParseDuration(text)
	if parts := slurmTime.FindStringSubmatch(text); parts != nil {
		d, limit = slurmDuration(parts[1], strings.Split(parts[2], ":")), text
	} else if err == nil {
		limit = fmt.Sprintf("%d:%02d:%02d", int(d.Hours()), int(d.Minutes())%60, int(d.Seconds())%60)
	}
	// Slurm may send the warning a minute early, which would leave no time to work.
	if d < 2*time.Minute {
		return "", 0, fmt.Errorf("%q is not a time limit of 2 minutes or more; write it like 90m, 4:00:00 or 2-00:00:00", text)
	}
	return limit, min(max(d/20, 40*time.Second), 5*time.Minute), nil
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
