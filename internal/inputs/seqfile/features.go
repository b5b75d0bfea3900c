package seqfile

import (
	"bytes"
	"fmt"
)

// A feature is the entry of a GenBank feature table that is being read.
type feature struct {
	isCDS         bool
	inTranslation bool
	quoted        bool // the translation began with a quote, and so must end with one
	line          int  // where the translation began
}

// readFeature reads a line of the feature table.
func (g *genBankReader) readFeature(line []byte) error {
	text := bytes.TrimSpace(line)
	if len(text) == 0 {
		return nil
	}
	isQualifier := text[0] == '/'
	isKey := !isQualifier && isKeyIndent(line)
	if g.feature.inTranslation {
		if !isQualifier && !isKey {
			return g.readTranslation(text)
		}
		if err := g.endTranslation(); err != nil {
			return err
		}
	}
	if isKey {
		g.feature.isCDS = hasKeyword(text, "CDS")
	} else if value, found := bytes.CutPrefix(text, []byte("/translation=")); found && g.feature.isCDS {
		if g.complete { // an unquoted translation ended only with this line, and still fills the piece
			return fmt.Errorf("line %d: the /translation has no quotes; add them", g.feature.line)
		}
		value, g.feature.quoted = bytes.CutPrefix(bytes.TrimSpace(value), []byte(`"`))
		g.feature.inTranslation, g.feature.line = true, g.lines.number
		return g.readTranslation(value)
	}
	return nil
}

// isKeyIndent tells a feature's key, which belongs in column 6, from its other
// lines, which belong in column 22 but may have been wrapped to column 1.
func isKeyIndent(line []byte) bool {
	const tabWidth, limit = 8, 16
	indent := line[:len(line)-len(bytes.TrimLeft(line, " \t"))]
	width := len(indent) + (tabWidth-1)*bytes.Count(indent, []byte("\t"))
	return 0 < width && width < limit
}

func (g *genBankReader) readTranslation(text []byte) error {
	text, _, closed := bytes.Cut(text, []byte(`"`))
	// SnapGene puts a comma between the segments of a feature.
	if err := g.appendResidues(text, ",", "translation"); err != nil || !closed {
		return err
	}
	g.feature.quoted = false
	return g.endTranslation()
}

func (g *genBankReader) endTranslation() error {
	if g.feature.quoted {
		return fmt.Errorf("line %d: the /translation has no closing quote; add it, or %s", g.feature.line, downloadAgain)
	}
	if g.feature.inTranslation && len(g.piece) > 0 {
		g.complete = true
		g.record.proteins++
	}
	g.feature.inTranslation = false
	return nil
}

func (g *genBankReader) endFeature() error {
	g.feature.isCDS = false
	return g.endTranslation()
}
