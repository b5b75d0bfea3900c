// Package badfiles words the inputs that cannot be used, in the same way for
// every command. A path takes one line, whatever its name.
package badfiles

import (
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"syscall"
	"unicode/utf8"

	"github.com/dustin/go-humanize/english"

	"allpairs/internal/sys/exit"
	"allpairs/io/input"
)

// Find lists inputs, and logs any warnings. It refuses an empty list and, unless
// skip is set, one with bad inputs; the remedy ends that message.
func Find(r input.Request, skip bool, remedy string, log io.Writer) (input.Listing, error) {
	return FindWith(input.Find, r, skip, remedy, log)
}

// FindWith is Find, with another way to list the inputs.
func FindWith(find func(input.Request) (input.Listing, error), r input.Request, skip bool, remedy string, log io.Writer) (input.Listing, error) {
	found, err := find(r)
	for _, warning := range found.Warnings {
		fmt.Fprintln(log, "warning:", warning)
	}
	switch bad := Describe(found.Problems); {
	case err != nil, len(found.Problems) == 0 && len(found.Files) > 0:
	case len(found.Problems) == 0:
		err = errors.New("there are no files to work on")
	case len(found.Files) == 0:
		err = fmt.Errorf("%s\nWithout them, there are no files to work on", bad)
	case !skip:
		err = fmt.Errorf("%s\n%s", bad, remedy)
	default:
		fmt.Fprintln(log, "warning: continuing, though", bad)
	}
	return found, exit.Refuse(err)
}

// FixOrSkip is the remedy for a command that has --skip-bad.
const FixOrSkip = "Fix them, or add --skip-bad to continue without them"

// RemoveOrSkip is the remedy for so many files whose contents are at fault.
func RemoveOrSkip(files int) string {
	return fmt.Sprintf("Fix or remove %s, or add --skip-bad to continue without", english.PluralWord(files, "it", "them"))
}

// Refusal names files whose contents are at fault, and the remedy.
func Refusal(problems []input.Problem) error {
	return fmt.Errorf("%s\n%s", Describe(problems), RemoveOrSkip(len(problems)))
}

// mostLines is more than anyone reads, and keeps a wrong list from filling a log.
const mostLines = 1000

// Describe counts the problems, and then gives each a line. It has no final line end.
func Describe(problems []input.Problem) string {
	var text strings.Builder
	text.WriteString(english.Plural(len(problems), "input", "") + " cannot be used:")
	for _, p := range problems[:min(len(problems), mostLines)] {
		fmt.Fprintf(&text, "\n  %s: %s", ShowPath(p.Path), p.Cause)
	}
	if len(problems) > mostLines {
		fmt.Fprintf(&text, "\n  and %d more", len(problems)-mostLines)
	}
	return text.String()
}

// ShowPath quotes a path that would break a line or upset a terminal. It cuts
// short one that is longer than any real path, such as a table's row in a list.
func ShowPath(path string) string {
	if len(path) > syscall.PathMax {
		return fmt.Sprintf("%.60q...", path)
	}
	if !utf8.ValidString(path) || strings.ContainsFunc(path, func(r rune) bool { return !strconv.IsPrint(r) }) {
		return strconv.Quote(path)
	}
	return path
}
