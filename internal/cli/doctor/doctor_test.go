package doctor

import (
	"math"
	"strings"
	"testing"

	"allpairs/internal/rank"
)

func TestFreeSpaceIsShownOnlyIfKnown(t *testing.T) {
	f := findings{
		members: []rank.Member{{Host: "n1"}, {Host: "n2"}},
		hosts:   [][]int{{0}, {1}},
		ranks:   []rankFacts{{Free: math.MaxInt64, Scratch: "/ramfs"}, {Free: 3 << 30, Scratch: "/disk"}},
	}
	var out strings.Builder
	err := f.write(&out)
	got := strings.Join(strings.Fields(out.String()), " ")
	if err != nil || !strings.Contains(got, "unknown /ramfs") || !strings.Contains(got, "3.0 GiB /disk") {
		t.Errorf("got %s, %v", got, err)
	}
}
