package indexer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"allpairs/internal/inputs/index"
	"allpairs/internal/rank"
	"allpairs/internal/result/folder"
	"allpairs/internal/result/record"
	"allpairs/internal/sys/exit"
)

// earlier is what the folder held when the job began. Only rank 0 has it.
type earlier struct {
	locked  *folder.Folder
	genomes []index.Genome // of the finished index, unless that is being overwritten
	stored  []index.Genome // those, and then what stopped jobs have left
}

func (e earlier) unlock() {
	if e.locked != nil {
		e.locked.Close()
	}
}

// claim locks the folder, and refuses one that is not an index of these settings. It is collective.
func (j Job) claim(ctx context.Context, rt *rank.Runtime) (e earlier, err error) {
	err = rt.OnRoot(ctx, record.Plan, func(context.Context) (err error) {
		if e.locked, err = j.lock(); err != nil {
			return err
		}
		for _, warning := range e.locked.Warnings {
			rt.Warn(warning)
		}
		if e.genomes, err = j.finishedGenomes(rt); err != nil {
			return err
		}
		unfinished, err := j.unfinishedGenomes(e.genomes == nil && !j.Overwrite)
		e.stored = slices.Concat(e.genomes, unfinished)
		return err
	})
	if err == nil {
		err = rt.Agree(j.checkVisible(rt))
	}
	if err != nil {
		e.unlock()
	}
	return e, err
}

func (j Job) lock() (*folder.Folder, error) {
	entries, _ := os.ReadDir(j.Dir) // Open reports a folder that cannot be used
	if !index.Is(j.Dir) && slices.ContainsFunc(entries, func(e os.DirEntry) bool { return !strings.HasPrefix(e.Name(), ".") }) {
		return nil, exit.Refuse(fmt.Errorf("%s has other files, and is not an index; give -o a new folder, such as references.db", j.Dir))
	}
	locked, err := folder.Open(j.Dir, folder.Claim{Settings: func(saved map[string]string) (map[string]string, error) { return saved, nil }})
	if err != nil {
		return nil, err
	}
	return locked, index.Mark(j.Dir)
}

func (j Job) checkVisible(rt *rank.Runtime) error {
	if index.Is(j.Dir) {
		return nil
	}
	return fmt.Errorf("%s does not see the folder %s, in which every rank must write; put the index on shared storage", rt.Self().Host, j.Dir)
}

func (j Job) finishedGenomes(rt *rank.Runtime) ([]index.Genome, error) {
	if j.Overwrite {
		return nil, nil
	}
	x, damaged, err := index.Salvage(j.Dir)
	if err != nil || x.Settings == nil {
		return nil, err
	}
	if damaged {
		rt.Warn(fmt.Sprintf("the table of contents of %s is damaged; any input that it has lost is prepared again", j.Dir))
	}
	return x.Genomes, j.checkSettings(x.Settings)
}

// unfinishedGenomes are kept even with --overwrite, so that such a job resumes too.
// If they are all that the folder holds, a job that can use none of them is refused.
func (j Job) unfinishedGenomes(areAll bool) (genomes []index.Genome, err error) {
	packs, err := index.Unfinished(j.Dir)
	var refusal error
	for _, pack := range packs {
		if conflict := j.checkSettings(pack.Settings); conflict == nil {
			genomes = append(genomes, pack.Genomes...)
		} else if areAll {
			refusal = conflict
		}
	}
	if genomes == nil {
		err = cmp.Or(err, refusal)
	}
	return genomes, err
}

func (j Job) checkSettings(s index.Settings) error {
	if conflicts := s.Conflicts(j.Kernel.Settings(s.Kind())); conflicts != "" {
		return exit.Refuse(fmt.Errorf("the index %s was made with other settings:%s\nUse the same settings, choose another folder with -o, or add --overwrite to make it again", j.Dir, conflicts))
	}
	return nil
}

// verify has the ranks read rank 0's vectors between them, and returns there the intact ones.
func (j Job) verify(ctx context.Context, rt *rank.Runtime, stored []index.Genome) (intact []index.Genome, err error) {
	locations := make([]index.Location, len(stored))
	for i := range stored {
		locations[i] = stored[i].Vector
	}
	if locations, err = rank.Broadcast(rt, record.Plan, locations); err != nil {
		return nil, err
	}
	var vectors index.Reader
	defer vectors.Close()
	good, err := rank.Spread(ctx, rt, record.Stage, locations, func(ctx context.Context, at index.Location) (bool, error) {
		if err := vectors.Copy(ctx, io.Discard, j.Dir, at); !errors.Is(err, index.ErrDamaged) {
			return true, err
		}
		return false, nil
	})
	for i := range good {
		if good[i] {
			intact = append(intact, stored[i])
		}
	}
	if bad := len(good) - len(intact); bad > 0 {
		rt.Warn(fmt.Sprintf("%s has %s; any that is needed is prepared again", j.Dir, english.Plural(bad, "damaged vector", "")))
	}
	return intact, err
}
