package main

import (
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
)

const (
	basisSide      = 4    // the map bends by this many radial functions squared
	regularisation = 1e-3 // lambda, the penalty on their weights, for data of unit variance
	iterations     = 20
)

// train fits a model by expectation maximisation. It centres the points in position.
func train(points [][]float64) (*model, error) {
	if len(points) < 3 || len(points[0]) < 3 {
		return nil, errors.New("training needs at least 3 points of at least 3 numbers")
	}
	n, width := float64(len(points)), len(points[0])
	m := &model{Version: modelVersion, Mean: make([]float64, width)}
	for _, x := range points {
		floats.AddScaled(m.Mean, 1/n, x)
	}
	squares := 0.0
	for _, x := range points {
		floats.Sub(x, m.Mean)
		squares += floats.Dot(x, x)
	}
	if err := m.start(points); err != nil {
		return nil, err
	}
	for range iterations {
		if err := m.improve(points, squares); err != nil {
			return nil, err
		}
	}
	return m, nil
}

// start lays the grid flat on the first two principal components.
func (m *model) start(points [][]float64) error {
	data := mat.NewDense(len(points), len(m.Mean), nil)
	for i, x := range points {
		data.SetRow(i, x)
	}
	var pca stat.PC
	if !pca.PrincipalComponents(data, nil) || !(pca.VarsTo(nil)[0] > 0) {
		return errors.New("the points do not vary")
	}
	var axes mat.Dense
	pca.VectorsTo(&axes)
	variances := pca.VarsTo(nil)
	for _, node := range grid(gridSide) {
		y := make([]float64, len(m.Mean))
		for axis, z := range node {
			// An even spread from -1 to 1 has a variance of a third.
			floats.AddScaled(y, z*math.Sqrt(3*variances[axis]), mat.Col(nil, axis, &axes))
		}
		m.Centres = append(m.Centres, y)
	}
	// The noise is what the plane leaves out, but at least reaches half way to the next node.
	m.Beta = 1 / max(variances[2], 3*variances[0]/((gridSide-1)*(gridSide-1)))
	return nil
}

// improve is one iteration. squares is the sum of the points' squared lengths.
func (m *model) improve(points [][]float64, squares float64) error {
	nodes, width := len(m.Centres), len(m.Mean)
	cells := float64(len(points) * width)
	g, rx := make([]float64, nodes), mat.NewDense(nodes, width, nil)
	weigh := m.responsibilities()
	for _, x := range points {
		for k, r := range weigh(x) {
			if r > 1e-12 {
				g[k] += r
				floats.AddScaled(rx.RawRowView(k), r, x)
			}
		}
	}

	// Solve (P' G P + lambda/beta I) W = P' R X, and put the centres at P W.
	p := basis()
	var left, right, w, centres mat.Dense
	left.Product(p.T(), mat.NewDiagDense(nodes, g), p)
	variance := squares / cells
	for i := range left.RawMatrix().Rows {
		left.Set(i, i, left.At(i, i)+regularisation/variance/m.Beta)
	}
	right.Mul(p.T(), rx)
	if err := w.Solve(&left, &right); err != nil {
		return err
	}
	centres.Mul(p, &w)

	residual := squares
	for k := range m.Centres {
		y := centres.RawRowView(k)
		m.Centres[k] = y
		residual += g[k]*floats.Dot(y, y) - 2*floats.Dot(y, rx.RawRowView(k))
	}
	// A map that passes through every point would have no noise at all.
	m.Beta = 1 / max(residual/cells, variance*1e-6)
	return nil
}

// basis returns, for each node, the values of the radial functions and a constant.
func basis() *mat.Dense {
	nodes, centres := grid(gridSide), grid(basisSide)
	const width = 2.0 / (basisSide - 1)
	p := mat.NewDense(len(nodes), len(centres)+1, nil)
	for k, node := range nodes {
		for j, centre := range centres {
			d := floats.Distance(node, centre, 2) / width
			p.Set(k, j, math.Exp(-d*d/2))
		}
		p.Set(k, len(centres), 1)
	}
	return p
}
