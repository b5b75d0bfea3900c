package simd

// Unpack expands the words of len(bases) middles, and returns their number.
// A word's row is its middle's base plus its code; its value is Value of its
// ratio, unless it needs a patch, which Unpack may then report. The words must
// go on to another that is marked FirstWord. All four slices need Slack.
func (u Unit) Unpack(rows []uint32, values []float64, words, bases []uint32, scale, shift float64) (n int, patched bool) {
	return unpackGo(rows, values, words, bases, scale, shift)
}

// Deposit stores one lane's values in their rows of p.
func (u Unit) Deposit(p *Panel, lane int, rows []uint32, values []float64) {
	depositGo(p, lane, rows, values)
}

// Products adds to each of the given lanes the sum of values[i] times the
// lane's value in rows[i]. Other lanes of sums may change too.
func (u Unit) Products(sums *[Lanes]float64, p *Panel, lanes uint64, rows []uint32, values []float64) {
	productsGo(sums, p, lanes, rows, values)
}

// Minima is Products with the smaller of two positive values for their product.
func (u Unit) Minima(sums *[Lanes]float64, p *Panel, lanes uint64, rows []uint32, values []float64) {
	minimaGo(sums, p, lanes, rows, values)
}

// Missed adds values[i]+1 to each of the given lanes that is in sets[rows[i]].
// Other lanes of sums may change too.
func (u Unit) Missed(sums *[Lanes]float64, sets []uint64, lanes uint64, rows []uint32, values []float64) {
	missedGo(sums, sets, lanes, rows, values)
}

// Discount takes one from the count of each lane in sets[row], for each row.
func (u Unit) Discount(counts *[Lanes]uint32, sets []uint64, rows []uint32) {
	for len(rows) > 0 {
		n := min(len(rows), 255)
		discountGo(counts, sets, rows[:n])
		rows = rows[n:]
	}
}

// Expected adds, for each middle, the number of words that both it and each
// lane expect. A middle's number is its place in planes, of which the first
// depth are in use.
func (u Unit) Expected(counts *[Lanes]uint32, planes []Planes, depth int, middles []uint64) {
	expectedGo(counts, planes, depth, middles)
}

// Transpose fills sets from the first depth planes.
func (u Unit) Transpose(sets *Sets, planes *Planes, depth int) { transposeGo(sets, planes, depth) }

// Lacking finds, for each word of one middle, the lanes that expect it but do
// not have it. It may touch Slack more elements.
func (u Unit) Lacking(lacks, has []uint64, sets *Sets, letters int) {
	lackingGo(lacks, has, sets, letters)
}
