package placement_test

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"allpairs/internal/test/testbed"
)

// The compiler may fuse a multiplication with an addition on some processors,
// which rounds differently, and would give another plan there.
func TestNoFusedArithmetic(t *testing.T) {
	cmd := testbed.Command(t, testbed.Need(t, "go"), "build", "-trimpath", "-gcflags=-S", "./...")
	cmd.Env = append(os.Environ(), "GOARCH=arm64", "CGO_ENABLED=0")
	assembly := testbed.Succeed(t, cmd).Stderr
	if !strings.Contains(assembly, "FMULD") {
		t.Fatal("the compiler printed no assembly")
	}
	for _, line := range regexp.MustCompile(`\(.*\)\s+FN?M(ADD|SUB).*`).FindAllString(assembly, -1) {
		t.Errorf("wrap the product in float64(): %s", line)
	}
}
