package spmd

import (
	"reflect"

	"allpairs/internal/result/record"
)

// figureOf returns how a job's tree is to be shown, or nil if the options do not say.
func figureOf(o Options, _ []Kernel) (*record.Figure, error) {
	f := record.Figure{
		Metadata: o.Metadata, IDColumn: o.IDColumn, LabelBy: o.LabelBy, ColorBy: o.ColorBy,
		Outgroup: o.Outgroup, OutgroupBy: o.OutgroupBy, Midpoint: o.Midpoint,
	}
	if reflect.ValueOf(f).IsZero() {
		return nil, nil
	}
	return &f, nil
}
