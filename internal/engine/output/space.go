package output

import (
	"fmt"

	"allpairs/internal/engine"
	"allpairs/internal/engine/catalog"
	"allpairs/internal/rank/budget"
	"allpairs/internal/sys/exit"
	"allpairs/io/stage"
)

// CheckSpace is rank 0's plan.SpaceCheck, for the journals and the matrices. It
// takes the replicates and the folders still to come to need as many values.
func (f *Folder) CheckSpace(k *engine.Kernel, c catalog.Catalog, values int64) error {
	bytesPerValue := int64(8)
	if k.TileSize == 1 {
		bytesPerValue = 64 // slow pairs get a record each
	}
	need := values * bytesPerValue * int64(1+len(f.kernel.Replicates)-k.Replicate)
	if k.Replicate == 0 {
		for _, format := range f.options.Formats {
			need += format.Size(c.Layout(k))
		}
		if values > 0 {
			need *= int64(1 + f.foldersLeft)
		}
	}
	// Where the file system cannot say, a full disk is still a clean failure.
	if free, _, err := stage.Free(f.locked.Dir); err == nil && free < need {
		return exit.Refuse(fmt.Errorf("the results need about %s in %s, which has %s free; make room, choose another folder with -o, or use --format npy, the smallest",
			budget.Text(need), f.locked.Dir, budget.Text(free)))
	}
	return nil
}
