package cli

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"allpairs/bench"
)

func seed(f *testing.F, texts ...string) {
	for _, text := range texts {
		f.Add(text)
	}
}

func commas[T any](values []T, format func(T) string) string {
	var fields []string
	for _, v := range values {
		fields = append(fields, format(v))
	}
	return strings.Join(fields, ",")
}

func FuzzSize(f *testing.F) {
	seed(f, "256M", "1.5g", "4GB", "2 GiB", "100", "1,5G", "-1G", "G", "0", "8388608T", "9223372036854775807")
	f.Fuzz(func(t *testing.T, text string) {
		n, err := parseSize(text)
		if (err == nil) != (n > 0) || err == nil && strings.ContainsAny(text, ",-") {
			t.Fatalf("got %d, %v", n, err)
		}
		// A whole number means bytes, and mebibytes to Slurm.
		if want, bad := strconv.ParseUint(text, 10, 32); bad == nil {
			if mem, _ := parseSlurmMemory(text); n != int64(want) || mem != n<<20 {
				t.Errorf("got %d bytes, and %d for --mem", n, mem)
			}
		} else if mem, _ := parseSlurmMemory(text); mem != n && strings.Trim(text, "0123456789") != "" {
			t.Errorf("got %d bytes, but %d for --mem", n, mem)
		}
	})
}

func FuzzRate(f *testing.F) {
	seed(f, "100MB/s", "1Gbit/s", "1Gbps", "100M", "7bit", "8bit", "1.5k", "fast", "/s", "1,5")
	f.Fuzz(func(t *testing.T, text string) {
		if n, err := parseRate(text); (err == nil) != (n > 0) {
			t.Fatalf("got %d, %v", n, err)
		}
		bytes, err := parseSize(text + "B")
		if err != nil || strings.Trim(text, "0123456789.kMG") != "" {
			return
		}
		inBytes, _ := parseRate(text + "B/s")
		inBits, _ := parseRate(text + "bit/s")
		if inBytes != bytes || inBits != bytes/8 {
			t.Errorf("%d bytes give the rates %d and, as bits, %d", bytes, inBytes, inBits)
		}
	})
}

func FuzzTimeout(f *testing.F) {
	seed(f, "90", "1.5", "90s", "15m", "2h", "1h30m", "0", "-1s", ".", "1:00", "9999999999999")
	f.Fuzz(func(t *testing.T, text string) {
		d, err := parseTimeout(text)
		if err != nil {
			return
		}
		if again, err := parseTimeout(d.String()); d < 0 || again != d || err != nil {
			t.Errorf("%v reads back as %v, %v", d, again, err)
		}
		if seconds, err := strconv.ParseUint(text, 10, 32); err == nil && d.Seconds() != float64(seconds) {
			t.Errorf("a bare number gives %v", d)
		}
	})
}

func FuzzDiagonal(f *testing.F) {
	seed(f, "0", "100", "-1.5e3", "NA", "na", "nan", "inf", "1e999", "0,5")
	f.Fuzz(func(t *testing.T, text string) {
		v, err := parseDiagonal(text)
		missing := strings.EqualFold(text, "NA") || strings.EqualFold(text, "NaN")
		if math.IsInf(v, 0) || math.IsNaN(v) != missing || missing && err != nil {
			t.Errorf("got %v, %v", v, err)
		}
	})
}

func FuzzNumbers(f *testing.F) {
	seed(f, "1,2,4", " 8 , 2", "2,,4", "", "0", "4097", "+3", "1,1", "99999999999999999999")
	f.Fuzz(func(t *testing.T, text string) {
		got := parseNumbers(text, 1, 4096)
		if got == nil {
			return
		}
		again := parseNumbers(commas(got, strconv.Itoa), 1, 4096)
		if len(got) != strings.Count(text, ",")+1 || slices.Min(got) < 1 || slices.Max(got) > 4096 || !slices.Equal(again, got) {
			t.Errorf("got %v, which reads back as %v", got, again)
		}
	})
}

func FuzzKmerLengths(f *testing.F) {
	seed(f, "6", "5,6,7", "9,08,9,", "5 6", ",", "5-7", "0", "6,x")
	f.Fuzz(func(t *testing.T, text string) {
		got := parseKmerLengths(text)
		if got == nil {
			return
		}
		for _, field := range splitList(text) {
			if k, err := strconv.Atoi(field); err != nil || k < 1 || !slices.Contains(got, k) {
				t.Errorf("%v does not account for %q", got, field)
			}
		}
		if twice := parseKmerLengths(text + "," + text); !slices.Equal(twice, got) {
			t.Errorf("got %v, and %v for the list given twice", got, twice)
		}
	})
}

func FuzzLayouts(f *testing.F) {
	seed(f, "1x1", "1x8,2X4, 8x1", "1x1,1x1", "4", "x", "0x1", "1x4097", "1x2x3")
	f.Fuzz(func(t *testing.T, text string) {
		got, err := parseLayouts(text, []int{3})
		if err != nil {
			return
		}
		for i, l := range got {
			if l.Nodes != 3 || l.Cores() < 3 || max(l.RanksPerNode, l.Threads) > maxThreads || slices.Index(got, l) != i {
				t.Errorf("layout %d of %v is out of range or repeated", i, got)
			}
		}
		if again, err := parseLayouts(commas(got, bench.Layout.PerNode), []int{3}); !slices.Equal(again, got) || got == nil {
			t.Errorf("%v reads back as %v, %v", got, again, err)
		}
	})
}

// commandLines are seeds, with spaces between the arguments.
var commandLines = []string{
	"run a -o out b --quiet c", "run a --output=x -- -o b", "run help -o -weird -", "run a -k5,6 -j2", "run a -k 5 -k 6",
	"run --list l --list-dir=d -k6", "run q --against r --skip-bad", "run a --exec -- b", "map -- -a", "run a -o",
	"map a --exec cat --retries=2", "bench generate x --count 3", "run a --help", "--version",
}

func FuzzFlagsFirst(f *testing.F) {
	seed(f, commandLines...)
	app := NewApp()
	f.Fuzz(func(t *testing.T, line string) {
		args := strings.Split("allpairs "+line, " ")
		got, err := flagsFirst(app, slices.Clone(args))
		if err != nil || slices.Contains(args, "-h") || slices.Contains(args, "--help") {
			return
		}
		// Arguments move, -k6 is split and -- is added, but no character is lost.
		content := func(args []string) string {
			text := []byte(strings.Join(slices.DeleteFunc(slices.Clone(args), func(a string) bool { return a == "--" }), ""))
			slices.Sort(text)
			return string(text)
		}
		if content(got) != content(args) {
			t.Errorf("got %q", got)
		}
		// A second pass may refuse -k5 -k6, which the first has split.
		if again, err := flagsFirst(app, got); err == nil && !slices.Equal(again, got) {
			t.Errorf("%q is reordered again, to %q", got, again)
		}
	})
}

func FuzzBenchJob(f *testing.F) {
	seed(f, commandLines...)
	app := NewApp()
	f.Fuzz(func(t *testing.T, line string) {
		job, err := benchJob(app, strings.Split(line, " "))
		if err != nil {
			return
		}
		again, err := benchJob(app, job.Words())
		if err == nil && !reflect.DeepEqual(again, job) || err != nil && !strings.Contains(fmt.Sprint(err), "given twice") {
			t.Errorf("%q reads back as %q, %v", job.Words(), again.Words(), err)
		}
	})
}
