package badfiles

import (
	"strings"
	"testing"

	"allpairs/io/input"
)

func TestEachProblemTakesOneLine(t *testing.T) {
	got := Describe([]input.Problem{
		{Path: "/é coli.faa", Cause: "it is empty"},
		{Path: "/a\n\x1b[2J", Cause: "no such file"},
		{Path: "/caf\xe9", Cause: "it is a pipe"},
		{Path: "/" + strings.Repeat("0.5,", 2000), Cause: "it is a row of a table"},
	})
	const want = `4 inputs cannot be used:
  /é coli.faa: it is empty
  "/a\n\x1b[2J": no such file
  "/caf\xe9": it is a pipe
  "/0.5,0.5,0.5,0.5,0.5,0.5,0.5,0.5,0.5,0.5,0.5,0.5,0.5,0.5,0.5"...: it is a row of a table`
	if got != want {
		t.Errorf("got %s", got)
	}
}

func TestAFloodOfProblemsIsCounted(t *testing.T) {
	got := Describe(make([]input.Problem, mostLines+7))
	if strings.Count(got, "\n") != mostLines+1 || !strings.HasPrefix(got, "1,007 inputs") || !strings.HasSuffix(got, "and 7 more") {
		t.Errorf("got %.100q", got)
	}
}
