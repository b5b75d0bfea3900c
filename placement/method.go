package placement

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
)

// A Method is a way to place files. The zero value is "design", the planner
// proper; the others are baselines to measure it against.
type Method struct {
	baseline string // empty for design
	copies   int    // of each file, for hadoop
}

const greedy, everywhere, hadoop = "greedy", "everywhere", "hadoop"

// ParseMethod reads design, greedy, everywhere or hadoop:R.
func ParseMethod(text string) (Method, error) {
	switch text {
	case "design":
		return Method{}, nil
	case greedy, everywhere:
		return Method{baseline: text}, nil
	}
	if number, ok := strings.CutPrefix(text, "hadoop:"); ok {
		if copies, err := strconv.Atoi(number); err == nil && copies > 0 {
			return Method{hadoop, copies}, nil
		}
	}
	return Method{}, fmt.Errorf("%q is not a placement; use design, greedy, everywhere, or hadoop:R for R copies, such as hadoop:3", text)
}

// String is the text that ParseMethod reads.
func (m Method) String() string {
	if m.baseline == hadoop {
		return fmt.Sprintf("hadoop:%d", m.copies)
	}
	return cmp.Or(m.baseline, "design")
}
