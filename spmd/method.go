package spmd

import (
	"fmt"
	"maps"
	"slices"

	"github.com/zeebo/xxh3"

	"allpairs/internal/engine"
	"allpairs/internal/engine/output"
	"allpairs/io/journal"
)

// A method is a kernel together with all that it says about itself.
type method struct {
	kernel Kernel
	Spec
	engine.Hints

	// byName says that a file's name may matter to the kernel, so that a
	// renamed file cannot keep its results.
	byName bool
}

func newMethod(k Kernel) method {
	m := method{kernel: k, Spec: k.Spec(), byName: true}
	m.Hints = engine.Hints{Variant: m.Name, Edge: 64, Expansion: 1}
	if h, ok := k.(hinter); ok {
		m.Hints = h.Hints()
		m.byName = m.Local
	}
	return m
}

func (m method) describe(item Item) (engine.Facts, error) {
	if d, ok := m.kernel.(describer); ok {
		return d.Describe(item)
	}
	return engine.Facts{}, nil
}

func (m method) replicates() []Kernel {
	if r, ok := m.kernel.(resampler); ok {
		return r.Replicates()
	}
	return nil
}

func (m method) ownSettings(kind string) map[string]string {
	if r, ok := m.kernel.(resolver); ok {
		return r.SettingsFor(kind)
	}
	return m.Settings
}

// settings is all that the values depend on, for files of one kind.
func (m method) settings(kind string) map[string]string {
	all := map[string]string{"kernel": m.Name}
	if m.Ordered {
		all["ordered"] = "true"
	}
	if kind != "" {
		all[output.KindSetting] = kind
	}
	maps.Copy(all, m.ownSettings(kind))
	return all
}

// series is a hash of the same. Journals hold it, so it must never change.
func (m method) series(kind string) journal.Series {
	text := fmt.Appendf(nil, "%+q %t %+q\n", m.Name, m.Ordered, kind)
	own := m.ownSettings(kind)
	for _, name := range slices.Sorted(maps.Keys(own)) {
		text = fmt.Appendf(text, "%+q %+q\n", name, own[name])
	}
	return journal.Series(xxh3.Hash(text))
}

// commonSettings are those of a folder with a sub-folder for each method. They
// leave the user free to ask for more sub-folders later.
func commonSettings(methods []method, kind string) map[string]string {
	common := methods[0].settings(kind)
	for _, m := range methods[1:] {
		other := m.settings(kind)
		for name, value := range common {
			if other[name] != value {
				common[name] = "several"
			}
		}
	}
	return common
}
