package dot

import "allpairs/cvtree/internal/simd"

// A panel is what up to 64 vectors have and expect in one batch.
//
// In a dense batch it has the batch's own core IDs and rows. In a sparse one it gives
// local ones, from 1, to just those of its vectors. Each other vector's k-mers are
// renumbered to match, without the many that no lane expects.
type panel struct {
	*simd.Panel
	first, count int    // its vectors
	withValues   uint64 // lanes
	laneMasks    []simd.LaneMasks
	sets         []simd.LaneSets

	localIDs, localRows []uint16 // by the batch's core ID and row; zero if the panel has none
	ownRows             int
	own                 []uint32 // the rows of its vectors' k-mers

	// Room for one vector's renumbered k-mers and cores.
	kmers, rows []uint32
	values      []float64
	cores       []uint64
}

// fill takes in the vectors from first on: the values of those in the given
// lanes, and their masks if asked to.
func (p *panel) fill(u simd.Unit, b *batch, first int, withValues uint64, masks bool) {
	p.first, p.count, p.withValues = first, min(lanes, len(b.vectors)-first), withValues
	if !b.dense {
		p.fillSparse(u, b)
		return
	}
	p.Reset(b.rowCount)
	if masks {
		p.initDenseRows(u, b)
	} else {
		clear(p.Rows)
	}
	for lane := range p.count {
		rows, values := b.kmersOf(first + lane)
		p.scatter(u, lane, rows, values)
	}
}

// initDenseRows initialises all the rows, or if few are in use, just those.
func (p *panel) initDenseRows(u simd.Unit, b *batch) {
	p.laneMasks, p.sets = zeroed(p.laneMasks, b.idCount), sized(p.sets, b.idCount)
	for lane := range p.count {
		storeMasks(p.laneMasks, lane, b.coresOf(p.first+lane))
	}
	for id := range p.laneMasks {
		u.Transpose(&p.sets[id], &p.laneMasks[id], b.usedBytes)
	}
	codes := uint32(len(b.flanks))
	if fewRows*len(b.rows) > b.rowCount {
		for id := range p.sets {
			u.InitRows(p.Rows[id*int(codes):], &p.sets[id], b.alphabet)
		}
		return
	}
	table, sets, flanks, inverse := p.Rows, p.sets, b.flanks, 1<<32/uint64(codes)+1
	for _, row := range b.rows {
		id := uint32(uint64(row) * inverse >> 32) // row / codes, for so few rows
		table[row] = simd.Row{Lacks: sets[id].Expecting(&flanks[row-id*codes])}
	}
}

func (p *panel) scatter(u simd.Unit, lane int, rows []uint32, values []float64) {
	if p.withValues>>lane&1 != 0 {
		u.Scatter(p.Panel, lane, rows, values)
	} else {
		u.Mark(p.Panel, lane, rows)
	}
}

func storeMasks(laneMasks []simd.LaneMasks, lane int, cores []uint64) {
	lane &= lanes - 1
	for _, core := range cores {
		p := &laneMasks[core>>simd.MaskBits]
		p[0][lane], p[1][lane], p[2][lane], p[3][lane], p[4][lane] = uint8(core), uint8(core>>8), uint8(core>>16), uint8(core>>24), uint8(core>>32)
	}
}

func (p *panel) fillSparse(u simd.Unit, b *batch) {
	first, count := p.first, p.count
	from, to := b.ends[first], b.ends[first+count]
	p.localIDs, p.localRows = zeroed(p.localIDs, b.idCount), zeroed(p.localRows, b.rowCount)
	var localIDs uint16
	for _, core := range b.cores[from.cores:to.cores] {
		localIDs = assignID(&p.localIDs[core>>simd.MaskBits], localIDs)
	}
	p.laneMasks = zeroed(p.laneMasks, int(localIDs)+1)
	for lane := range count {
		storeMasks(p.laneMasks, lane, p.coresOf(b, first+lane))
	}

	kmers, rows := b.kmers[from.kmers:to.kmers], b.rows[from.kmers:to.kmers]
	room := max(len(kmers)+1, simd.LaneKmers) + simd.Slack
	p.kmers, p.rows, p.values = sized(p.kmers, room), sized(p.rows, room), sized(p.values, room)
	p.own = sized(p.own, len(kmers)+simd.Slack)
	var localRows uint16
	for i, kmer := range kmers {
		local := &p.localRows[rows[i]]
		localRows = assignID(local, localRows)
		p.own[i], p.kmers[*local] = uint32(*local), p.renumbered(kmer)
	}
	p.ownRows, p.kmers[0] = int(localRows)+1, 0
	p.Reset(p.ownRows + simd.LaneKmers)
	u.InitEachRow(p.Rows, p.laneMasks, p.kmers[:p.ownRows], b.flanks)
	for lane := range count {
		rows, values := p.kmersOf(u, b, first+lane, true)
		p.scatter(u, lane, rows, values)
	}
}

// assignID assigns the next ID if *n has none, and returns the highest ID.
func assignID(n *uint16, last uint16) uint16 {
	given, next := *n, last+1
	if given == 0 {
		given = next
	}
	*n = given
	return max(last, given)
}

// renumbered returns a k-mer with its core's ID replaced by the local one.
func (p *panel) renumbered(kmer uint32) uint32 {
	return uint32(p.localIDs[kmer>>simd.CodeBits])<<simd.CodeBits | kmer%simd.Codes
}

// kmersOf returns a vector's k-mers that add a term for some lane, as the panel's rows.
func (p *panel) kmersOf(u simd.Unit, b *batch, vector int, masks bool) ([]uint32, []float64) {
	rows, values := b.kmersOf(vector)
	if b.dense {
		return rows, values
	}
	if vector >= p.first && vector < p.first+p.count {
		return p.own[b.ends[vector].kmers-b.ends[p.first].kmers:][:len(rows)], values
	}
	kmers := b.kmers[b.ends[vector].kmers:][:len(rows)]
	kept := p.rows[:keepLocal(p.rows, kmers, p.localIDs)]
	// A k-mer that no lane has gets a spare row until the next call.
	spareRows := p.Rows[p.ownRows:]
	if masks {
		for i, at := range kept {
			p.kmers[i] = p.renumbered(kmers[at])
		}
		u.InitEachRow(spareRows, p.laneMasks, p.kmers[:len(kept)], b.flanks)
	}
	n := 0
	for i, at := range kept {
		row, spare := uint32(p.localRows[rows[at]]), uint32(p.ownRows+i)
		needed := uint64(row)
		if masks {
			needed = spareRows[i].Lacks
		}
		if row == 0 {
			row = spare
		}
		p.rows[n], p.values[n] = row, values[at]
		if needed != 0 {
			n++
		}
	}
	return p.rows[:n], p.values[:n]
}

// keepLocal lists the positions of the k-mers whose cores have a local ID.
func keepLocal(kept, kmers []uint32, localIDs []uint16) (n int) {
	for i, kmer := range kmers {
		kept[n] = uint32(i)
		if localIDs[kmer>>simd.CodeBits] != 0 {
			n++
		}
	}
	return n
}

// coresOf returns a vector's cores that have a local ID, numbered by it.
func (p *panel) coresOf(b *batch, vector int) []uint64 {
	cores := b.coresOf(vector)
	if b.dense {
		return cores
	}
	p.cores = sized(p.cores, len(cores))
	kept, localIDs, n := p.cores, p.localIDs, 0
	for _, core := range cores {
		localID := localIDs[core>>simd.MaskBits]
		kept[n] = uint64(localID)<<simd.MaskBits | core&simd.Masks
		if localID != 0 {
			n++
		}
	}
	return kept[:n]
}
