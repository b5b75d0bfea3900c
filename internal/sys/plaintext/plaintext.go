// Package plaintext makes any name fit to be a label.
package plaintext

import (
	"fmt"
	"strings"
	"unicode"
)

// Encode percent-encodes control characters, line breaks and bytes that are
// not UTF-8, so that names which differ only in those still differ.
func Encode(text string) string {
	var b strings.Builder
	for i, r := range text {
		switch {
		case r == unicode.ReplacementChar && !strings.HasPrefix(text[i:], string(r)):
			fmt.Fprintf(&b, "%%%02X", text[i])
		case unicode.IsControl(r) || r == '\u2028' || r == '\u2029':
			for _, c := range []byte(string(r)) {
				fmt.Fprintf(&b, "%%%02X", c)
			}
		default:
			b.WriteRune(r)
		}
	}
	return b.String()
}
