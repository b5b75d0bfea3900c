package spmd

import (
	"fmt"
	"path/filepath"
	"reflect"

	"allpairs/internal/result/figure"
	"allpairs/internal/result/record"
)

// figureOf returns how a job's tree is to be shown, or nil if the options do not say.
func figureOf(o Options, kernels []Kernel) (_ *record.Figure, err error) {
	f := record.Figure{
		Metadata: o.Metadata, IDColumn: o.IDColumn, LabelBy: o.LabelBy, ColorBy: o.ColorBy,
		Outgroup: o.Outgroup, OutgroupBy: o.OutgroupBy, Midpoint: o.Midpoint,
	}
	if reflect.ValueOf(f).IsZero() {
		return nil, nil
	}
	if err := figure.Check(f); err != nil {
		return nil, err
	}
	if flags, why := f.RootFlags(), whyNoTree(o, kernels); flags != nil && why != "" {
		return nil, fmt.Errorf("%s roots a tree, and %s makes none; leave it out", flags[0], why)
	}
	if f.Metadata != "" { // the report command reads it again, from any folder
		f.Metadata, err = filepath.Abs(f.Metadata)
	}
	return &f, err
}

// whyNoTree names a kind of job that makes no tree, or returns "" if this one does.
func whyNoTree(o Options, kernels []Kernel) string {
	switch {
	case o.NoTree:
		return "a job with --no-tree"
	case o.Against != nil:
		return "a job with --against"
	case o.MaxDistance != nil || o.MinSimilarity != nil || o.Nearest > 0:
		return "a job that keeps only the closest pairs"
	case !kernels[0].Spec().Distance:
		return "a job whose values are not distances"
	}
	return ""
}
