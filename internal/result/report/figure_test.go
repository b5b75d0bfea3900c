package report

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"allpairs/internal/result/record"
	"allpairs/internal/test/testbed"
)

// stripsMatchNames is true if the pixel of each strip beside each name has the legend's colour for that strain's group.
const stripsMatchNames = `(() => {
	const strips = [...document.querySelectorAll(".strip")], legends = [...document.querySelectorAll(".strip-legend")];
	return strips.length === 2 && [...document.querySelectorAll(".labels text")].every(name => {
		const strain = Number(name.textContent.split(" ")[1]), groups = ["F" + strain % 4, ["cow", "pig", "hen"][strain % 3]];
		const inward = name.getAttribute("text-anchor") === "end" ? 1 : -1, toDrawing = name.transform.baseVal.consolidate()?.matrix;
		return strips.every((strip, i) => {
			const at = new DOMPoint(Number(name.getAttribute("x")) + inward * (33 - 17 * i), Number(name.getAttribute("y")) - 3).matrixTransform(toDrawing);
			const entry = [...legends[i].querySelectorAll("text")].find(text => text.textContent.startsWith(groups[i] + " ("));
			return [...strip.querySelectorAll("path")].find(path => path.isPointInFill(at))?.getAttribute("fill") === entry.previousSibling.getAttribute("fill");
		});
	});
})()`

// drawn has every element of a drawing but those that only answer the pointer.
const drawn = `[...document.querySelectorAll("svg:root *, #figure svg *")].filter(e => !e.matches(".marks, [fill=transparent]"))
	.map(e => [e.tagName, e.getAttribute("d"), e.getAttribute("fill"), e.textContent].join(" "))`

func testLayouts(t *testing.T, b *browser) {
	f := distances(numbered("s", 41))
	page := f.page(t, withMetadata(t, strainRows(f.Rows), "strain", "family", "host"))
	for _, layout := range []string{"Tree and heat map", "Rectangular tree", "Circular tree"} {
		b.open(page)
		b.choose("#layout", layout)
		if names := b.texts(rowLabels); len(names) != 41 || !eval[bool](b, stripsMatchNames) {
			t.Errorf("%s: the strips do not match the names %q", layout, names)
		}
		colours := eval[[]string](b, `[...document.querySelectorAll(".strip-legend rect")].map(r => r.getAttribute("fill")).sort()`)
		if len(slices.Compact(colours)) != 4+3 {
			t.Errorf("%s: the groups have the colours %q", layout, colours)
		}
		name := b.texts(rowLabels)[0]
		if tip := b.point(rowLabels, 0.5, 0.5); tip[0] != name {
			t.Errorf("%s: the tip of %s is %q", layout, name, tip)
		}

		onScreen, saved := eval[[]string](b, drawn), b.download("#save-figure", "figure.svg")
		b.open(saved)
		if !slices.Equal(eval[[]string](b, drawn), onScreen) {
			t.Errorf("%s: the saved figure is not the one on the screen", layout)
		}
		contains(t, b.texts(".strip-legend text"), "F0 (11)", "hen (13)")
		contains(t, b.texts(".support text"), "100")
		contains(t, b.texts(".scale-bar text"), "0.")
		check(t, os.Remove(saved))
	}
}

func testColoursAreThoseForITOL(t *testing.T, b *browser) {
	j, dir := newJob(t), t.TempDir()
	flags := []string{"--color-by", "host", "--color-by", "family"}
	j.report(t, flags...)
	testbed.Succeed(t, testbed.Allpairs(t, append([]string{"export", j.dir, "--format", "itol", "-o", dir}, flags...)...))
	b.open(filepath.Join(j.dir, FileName))
	legends := eval[[]string](b, `[...document.querySelectorAll(".strip-legend")].map(g => [...g.querySelectorAll("rect")].map(r => r.getAttribute("fill")).join("\t"))`)
	for i, column := range []string{"host", "family"} {
		text, err := os.ReadFile(filepath.Join(dir, "itol-colorstrip-"+column+".txt"))
		check(t, err)
		contains(t, []string{string(text)}, "LEGEND_COLORS\t"+legends[i]+"\n")
	}
}

func testNamesAreReadable(t *testing.T, b *browser) {
	for _, files := range []int{64, 250, 414} {
		b.open(distances(numbered("s", files)).page(t))
		size := eval[float64](b, `(g => g.getAttribute("font-size") * g.getScreenCTM().a)(document.querySelector(".labels"))`)
		if names := len(b.texts(rowLabels)); names != files || size < 9 {
			t.Errorf("%d files have %d names of %.1f pixels", files, names, size)
		}
	}
}

// pageOfTree is that of six files with the user's own tree.
func pageOfTree(t *testing.T, newick string, change func(*record.Run)) string {
	f := distances(numbered("s", 6))
	dir, run := f.folder(t), f.record()
	change(run)
	check(t, os.WriteFile(filepath.Join(dir, "tree.nwk"), []byte(newick), 0o666))
	check(t, Write(t.Context(), dir, run))
	return filepath.Join(dir, FileName)
}

func testWedges(t *testing.T, b *browser) {
	rows := [][]string{{"id", "genus"}, {"s0000", "A"}, {"s0001", ""}, {"s0002", "A"}, {"s0003", "B"}, {"s0004", "B"}, {"s0005", "A"}}
	b.open(pageOfTree(t, "((((s0000:1,s0001:1):1,s0002:1):1,(s0003:1,s0004:1):1):1,s0005:1);", withMetadata(t, rows, "")))
	b.choose("#collapse", "genus")
	for _, layout := range []string{"Circular tree", "Rectangular tree"} {
		b.choose("#layout", layout)
		if names := b.texts(rowLabels); !slices.Equal(names, []string{"A (2 + 1 blank)", "B (2)", "s0005"}) || len(b.texts(".wedge")) != 2 {
			t.Errorf("%s has %q", layout, names)
		}
	}
	b.click(`.wedge[fill="` + eval[string](b, `view.collapse.colours[view.collapse.groups.indexOf("B")]`) + `"]`)
	if names := slices.Sorted(slices.Values(b.texts(rowLabels))); !slices.Equal(names, []string{"s0003", "s0004"}) {
		t.Errorf("the opened wedge has %q", names)
	}
}

func testLargeWedgesFitAPage(t *testing.T, b *browser) {
	b.open(newCollection(4000).page(t))
	b.choose("#collapse", "phylum")
	wedges, height := len(b.texts(".wedge")), eval[float64](b, `document.querySelector(".tree").getBBox().height`)
	if wedges < 10 || height > 750 {
		t.Errorf("%d wedges take %v pixels", wedges, height)
	}
}

// testScaleBar measures the bar against the tree, whose deepest tip is at the end of branches of 4 and 9.
func testScaleBar(t *testing.T, b *browser) {
	b.open(pageOfTree(t, "((s0000:9,s0001:1,s0002:1):4,(s0003:1,s0004:1,s0005:1):1);", func(*record.Run) {}))
	b.choose("#layout", "Rectangular tree")
	for scale, drawnLength := range map[string]func(float64) float64{"To scale": math.Abs, "Square root": math.Sqrt} {
		b.choose("#branches", scale)
		share := eval[float64](b, `document.querySelector(".scale-bar path").getBBox().width / (document.querySelector(".tree > path:nth-of-type(3)").getBBox().width - STEM)`)
		marks := slices.DeleteFunc(b.texts(".scale-bar text"), func(text string) bool { return strings.Contains(text, "scale") })
		length, err := strconv.ParseFloat(marks[len(marks)-1], 64)
		check(t, err)
		if want := drawnLength(length) / (drawnLength(4) + drawnLength(9)); math.Abs(share-want) > 1e-3 {
			t.Errorf("%s: a bar of %v is %v of the tree, not %v", scale, length, share, want)
		}
	}
}

func testChoosingColumns(t *testing.T, b *browser) {
	f := distances(numbered("s", 12))
	b.open(f.page(t, withMetadata(t, strainRows(f.Rows), "")))
	b.choose("#names", "strain")
	for _, column := range []string{"strain", "family", "host"} {
		b.choose("#add-strip", column)
	}
	b.click("#strips button")
	if !eval[bool](b, stripsMatchNames) {
		t.Errorf("the strips %q do not match the names", b.texts(".strip"))
	}
	b.find("strain 7")
	if found := fmt.Sprint(b.texts("#matches button")); found != "[strain 7]" {
		t.Errorf("the search finds %s", found)
	}
}
