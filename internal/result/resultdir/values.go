package resultdir

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
)

// Values says what a matrix holds, as run.json spells it.
type Values string

// The kinds of value. A matrix is taken to hold distances, unless the user,
// its record or its values say otherwise.
const (
	Distances    Values = "distance"
	Similarities Values = "similarity"
	unknown      Values = "value" // the job's kernel did not say
)

// rounding is how far from the truth another program may leave a value, in float32.
const rounding = 1e-6

// stored is the kind of value in the file, or "" if neither the user nor a record says.
func (s Source) stored() Values {
	switch {
	case s.sparse != nil && s.sparse.Kept.Similar:
		return Similarities
	case s.sparse != nil:
		return Distances
	case s.run == nil:
		return s.reading.Values
	}
	return cmp.Or(s.reading.Values, Values(s.run.Values))
}

// values is the kind of value that Next gives.
func (s Source) values() Values {
	if s.reading.FromSimilarity != nil {
		return Distances
	}
	return s.stored()
}

// Kind is what a report calls the values.
func (s Source) Kind() string { return string(cmp.Or(s.values(), unknown)) }

// Similar says whether larger values are known to be closer.
func (s Source) Similar() bool { return s.values() == Similarities }

// Holds refuses values of another kind than a task needs.
func (s Source) Holds(want Values, task string) error {
	const convert = "turn each similarity s into the distance MAX - s with --from-similarity MAX"
	switch have := s.values(); {
	case have == want || have == "":
		return nil
	case have == unknown && want == Distances:
		return fmt.Errorf("%s: its job does not say whether the values are distances or similarities, and %s must know; say which with --values, or %s", s.Path, task, convert)
	case have == unknown:
		return fmt.Errorf("%s: its job does not say whether the values are distances or similarities, and %s must know; say which with --values", s.Path, task)
	case have == Similarities && s.run != nil:
		return fmt.Errorf("%s holds similarities, and %s needs distances; if its job had --similarity, run it again without, which computes no pair twice, or else %s", s.Path, task, convert)
	case have == Similarities:
		return fmt.Errorf("%s holds similarities, and %s needs distances; %s", s.Path, task, convert)
	}
	return fmt.Errorf("%s holds distances, and %s needs similarities", s.Path, task)
}

// Next returns a row, with its similarities turned into distances and its
// missing values filled in, as far as the user asked.
func (m *Matrix) Next() ([]float64, error) { return m.nextFilledWith(m.reading.Fill) }

// nextFilledWith is Next with another value to fill in, or nil to leave the gaps.
func (m *Matrix) nextFilledWith(fill *float64) ([]float64, error) {
	row, err := m.Reader.Next()
	if err != nil || m.reading.FromSimilarity == nil && m.reading.Fill == nil {
		return row, err
	}
	// The reader may keep a row to give again after Rewind, so only a copy is changed.
	m.converted = append(m.converted[:0], row...)
	row = m.converted
	i, square := m.next, m.Layout.Cols == nil
	m.next++
	self := math.NaN()
	if square {
		self = row[i]
	}
	if most := m.reading.FromSimilarity; most != nil {
		// Rounding to 14 digits makes 1 - 0.7 the same number as the 0.3 of --max-distance.
		unit := math.Pow10(13 - int(math.Floor(math.Log10(max(math.Abs(*most), 1)))))
		for j, s := range row {
			if !math.IsNaN(s) { // which keeps the mark of a failed pair
				row[j] = max(0, math.Round((*most-s)*unit)/unit)
			}
		}
	}
	fillGaps(row, fill)
	// A file that was not compared with itself is at no distance from itself.
	if square && (math.IsNaN(self) || self == 0) {
		if row[i] = self; m.values() == Distances || m.values() == "" {
			row[i] = 0
		}
	}
	return row, nil
}

func fillGaps(values []float64, fill *float64) {
	if fill == nil {
		return
	}
	for i, v := range values {
		if math.IsNaN(v) {
			values[i] = *fill
		}
	}
}

// Rewind has Next start again at the first row.
func (m *Matrix) Rewind() {
	m.Reader.Rewind()
	m.next = 0
}

// eachStored shows visit the cells of the file, a symmetric pair once, until it returns false.
func (m *Matrix) eachStored(visit func(i, j int, v float64) bool) error {
	defer m.Rewind()
	m.SkipLower()
	for i := range m.Layout.Rows {
		row, err := m.Reader.Next()
		if err != nil {
			return err
		}
		first := 0
		if m.Layout.Symmetric {
			first = i
		}
		for j := first; j < len(row); j++ {
			if !math.IsNaN(row[j]) && !(m.NoDiagonal && i == j) && !visit(i, j, row[j]) {
				return nil
			}
		}
	}
	return nil
}

// checkSimilarities refuses --from-similarity MAX for values that cannot be similarities of up to MAX.
func (m *Matrix) checkSimilarities(most float64) error {
	var tooLarge error
	zeros, noted := 0, false
	err := m.eachStored(func(i, j int, s float64) bool {
		switch self := i == j && m.Layout.Cols == nil; {
		case s > most+rounding*max(1, math.Abs(most)):
			tooLarge = fmt.Errorf("%s has %g for %q and %q, which is over the %g of --from-similarity; give the largest similarity that there can be", m.Path, s, m.Layout.Rows[i], m.Layout.Columns()[j], most)
		case self && s == 0:
			zeros++
		case self && !noted && most-s > 0.01*math.Abs(most):
			m.Notes, noted = append(m.Notes, fmt.Sprintf("%q has %g against itself, and not the %g of --from-similarity", m.Layout.Rows[i], s, most)), true
		}
		return tooLarge == nil
	})
	if zeros == len(m.Layout.Rows) && most != 0 && m.stored() != Similarities {
		return fmt.Errorf("%s has 0 for each file against itself, so it seems to hold distances already; leave out --from-similarity, or add --values similarity", m.Path)
	}
	return cmp.Or(err, tooLarge)
}

// Such a heading is only noted, since some programs call a distance after its similarity.
var (
	similarityHeading = regexp.MustCompile(`(?i)(^|[^a-z])(similarity|jaccard|containment|identity|pident|ani|aai|cosine|correlation)($|[^a-z])`)
	distanceHeading   = regexp.MustCompile(`(?i)dist|dissim`)
)

// checkAssumed looks for signs of similarities in a matrix that has no diagonal to tell them by.
// fastANI and skani give percentages from 70 up, or 0 for no match. Whole numbers may count SNPs.
func (m *Matrix) checkAssumed() error {
	inRange, fractions := true, false
	err := m.eachStored(func(i, j int, v float64) bool {
		inRange = (v == 0 || v >= 70 && v <= 100) && (i != j || m.Layout.Cols != nil)
		fractions = fractions || v != math.Trunc(v)
		return inRange
	})
	if m.likeANI = inRange && fractions; !m.likeANI && similarityHeading.MatchString(m.Heading) && !distanceHeading.MatchString(m.Heading) {
		m.Notes = append(m.Notes, fmt.Sprintf("the values under %q are taken for distances; if they are similarities, give --from-similarity MAX or --values similarity", m.Heading))
	}
	return err
}

// CheckNotANI refuses to take values for distances if they look like average nucleotide identity.
func (m *Matrix) CheckNotANI() error {
	if m.likeANI {
		return fmt.Errorf("%s has no diagonal and only values from 70 to 100, so it seems to hold ANI and not distances; --from-similarity 100 turns them into distances, or say what it holds with --values", m.Path)
	}
	return nil
}

// checkSelf wants a zero diagonal where the values are only assumed to be distances.
func (m *Matrix) checkSelf(i int, row []float64) error {
	if m.values() == "" && m.Layout.Cols == nil && math.Abs(row[i]) > rounding {
		return fmt.Errorf("%s has %g for %q against itself, so it does not seem to hold distances; --from-similarity %[2]g turns similarities into distances, or say what it holds with --values", m.Path, row[i], m.Layout.Rows[i])
	}
	return m.CheckNotANI()
}
