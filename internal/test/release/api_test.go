package release

import (
	"os"
	"slices"
	"strings"
	"testing"

	"golang.org/x/exp/apidiff"
	"golang.org/x/tools/go/packages"
)

func checkAPI(t *testing.T, release, today version) {
	for _, change := range apidiff.ModuleChanges(publicAPI(t, release), publicAPI(t, today)).Changes {
		if !change.Compatible {
			t.Error(change.Message)
		}
	}
}

// publicAPI loads the packages that another module can import.
func publicAPI(t *testing.T, v version) *apidiff.Module {
	all, err := packages.Load(&packages.Config{
		Mode: packages.NeedName | packages.NeedTypes,
		Dir:  v.source, Env: append(os.Environ(), "CGO_ENABLED=0"), BuildFlags: []string{"-trimpath", "-buildvcs=false"},
	}, "allpairs/...")
	if err != nil || packages.PrintErrors(all) > 0 {
		t.Fatalf("cannot load %s: %v", v.source, err)
	}
	module := &apidiff.Module{Path: "allpairs"}
	for _, p := range all {
		if p.Name != "main" && !slices.Contains(strings.Split(p.PkgPath, "/"), "internal") && p.Types.Scope().Len() > 0 {
			module.Packages = append(module.Packages, p.Types)
		}
	}
	if len(module.Packages) == 0 {
		t.Fatalf("%s has no packages under the module path allpairs", v.source)
	}
	return module
}
