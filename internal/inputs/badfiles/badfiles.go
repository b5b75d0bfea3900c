// Package badfiles words the inputs that cannot be used, in the same way for
// every command. A path takes one line, whatever its name.
package badfiles

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/dustin/go-humanize/english"

	"allpairs/io/input"
)

// Describe counts the problems, and then gives each a line. It has no final line end.
func Describe(problems []input.Problem) string {
	var text strings.Builder
	text.WriteString(english.Plural(len(problems), "input", "") + " cannot be used:")
	for _, p := range problems {
		fmt.Fprintf(&text, "\n  %s: %s", ShowPath(p.Path), p.Cause)
	}
	return text.String()
}

// ShowPath quotes a path that would break a line or upset a terminal.
func ShowPath(path string) string {
	if !utf8.ValidString(path) || strings.ContainsFunc(path, func(r rune) bool { return !strconv.IsPrint(r) }) {
		return strconv.Quote(path)
	}
	return path
}
