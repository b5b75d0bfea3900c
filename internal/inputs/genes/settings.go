package genes

// These settings were chosen for agreement with Prodigal's proteins, on diverse bacteria
// and archaea and on phage-sized parts of them. Agreement changes little around them.

// What a gene must score.
const (
	geneCost   = 13 * bit // the odds against any one start codon beginning a gene
	edgeCost   = 8 * bit  // the same for a gene whose start is beyond the contig's end
	codonBonus = bit / 9  // for genes that fit the genome's codon usage poorly

	// Starts are not scored in a frame that is this far short of geneCost, nor where the
	// codons score this much less than from the best start.
	startReach       = 8 * bit
	alternativeReach = 32 * bit
)

// How many bases at each end of a gene may be shared. Two genes may overlap by the sum
// for the ends that meet. It is less at a start, which needs room for its ribosome.
const (
	startOverlap = 15
	stopOverlap  = 60
)

// What is trained on. More than this improves little, and takes longer.
const (
	backgroundSample = 250_000   // bases
	firstSample      = 200_000   // bases
	lastSample       = 1_000_000 // bases
	trainingLength   = 150       // bases in the shortest gene
	otherStarts      = 50        // codons of a gene in which to find starts that were not chosen
	gcReach          = 900       // bases before a stop that give a frame its GC content
)

// How many observations each prior is worth.
const (
	codonPrior = 2000
	classPrior = 20_000
	pairPrior  = 1000
	startPrior = 30
)
