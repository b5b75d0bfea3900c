package command

import (
	"fmt"
	"math"
	"strings"

	"allpairs/internal/sys/number"
)

const (
	maxOutput = 64 << 10 // far more than any one line of results
	maxQuoted = 200
)

// An output keeps the start of what a command prints.
type output struct {
	data     []byte
	overflow bool
}

func (o *output) Write(p []byte) (int, error) {
	room := maxOutput - len(o.data)
	o.data = append(o.data, p[:min(len(p), room)]...)
	o.overflow = o.overflow || len(p) > room
	return len(p), nil
}

// value returns the number in a field, counted from 1, or in the whole output
// for field 0. Empty output gives NaN.
func (o *output) value(field int) (float64, error) {
	var lines []string
	for line := range strings.Lines(string(o.data)) {
		if strings.TrimSpace(line) != "" {
			lines = append(lines, line)
		}
	}
	switch {
	case o.overflow:
		return 0, o.reject("expected one line, not over 64 KiB")
	case len(lines) == 0:
		return math.NaN(), nil
	case len(lines) > 1:
		return 0, o.reject(fmt.Sprintf("expected one line, not %d", len(lines)))
	}

	columns := strings.Fields(lines[0])
	if field == 0 && len(columns) > 1 {
		return 0, o.reject("expected one number; choose a column with --field")
	}
	if field > 0 && strings.Contains(lines[0], "\t") {
		columns = strings.Split(lines[0], "\t")
	}
	if field > len(columns) {
		return 0, o.reject(fmt.Sprintf("there is no column %d between tabs or spaces", field))
	}
	text := strings.TrimSpace(columns[max(field, 1)-1])
	switch value, notation := number.Parse(text); notation {
	case number.NoMark, number.Point:
		return value, nil
	case number.Comma, number.Ambiguous:
		return 0, o.reject(fmt.Sprintf("%.40q has a comma; if that is a decimal comma, set LC_ALL=C", text))
	}
	return 0, o.reject(fmt.Sprintf("%.40q is not a finite number", text))
}

func (o *output) reject(why string) error {
	printed := strings.TrimRight(string(o.data), "\r\n")
	if len(printed) > maxQuoted {
		printed = printed[:maxQuoted] + "..."
	}
	return fmt.Errorf("%s: it printed %q", why, printed)
}
