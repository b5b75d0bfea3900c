package remote

import (
	"encoding/base64"
	"net/url"
	"regexp"
	"strings"
)

// leastShared is the length from which a stretch of text counts as part of a secret.
const leastShared = 4

var urlInText = regexp.MustCompile(`[A-Za-z][A-Za-z0-9+.-]*://[^\s"']+`)

// Hide takes the secrets of a name out of what a tool printed about it. Tools
// decode, escape, wrap and shorten what they quote, so it hides every stretch that
// the text shares with a secret. It makes any other URL Safe too, as a server may
// redirect to one that is signed.
func Hide(text, name string) string {
	safe, secrets := split(name)
	text = urlInText.ReplaceAllStringFunc(strings.ReplaceAll(text, name, safe), Safe)

	stretches := map[string]bool{}
	for _, secret := range secrets {
		for _, form := range forms(secret) {
			for i := 0; i+leastShared <= len(form); i++ {
				stretches[form[i:i+leastShared]] = true
			}
		}
	}
	hidden := make([]bool, len(text))
	hide := func(from, to int) {
		for i := from; i < to; i++ {
			hidden[i] = true
		}
	}
	for i := 0; i+leastShared <= len(text); i++ {
		if stretches[text[i:i+leastShared]] {
			hide(i, i+leastShared)
		}
	}
	for _, secret := range secrets {
		// A shorter value is hidden only as a whole word, or little would be left to read.
		for _, value := range strings.FieldsFunc(strings.ToValidUTF8(secret, ":"), func(r rune) bool { return strings.ContainsRune(":=&,#", r) }) {
			if len(value) < leastShared {
				for _, at := range regexp.MustCompile(`\b`+regexp.QuoteMeta(value)+`\b`).FindAllStringIndex(text, -1) {
					hide(at[0], at[1])
				}
			}
		}
	}

	var shown strings.Builder
	for i := range len(text) {
		if !hidden[i] {
			shown.WriteByte(text[i])
		} else if i == 0 || !hidden[i-1] {
			shown.WriteString("***")
		}
	}
	return strings.ToValidUTF8(shown.String(), "")
}

var escapedByte = regexp.MustCompile(`%[0-9A-Fa-f]{2}`)

// forms returns the ways in which a tool may print a secret.
func forms(secret string) []string {
	// One escape at a time, since a stray % must not keep the rest from being decoded.
	decoded := escapedByte.ReplaceAllStringFunc(secret, func(escape string) string {
		b, _ := url.PathUnescape(escape)
		return b
	})
	return []string{
		secret, decoded, strings.ReplaceAll(decoded, "+", " "), url.QueryEscape(secret), url.QueryEscape(decoded), url.PathEscape(decoded),
		base64.StdEncoding.EncodeToString([]byte(decoded)), // in an Authorization header
	}
}
