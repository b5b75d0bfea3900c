package sizing

import (
	"slices"
	"testing"

	"allpairs/internal/engine"
	"allpairs/io/input"
	"allpairs/placement"
	"allpairs/spmd"
)

func TestSparseJobHasNoMatrixOrTree(t *testing.T) {
	const count = 20_000
	files := slices.Repeat([]input.File{{Size: 100}}, count)
	l, err := Place(placement.Request{Work: placement.Triangle(count), Sizes: weights(files), Hosts: [][]int{{1}}}, 1)
	if err != nil {
		t.Fatal(err)
	}
	estimate := func(o spmd.Options) (memory int64, output float64) {
		j := &Job{options: o, files: files, queries: count, kernels: []*engine.Kernel{engine.Adapt(eightfold{})}, costs: []costs{{item: weights(files), guessed: 1}}}
		return j.Needs(l).Memory, j.gatherTime(l.Request, Assumptions{Network: 1e9}) + j.writeTime(l.Request)
	}
	withTree, _ := estimate(spmd.Options{})
	noTree, matrixTime := estimate(spmd.Options{NoTree: true})
	if noTree >= withTree {
		t.Fatalf("the tree does not decide the memory: %d with it, and %d without", withTree, noTree)
	}
	for _, o := range []spmd.Options{{MaxDistance: new(0.1)}, {MinSimilarity: new(0.9)}, {Nearest: 10}} {
		if memory, output := estimate(o); memory > noTree+32*mebibyte || output > matrixTime/100 {
			t.Errorf("%+v takes %d bytes and %g s; a matrix takes %d and %g", o, memory, output, noTree, matrixTime)
		}
	}
	if memory, _ := estimate(spmd.Options{Nearest: 1000}); memory < count*1000*48 {
		t.Errorf("%d bytes cannot hold the neighbours", memory)
	}
}
