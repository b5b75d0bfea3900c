package main

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

const (
	modelVersion = 1
	gridSide     = 16 // the map is a grid of this many nodes squared
)

// A model is a mixture of equal Gaussians, one for each node of the grid.
type model struct {
	Version int         `json:"gtm_version"`
	Mean    []float64   `json:"mean"`
	Centres [][]float64 `json:"centres"` // by node, relative to Mean
	Beta    float64     `json:"beta"`    // one over their variance
}

func (m *model) valid() bool {
	return m.Version == modelVersion && len(m.Centres) == gridSide*gridSide && m.Beta > 0 && len(m.Mean) > 0 &&
		!slices.ContainsFunc(m.Centres, func(y []float64) bool { return len(y) != len(m.Mean) })
}

// grid returns side by side points that fill the square from -1 to 1.
func grid(side int) [][]float64 {
	var points [][]float64
	steps := floats.Span(make([]float64, side), -1, 1)
	for _, u := range steps {
		for _, v := range steps {
			points = append(points, []float64{u, v})
		}
	}
	return points
}

// responsibilities returns a function that gives each node's responsibility for a point
// relative to Mean. Its result is valid until the next call.
func (m *model) responsibilities() func(x []float64) []float64 {
	halfNorms, r := make([]float64, len(m.Centres)), make([]float64, len(m.Centres))
	for k, y := range m.Centres {
		halfNorms[k] = floats.Dot(y, y) / 2
	}
	return func(x []float64) []float64 {
		// This is -beta/2 |x-y|², less a term that all nodes share.
		for k, y := range m.Centres {
			r[k] = m.Beta * (floats.Dot(x, y) - halfNorms[k])
		}
		total := floats.LogSumExp(r)
		for k := range r {
			r[k] = math.Exp(r[k] - total)
		}
		return r
	}
}

// projector returns a function that gives a point's position: the mean of the nodes,
// weighted by their responsibilities. It depends on no other point.
func (m *model) projector() func(x []float64) []float64 {
	nodes, weigh, centred := grid(gridSide), m.responsibilities(), make([]float64, len(m.Mean))
	return func(x []float64) []float64 {
		at := make([]float64, 2)
		for k, r := range weigh(floats.SubTo(centred, x, m.Mean)) {
			floats.AddScaled(at, r, nodes[k])
		}
		return at
	}
}
