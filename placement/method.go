package placement

import (
	"fmt"
	"strconv"
	"strings"
)

// A Method is a way to place files. The zero value is "design", the planner
// proper; the others are baselines to measure it against.
type Method struct {
	kind   kind
	copies int // of each file, for hadoop
}

type kind int

const (
	byDesign kind = iota
	greedy
	everywhere
	hadoop
)

// ParseMethod reads design, greedy, everywhere or hadoop:R.
func ParseMethod(text string) (Method, error) {
	switch text {
	case "design":
		return Method{}, nil
	case "greedy":
		return Method{kind: greedy}, nil
	case "everywhere":
		return Method{kind: everywhere}, nil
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
	switch m.kind {
	case greedy:
		return "greedy"
	case everywhere:
		return "everywhere"
	case hadoop:
		return fmt.Sprintf("hadoop:%d", m.copies)
	}
	return "design"
}
