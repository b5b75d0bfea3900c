package cli

import (
	"fmt"
	"strings"
	"testing"

	"github.com/urfave/cli/v2"

	"allpairs/internal/kernel/cv"
	"allpairs/internal/sys/exit"
	"allpairs/spmd"
)

func cvKernelsOf(args string) (kernels []spmd.Kernel, err error) {
	app := cli.App{Flags: kernelFlags(), Action: func(c *cli.Context) error {
		f := &flagReader{Context: c}
		kernels = cvKernels(f)
		err = f.err
		return nil
	}}
	if err := app.Run(strings.Fields("run " + args)); err != nil {
		return nil, err
	}
	return kernels, err
}

func TestCVSettings(t *testing.T) {
	for args, want := range map[string]string{
		"":                                  "map[alphabet:dna k:12 metric:hao]",
		"-k 12 --alphabet DNA --metric Hao": "map[alphabet:dna k:12 metric:hao]",
		"-k 9,08,9, --metric dice":          "map[alphabet:dna k:9 metric:dice]map[alphabet:dna k:8 metric:dice]",
		"--compat cvtree3 --group tc,ga":    "map[alphabet:dna compat:cvtree3 group:AG,CT k:12 metric:hao]",
		"--sample 1":                        "map[alphabet:dna k:12 metric:hao]",
		"--sample 16 --bootstrap 1": "map[alphabet:dna k:12 metric:hao sample:16]" +
			"map[alphabet:dna k:12 metric:hao replicate:1 sample:16 seed:1]",
		"--bootstrap 2": "map[alphabet:dna k:12 metric:hao]" +
			"map[alphabet:dna k:12 metric:hao replicate:1 seed:1]map[alphabet:dna k:12 metric:hao replicate:2 seed:1]",
		"--jackknife 0.80 --replicates 1 --seed 7": "map[alphabet:dna k:12 metric:hao]" +
			"map[alphabet:dna jackknife:0.8 k:12 metric:hao replicate:1 seed:7]",
	} {
		kernels, err := cvKernelsOf(args)
		got := ""
		for _, k := range kernels {
			for _, k := range append([]spmd.Kernel{k}, k.(*cv.Kernel).Replicates()...) {
				got += fmt.Sprint(k.(*cv.Kernel).SettingsFor("DNA"))
			}
		}
		if got != want || err != nil {
			t.Errorf("%q gives %s, %v", args, got, err)
		}
	}
}

func TestCVRefusals(t *testing.T) {
	for args, want := range map[string]string{
		"-k 0":                            "give a k-mer length",
		"-k 5-7":                          "such as 5,6,7",
		"-k ,":                            "give a k-mer length",
		"-k 6,28":                         "from 3 to 27",
		"-k 15 --alphabet protein":        "from 3 to 14",
		"--alphabet amino":                "protein or dna",
		"--compat mash":                   "cvtree3",
		"--metric pearson":                "min2max",
		"--group A1":                      "'1'",
		"--bootstrap 0":                   "from 1 to 10000",
		"--bootstrap 5 --jackknife 0.5":   "not both",
		"--jackknife 80":                  "such as 0.8",
		"--jackknife 0":                   "such as 0.8",
		"--jackknife 0.5 --replicates 0":  "--replicates is 0",
		"--sample 0":                      "such as 16",
		"--sample -4":                     "such as 16",
		"--sample 4097":                   "to 4096",
		"--sample 16 -k 4,6":              "use a k of 5 or more, or do not sample",
		"--sample 16 -k 7 --alphabet dna": "use a k of 8 or more, or sample 1 in 4 at most",
		"--seed 5":                        "goes with --bootstrap",
		"--replicates 5":                  "goes with --jackknife",
	} {
		if _, err := cvKernelsOf(args); exit.Status(err) != exit.Refused || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v; want %q", args, err, want)
		}
	}
}
