package tree

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"
)

// Newick returns the tree as one line, ending in a semicolon and a newline.
// Lengths have ten decimals, as the distances do.
func (t *Tree) Newick() string {
	var b strings.Builder
	t.walk(t.Root(), func(at, visited int) {
		node := t.Nodes[at]
		switch {
		case visited == len(node.Children):
			if visited > 0 {
				b.WriteByte(')')
			}
			b.WriteString(quoted(node.Label))
			if at != t.Root() {
				b.WriteString(":" + decimal(node.Length))
			}
		case visited == 0:
			b.WriteByte('(')
		default:
			b.WriteByte(',')
		}
	})
	return b.String() + ";\n"
}

func decimal(length float64) string {
	text := strconv.FormatFloat(length, 'f', 10, 64)
	if text == "-0.0000000000" {
		return text[1:]
	}
	return text
}

// quoted protects a label from Newick, from the stricter NEXUS readers, and
// from a spreadsheet. Underscores stay bare: they are in most accessions, and
// several programs would show the quotes.
func quoted(label string) string {
	if strings.ContainsAny(label, `()[]{}':;,"=\`) || strings.ContainsFunc(label, unicode.IsSpace) || strings.IndexAny(label, "+-@") == 0 {
		return "'" + strings.ReplaceAll(label, "'", "''") + "'"
	}
	return label
}

// Parse reads one Newick tree. It passes over comments, and keeps underscores.
func Parse(newick string) (*Tree, error) {
	p := parser{rest: newick}
	t, err := p.tree()
	if err != nil {
		return nil, fmt.Errorf("not a Newick tree: at byte %d, %w", len(newick)-len(p.rest)+1, err)
	}
	return t, nil
}

type parser struct{ rest string }

func (p *parser) tree() (*Tree, error) {
	t := new(Tree)
	var open [][]int   // the children so far of each open bracket
	var children []int // of the node whose label comes next
	for {
		for children == nil && p.take("(") {
			open = append(open, nil)
		}
		node, err := p.node(children)
		if err != nil {
			return nil, err
		}
		t.Nodes = append(t.Nodes, node)
		last := len(open) - 1
		switch {
		case last < 0 && p.take(";"):
			if p.skip(); p.rest != "" {
				return nil, fmt.Errorf("%.20q follows the semicolon", p.rest)
			}
			return t, nil
		case last >= 0 && p.take(","):
			open[last], children = append(open[last], t.Root()), nil
		case last >= 0 && p.take(")"):
			open, children = open[:last], append(open[last], t.Root())
		case p.rest == "":
			return nil, errors.New("the text ends before the tree's semicolon")
		default:
			return nil, fmt.Errorf("%.20q is out of place", p.rest)
		}
	}
}

// node reads a label and a length, either of which may be missing.
func (p *parser) node(children []int) (node Node, err error) {
	node.Children = children
	if node.Label, err = p.label(); err != nil || !p.take(":") {
		return node, err
	}
	length := p.token()
	if node.Length, err = strconv.ParseFloat(length, 64); err != nil || math.IsNaN(node.Length) || math.IsInf(node.Length, 0) {
		return node, fmt.Errorf("%.20q is not a length", length)
	}
	return node, nil
}

// label takes double quotes as well, which CVTree 3 writes.
func (p *parser) label() (string, error) {
	for _, quote := range []string{"'", `"`} {
		if p.take(quote) {
			return p.upTo(quote)
		}
	}
	return p.token(), nil
}

// upTo reads past the closing quote. A doubled one stands for itself.
func (p *parser) upTo(quote string) (string, error) {
	var parts []string
	for doubled := true; doubled; {
		part, rest, closed := strings.Cut(p.rest, quote)
		if !closed {
			return "", fmt.Errorf("the quote before %.20q is never closed", part)
		}
		parts = append(parts, part)
		p.rest, doubled = strings.CutPrefix(rest, quote)
	}
	return strings.Join(parts, quote), nil
}

func (p *parser) token() string {
	p.skip()
	end := strings.IndexAny(p.rest, "()[]:;, \t\r\n")
	if end < 0 {
		end = len(p.rest)
	}
	token := p.rest[:end]
	p.rest = p.rest[end:]
	return token
}

func (p *parser) take(token string) (found bool) {
	p.skip()
	p.rest, found = strings.CutPrefix(p.rest, token)
	return found
}

// skip passes over white space and comments.
func (p *parser) skip() {
	for {
		p.rest = strings.TrimLeft(p.rest, " \t\r\n")
		if !strings.HasPrefix(p.rest, "[") {
			return
		}
		_, rest, closed := strings.Cut(p.rest, "]")
		if !closed {
			return
		}
		p.rest = rest
	}
}
