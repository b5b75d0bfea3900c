package design

import (
	"math"
	"slices"
	"testing"
)

// 4,096 is the most nodes that package placement accepts.
func TestEveryTwoClassesShareANode(t *testing.T) {
	for _, base := range Bases(4096) {
		classes := base.Classes()
		held, load, all := make([][]int, base.Nodes), make([]int, base.Nodes), 0
		for i, c := range classes {
			all += c.Weight
			if len(slices.Compact(slices.Sorted(slices.Values(c.Nodes)))) != len(c.Nodes) {
				t.Fatalf("%d nodes: class %d is twice on a node", base.Nodes, i)
			}
			for _, node := range c.Nodes {
				held[node] = append(held[node], i)
				load[node] += c.Weight
			}
		}
		if ratio := float64(slices.Max(load)) / float64(all); math.Abs(ratio-base.Ratio) > 1e-12 {
			t.Errorf("%d nodes: the ratio is %v, not %v", base.Nodes, ratio, base.Ratio)
		}
		met := make([]bool, len(classes))
		for i, c := range classes {
			clear(met)
			for _, node := range c.Nodes {
				for _, other := range held[node] {
					met[other] = true
				}
			}
			if other := slices.Index(met, false); other >= 0 {
				t.Fatalf("%d nodes: classes %d and %d never meet", base.Nodes, i, other)
			}
		}
	}
}

func TestBasesFitTheNodes(t *testing.T) {
	for nodes := 1; nodes < 140; nodes++ {
		for _, base := range Bases(nodes) {
			if base.Nodes > nodes {
				t.Errorf("a base of %d nodes was offered for %d", base.Nodes, nodes)
			}
		}
	}
}
