package tree

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Parse reads one Newick tree. It passes over comments, and keeps underscores.
func Parse(newick string) (*Tree, error) {
	trees, err := ParseAll(newick)
	if err != nil {
		return nil, err
	}
	if len(trees) > 1 {
		return nil, fmt.Errorf("there are %d trees, and only one is wanted", len(trees))
	}
	return trees[0], nil
}

// ParseAll is Parse for one tree or more, such as the replicates of a bootstrap.
func ParseAll(newick string) ([]*Tree, error) {
	p := parser{rest: newick}
	var trees []*Tree
	for {
		t, err := p.tree()
		if err != nil {
			return nil, fmt.Errorf("not a Newick tree: at %s, %w", position(newick[:len(newick)-len(p.rest)]), err)
		}
		trees = append(trees, t)
		if p.skip(); p.rest == "" {
			return trees, nil
		}
		// Else a stray semicolon would make a tree of whatever text follows it.
		if !strings.HasPrefix(p.rest, "(") {
			return nil, fmt.Errorf("not a Newick tree: at %s, %.20q follows the semicolon", position(newick[:len(newick)-len(p.rest)]), p.rest)
		}
	}
}

// position says where the character after some text is.
func position(before string) string {
	line := before[strings.LastIndexByte(before, '\n')+1:]
	return fmt.Sprintf("line %d, column %d", 1+strings.Count(before, "\n"), 1+utf8.RuneCountInString(line))
}

// space includes Ctrl-Z, which ends a DOS file.
const space = " \t\r\n\x1a"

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
			return t, nil
		case last >= 0 && p.take(","):
			open[last], children = append(open[last], t.Root()), nil
		case last >= 0 && p.take(")"):
			open, children = open[:last], append(open[last], t.Root())
		case p.rest == "":
			return nil, errors.New("the text ends before the tree's semicolon")
		case strings.IndexAny(p.rest, "()[]:;,") != 0:
			return nil, fmt.Errorf("%.20q is out of place; a label with spaces needs single quotes", p.rest)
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
	if strings.Trim(length, "-0123456789") == "" {
		if decimals := afterDecimalComma.FindStringSubmatch(p.rest); decimals != nil {
			return node, fmt.Errorf("%.20q seems to have a decimal comma, and Newick needs a point", length+decimals[1])
		}
	}
	return node, nil
}

// afterDecimalComma matches the rest of a length such as 0,25. It would otherwise
// be read as one more leaf, with a number for a name and no length.
var afterDecimalComma = regexp.MustCompile(`^(,\d+(?:[eE][-+]?\d+)?)\s*[,)]`)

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
	end := strings.IndexAny(p.rest, "()[]:;,"+space)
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
		p.rest = strings.TrimLeft(p.rest, space)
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
