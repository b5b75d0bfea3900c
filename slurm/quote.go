package slurm

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// plain says whether neither bash nor sbatch gives any of s a meaning.
func plain(s string) bool {
	return s != "" && strings.Trim(s, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_=+.,:/@%") == ""
}

// shellWord quotes s for bash, on one line: sbatch refuses a script that holds
// CR LF. It escapes bytes and never characters, which a node in another locale
// would turn into other bytes.
func shellWord(s string) string {
	if plain(s) {
		return s
	}
	if utf8.ValidString(s) && !strings.ContainsFunc(s, unicode.IsControl) {
		return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
	}
	quoted := []byte("$'")
	for _, b := range []byte(s) {
		switch {
		case b == '\n':
			quoted = append(quoted, `\n`...)
		case b == '\'' || b == '\\':
			quoted = append(quoted, '\\', b)
		case b < ' ' || b > '~':
			quoted = fmt.Appendf(quoted, `\x%02x`, b)
		default:
			quoted = append(quoted, b)
		}
	}
	return string(quoted) + "'"
}

// directive quotes an option for an #SBATCH line. sbatch splits these itself:
// it knows quotes, backslashes and #, and expands nothing.
func directive(option string) string {
	if plain(option) {
		return option
	}
	// "-C fast" and "--qos long" are two words, and "--comment=a b" is one.
	cut := strings.IndexAny(option, "= ") + 1
	if !plain(strings.TrimSuffix(option[:cut], " ")) {
		cut = 0
	}
	return option[:cut] + `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(option[cut:]) + `"`
}
