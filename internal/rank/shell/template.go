// Package shell runs users' command lines in bash.
//
// A placeholder's value reaches the shell in a variable, so it is never parsed
// as part of the command. Files are offered under plain names, so that they are
// harmless to a second shell or interpreter that the command starts. Nothing
// that a command leaves in its process group outlives it, or this process.
package shell

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Values holds the value of each placeholder, by its name without braces.
type Values map[string]string

// A Template is a command line with placeholders such as {a}.
type Template struct {
	source string
	holes  []hole
	tail   string   // the text after the last hole
	words  []string // arguments that are written out in full
}

// A hole is one use of a placeholder.
type hole struct {
	before  string // the text since the previous hole
	name    string
	quoting quoting
}

// A quoting is the way in which the shell reads the text around a hole.
type quoting int

const (
	bare         quoting = iota
	expanded             // in double quotes, arithmetic or a here-document
	singleQuoted         // '...'
	dollarQuoted         // $'...'
	verbatim             // in a here-document with a quoted delimiter
)

// placeholder also matches what makes braces the shell's own, ${a} and \{a},
// so that those are passed over whole.
var placeholder = regexp.MustCompile(`\\[\\{]|\$\{|\{(a|b|in|out|tmp|cwd|label|preload|threads|url)\}`)

// Parse reads a command line that may use the named placeholders.
func Parse(source string, names ...string) (*Template, error) {
	if strings.TrimSpace(source) == "" {
		return nil, errors.New("the command is empty")
	}
	t := &Template{source: source}
	var probe strings.Builder
	from := 0
	for _, at := range placeholder.FindAllStringSubmatchIndex(source, -1) {
		// {url} is plain text to the commands that were written before it had a meaning.
		if at[2] < 0 || source[at[2]:at[3]] == "url" && !slices.Contains(names, "url") {
			continue
		}
		h := hole{before: source[from:at[0]], name: source[at[2]:at[3]]}
		if !slices.Contains(names, h.name) {
			return nil, fmt.Errorf("{%s} means nothing here; this command may use {%s}", h.name, strings.Join(names, "}, {"))
		}
		fmt.Fprintf(&probe, "%s${%s%d}", h.before, probePrefix, len(t.holes))
		t.holes, from = append(t.holes, h), at[1]
	}
	t.tail = source[from:]

	file, err := syntax.NewParser().Parse(strings.NewReader(probe.String()+t.tail), "")
	if bad, ok := errors.AsType[syntax.ParseError](err); ok {
		err = errors.New(bad.Text) // its position is in the probe, which the user never saw
	}
	if err != nil {
		return nil, fmt.Errorf("the shell cannot read this command: %w", err)
	}
	t.findQuoting(file, bare)
	return t, nil
}

// The parser is shown each hole as a numbered variable. Where that turns up in
// the syntax tree tells how the hole is quoted.
const probePrefix = "ALLPAIRS_HOLE_"

var probed = regexp.MustCompile(probePrefix + `(\d+)`)

// findQuoting records the quoting of the holes under root, which is itself read as q.
func (t *Template) findQuoting(root syntax.Node, q quoting) {
	syntax.Walk(root, func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.Lit:
			t.mark(n.Value, q)
		case *syntax.SglQuoted:
			if n.Dollar {
				t.mark(n.Value, dollarQuoted)
			} else {
				t.mark(n.Value, singleQuoted)
			}
		case *syntax.CallExpr:
			for _, arg := range n.Args {
				if word := literal(arg.Parts); word != "" {
					t.words = append(t.words, word)
				}
			}
		case *syntax.Redirect:
			if n.Hdoc != nil {
				t.findQuoting(n.Hdoc, hereQuoting(n.Word))
				return false
			}
		case *syntax.DblQuoted, *syntax.ArithmExp, *syntax.ArithmCmd:
			if node != root {
				t.findQuoting(node, expanded)
				return false
			}
		case *syntax.CmdSubst, *syntax.ProcSubst:
			if node != root {
				t.findQuoting(node, bare)
				return false
			}
		}
		return true
	})
}

// literal returns a word without its quotes, or "" if the shell would expand part of it.
func literal(parts []syntax.WordPart) (word string) {
	for _, part := range parts {
		text := ""
		switch p := part.(type) {
		case *syntax.Lit:
			text = p.Value
		case *syntax.SglQuoted:
			text = p.Value
		case *syntax.DblQuoted:
			text = literal(p.Parts)
		}
		if text == "" {
			return ""
		}
		word += text
	}
	return word
}

func hereQuoting(delimiter *syntax.Word) quoting {
	if text := delimiter.Lit(); text == "" || strings.Contains(text, `\`) {
		return verbatim
	}
	return expanded
}

func (t *Template) mark(text string, q quoting) {
	for _, match := range probed.FindAllStringSubmatch(text, -1) {
		if i, err := strconv.Atoi(match[1]); err == nil && i < len(t.holes) {
			t.holes[i].quoting = q
		}
	}
}

// String returns the command line as it was typed.
func (t *Template) String() string { return t.source }

// Uses reports whether the command has the named placeholder.
func (t *Template) Uses(name string) bool {
	return slices.ContainsFunc(t.holes, func(h hole) bool { return h.name == name })
}

// Words returns the program names and arguments that are written out in full.
func (t *Template) Words() []string { return t.words }

// PathsUnder returns the relative paths that follow a placeholder, as in {cwd}/script.sh.
func (t *Template) PathsUnder(name string) (paths []string) {
	for _, match := range regexp.MustCompile(`\{`+name+`\}["']?/([^\s"'\\;|&<>()]+)`).FindAllStringSubmatch(t.source, -1) {
		paths = append(paths, match[1])
	}
	return paths
}

// script returns the text for the shell, in which variables stand for the holes.
func (t *Template) script(values Values) (string, error) {
	var script strings.Builder
	for _, h := range t.holes {
		script.WriteString(h.before)
		reference := "${" + variable(h.name) + "}"
		switch h.quoting {
		case bare:
			script.WriteString(`"` + reference + `"`)
		case expanded:
			script.WriteString(reference)
		case singleQuoted:
			script.WriteString(`'"` + reference + `"'`)
		case dollarQuoted:
			script.WriteString(`'"` + reference + `"$'`)
		case verbatim:
			// Nothing is expanded here, and only a new line could end the document.
			if strings.Contains(values[h.name], "\n") {
				return "", fmt.Errorf("{%s} is %q, and a here-document cannot hold a line break safely", h.name, values[h.name])
			}
			script.WriteString(values[h.name])
		}
	}
	return script.String() + t.tail, nil
}

func variable(name string) string { return "ALLPAIRS_" + strings.ToUpper(name) }
