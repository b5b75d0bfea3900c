package spmd_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"

	"allpairs/internal/result/record"
	"allpairs/spmd"
)

// toy compares files that start with a number. A pair's value spells out both
// numbers, so a value in the wrong cell is plain to see.
type toy struct {
	ordered bool
	setting string
	padding int // bytes after the number in each item

	// onPair is called for each pair, which fails if it returns an error.
	onPair func(a, b int) error

	beforeReading func(path string)

	mu       sync.Mutex
	compared map[[2]int]int
	prepared map[int]int
}

func (k *toy) Spec() spmd.Spec {
	return spmd.Spec{Name: "toy", Settings: map[string]string{"mode": k.setting}, Ordered: k.ordered, Distance: true}
}

func (k *toy) value(a, b int) float64 {
	if !k.ordered {
		a, b = min(a, b), max(a, b)
	}
	return float64(a) + float64(b)/1000
}

func (k *toy) Prepare(_ context.Context, in *spmd.Input, w io.Writer) error {
	if k.beforeReading != nil {
		k.beforeReading(in.Path)
	}
	r, err := in.Open()
	if err != nil {
		return err
	}
	defer r.Close()
	var n int
	if _, err := fmt.Fscan(r, &n); err != nil {
		return errors.New("holds no number")
	}
	k.mu.Lock()
	if k.prepared == nil {
		k.prepared, k.compared = map[int]int{}, map[[2]int]int{}
	}
	k.prepared[n]++
	k.mu.Unlock()
	_, err = w.Write(bytes.Repeat([]byte{byte(n)}, 1+k.padding))
	return err
}

func (k *toy) Compare(_ context.Context, b *spmd.Block) error {
	numbers := make([]int, len(b.Items))
	for i, item := range b.Items {
		// Both ends, as a large item travels in parts.
		for _, off := range []int64{0, item.Size() - 1} {
			end, err := item.Slice(off, 1, new([]byte))
			if err != nil || off > 0 && int(end[0]) != numbers[i] {
				return fmt.Errorf("%s is damaged: %v", item.Label, err)
			}
			numbers[i] = int(end[0])
		}
	}
	for _, tile := range b.Tiles {
		for row, col := range tile.Pairs() {
			k.compare(tile, row, col, numbers[row], numbers[col])
		}
	}
	return nil
}

func (k *toy) compare(tile *spmd.Tile, row, col, a, b int) {
	k.mu.Lock()
	k.compared[[2]int{a, b}]++
	k.mu.Unlock()
	if k.onPair != nil {
		if err := k.onPair(a, b); err != nil {
			tile.Fail(row, col, err)
			return
		}
	}
	tile.Set(row, col, k.value(a, b))
}

// calls returns how many pairs were compared since it was last called, none twice.
func (k *toy) calls(t *testing.T) int {
	t.Helper()
	defer func() { k.compared, k.prepared = nil, nil }()
	for p, n := range k.compared {
		if n > 1 || !k.ordered && p[0] != p[1] && k.compared[[2]int{p[1], p[0]}] > 0 {
			t.Errorf("the pair %v was compared twice", p)
		}
	}
	return len(k.compared)
}

// table is the matrix.tsv that files with these names should give.
func (k *toy) table(rows, cols []string) string {
	number := func(path string) int {
		b, _ := os.ReadFile(path)
		n, _ := strconv.Atoi(strings.TrimSpace(string(b)))
		return n
	}
	square := cols == nil
	if square {
		cols = rows
	}
	var text strings.Builder
	for _, col := range cols {
		text.WriteString("\t" + filepath.Base(col))
	}
	for _, row := range rows {
		text.WriteString("\n" + filepath.Base(row))
		for _, col := range cols {
			value := k.value(number(row), number(col))
			if square && row == col {
				value = 0
			}
			fmt.Fprintf(&text, "\t%.10f", value)
		}
	}
	return text.String() + "\n"
}

// numbered writes files of equal size that hold 1 to n.
func numbered(t *testing.T, n int) (paths []string) {
	dir := t.TempDir()
	for i := range n {
		paths = append(paths, put(t, filepath.Join(dir, fmt.Sprintf("f%03d", i+1)), fmt.Sprintf("%3d\n", i+1)))
	}
	return paths
}

func put(t *testing.T, path, text string) string {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

func read(t *testing.T, path ...string) string {
	t.Helper()
	b, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return string(b)
}

func exists(path ...string) bool {
	_, err := os.Stat(filepath.Join(path...))
	return err == nil
}

// succeed runs a job that must give the toy's matrix for files.
func succeed(t *testing.T, o spmd.Options, k *toy, files ...string) *record.Run {
	t.Helper()
	if o.Log = io.Discard; files == nil {
		files = o.Inputs
	}
	if err := spmd.Run(t.Context(), o, k); err != nil {
		t.Fatalf("%+v: %v", o, err)
	}
	if got, want := read(t, o.Output, "matrix.tsv"), k.table(files, o.Against); got != want {
		t.Fatalf("%+v: got\n%swant\n%s", o, got, want)
	}
	run, err := record.Read(o.Output)
	if err != nil {
		t.Fatal(err)
	}
	return run
}

// fail runs a job that must end with a status, and print once a message with some words. It returns the log.
func fail(t *testing.T, ctx context.Context, o spmd.Options, k spmd.Kernel, status int, words ...string) string {
	t.Helper()
	var log strings.Builder
	o.Log, o.Quiet = &log, true
	if err := spmd.Run(ctx, o, k); spmd.ExitStatus(err) != status {
		t.Fatalf("status %d, want %d: %v", spmd.ExitStatus(err), status, err)
	}
	for _, w := range words {
		if strings.Count(log.String(), w) != 1 {
			t.Errorf("the log should say %q once:\n%s", w, &log)
		}
	}
	return log.String()
}
