package isa

import (
	"strings"
	"testing"
)

func TestChoose(t *testing.T) {
	all := Supported()
	top := all[len(all)-1]
	for name, want := range map[string]Set{"": top, "avx512": top, "avx2": min(AVX2, top), "portable": Portable} {
		t.Setenv(Variable, name)
		if got, err := Choose(); got != want || err != nil {
			t.Errorf("%q gives %v, %v; want %v", name, got, err, want)
		}
	}
	t.Setenv(Variable, "sse")
	if _, err := Choose(); err == nil || !strings.Contains(err.Error(), "portable") {
		t.Errorf("an unknown name gives %v", err)
	}
}
