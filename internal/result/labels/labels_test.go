package labels

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func file(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "list")
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

func listed(t *testing.T, text string) ([]string, error) {
	list, err := ReadList(file(t, text))
	if err != nil {
		return nil, err
	}
	return list.Labels(NewIndex([]string{"a", "B_1", "Bé b", "#7", "=d", "E. coli", "E. coli, K-12", "x.fna"}, "no label"))
}

func TestListsAsUsersSaveThem(t *testing.T) {
	for text, want := range map[string]string{
		"B_1\na\nB_1\n":                    "B_1|a",
		"\ufeff a \r\n\r\n\"B_1\"\r\n":     "a|B_1",
		"# picked today\na\n#7\n":          "a|#7",
		"Be\u0301 b\nBé\u00a0b\n":          "Bé b",
		"'=d\n=d\n":                        "=d",
		"a\tsoil\nB_1\ta\n":                "a|B_1",
		"a\n\tB_1\n":                       "a|B_1",
		"\ta\tB_1\nB_1\t1\t0\n":            "B_1", // a matrix's rows
		"a,soil\nB_1,\"sea, deep\"\n":      "a|B_1",
		"a;1,5\nB_1;2,5\n":                 "a|B_1",
		"#7,soil\na,sea\n":                 "#7|a",
		"a,\n":                             "a",
		"E. coli, K-12\n":                  "E. coli, K-12",
		"# label,place\na,soil\nB_1,sea\n": "a|B_1",
	} {
		if got, err := listed(t, text); err != nil || strings.Join(got, "|") != want {
			t.Errorf("%q gives %q, %v", text, got, err)
		}
	}
}

func TestListsThatAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		"\n \n":                 "has no labels",
		"# none yet\n":          "has no labels",
		"a\tB_1\t=d\n":          "several labels on one line",
		"a,B_1,=d\n":            "several labels on one line",
		"genome\na\n":           "is the heading of",
		"genome,place\na,sea\n": "is the heading of",
		"E. coli, K12\n":        `did you mean "E. coli, K-12"?`,
		"a\nE. coli, B\n":       `no label "E. coli, B"`,
		"a\n#8\n":               `no label "#8"`,
		"b 1\n":                 `did you mean "B_1"?`,
		"set/B_1.faa.gz\n":      `did you mean "B_1"?`,
		"x\n":                   `did you mean "x.fna"?`,
		"1\n2\n3\n4\n5\n6\n7\n": `"5", or 2 more; its labels look like "a"`,
	} {
		if got, err := listed(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %q, %v", text, got, err)
		}
	}
}

func TestLabelsThatLookAlikeAreNotGuessed(t *testing.T) {
	x := NewIndex([]string{"é b", "e\u0301 b"}, "no label")
	if got, err := x.Find([]string{"e\u0301 b"}); err != nil || got[0] != "e\u0301 b" {
		t.Errorf("an exact label gives %q, %v", got, err)
	}
	if got, err := x.Find([]string{"é\u00a0b"}); err == nil {
		t.Errorf("got %q", got)
	}
}

var safeName = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9]{0,9}$`)

func checkNames(t *testing.T, labels []string) Names {
	names, seen := SafeNames(labels), map[string]string{}
	for _, label := range labels {
		name := names[label]
		if other, taken := seen[strings.ToLower(name)]; !safeName.MatchString(name) || taken && other != label {
			t.Fatalf("%q is named %q (taken: %t)", label, name, taken)
		}
		seen[strings.ToLower(name)] = label
	}
	return names
}

func TestSafeNames(t *testing.T) {
	const label = "Escherichia coli K-12"
	names := checkNames(t, []string{label, "Escherichia_coli_K-12", "s1", "S1", "Salmonella", "007", "大腸菌", "a_b", "=1+1"})
	if names["Salmonella"] != "Salmonella" || !strings.HasPrefix(names[label], "Esch") {
		t.Errorf("got %q", names)
	}
	if alone := SafeNames([]string{label}); alone[label] != names[label] {
		t.Errorf("alone it is %q, and among others %q", alone[label], names[label])
	}
	// A label that is already another's name keeps it.
	if clash := checkNames(t, []string{label, names[label]}); clash[names[label]] != names[label] {
		t.Errorf("got %q", clash)
	}
}

func TestCollidingHashesDoNotDependOnOrder(t *testing.T) {
	var pair []string
	for i, seen := 0, map[string]string{}; pair == nil; i++ {
		label := fmt.Sprintf("GCF_%09d.1", i)
		if other, ok := seen[hashedName(label, 0)]; ok {
			pair = []string{other, label}
		}
		seen[hashedName(label, 0)] = label
	}
	if a, b := checkNames(t, pair), checkNames(t, []string{pair[1], pair[0]}); !maps.Equal(a, b) {
		t.Errorf("%q and %q", a, b)
	}
}

func TestKeysThatAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		"":             "has no labels",
		"T1,a\n":       `"T1,a" is not a name, a tab and a label`,
		"T1\ta\nT1\tb": `"T1" stands for both`,
		"T1\ta\nT2\ta": `both "T1" and "T2" stand for "a"`,
	} {
		if _, err := ReadKey(file(t, text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v", text, err)
		}
	}
}

// FuzzKey requires that any labels get safe names, and come back from their key.
func FuzzKey(f *testing.F) {
	for _, seed := range []string{"a|A|a b", "=1+1|'=x| lead|trail |#7", "tab\there|two\nlines|\"quoted\"|\xff", "1|NA|-"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		labels := strings.Split(text, "|")
		// A file may end with Ctrl-Z, which is therefore read as white space.
		if slices.Contains(labels, "") || strings.Contains(text, "\x1a") || len(text) > 1000 {
			return
		}
		names := checkNames(t, labels)
		key, err := ReadKey(file(t, string(names.KeyText())))
		for _, label := range labels {
			if got := key[names[label]]; got != label {
				t.Errorf("%q came back as %q, %v", label, got, err)
			}
		}
	})
}

// FuzzList requires that a list is refused, or gives labels of the index and none twice.
func FuzzList(f *testing.F) {
	for _, seed := range []string{"a\nB_1\n", "a,1\n#7;2", "\ta\n\"=d\"\t", "# x", ",\n,"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got, err := listed(t, text)
		if err != nil {
			return
		}
		if again, err := listed(t, strings.Join(got, "\n")); err != nil || !slices.Equal(again, got) {
			t.Errorf("%q gives %q, and then %q, %v", text, got, again, err)
		}
	})
}
