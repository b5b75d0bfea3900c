package input

import (
	"fmt"
	"path/filepath"

	"allpairs/internal/sys/plaintext"
	"allpairs/internal/sys/remote"
	"allpairs/io/internal/suffix"
)

// label gives every file a label. One given in a list is kept; the others are made
// from as little of the path as tells them apart. A URL's is its file's name alone,
// as what tells two URLs apart may be a secret.
func (f *finder) label() error {
	taken := map[string]string{} // the path that has each label
	var drafts []draft
	for i := range f.Files {
		file := &f.Files[i]
		if file.Label == "" && file.IsRemote() {
			file.Label = f.stem(remote.FileName(file.Path))
		}
		if file.Label == "" {
			drafts = append(drafts, draft{file, f.stem(file.Path), filepath.Dir(file.Path)})
			continue
		}
		file.Label = f.plainLabel(file.Label)
		if other, clash := taken[file.Label]; clash {
			return f.clash(other, file.Path, file.Label)
		}
		taken[file.Label] = file.Path
	}
	f.keepExtensions(drafts)
	for i := range drafts {
		drafts[i].text = f.plainLabel(drafts[i].text)
		if other, clash := taken[drafts[i].text]; clash && !filepath.IsAbs(other) { // a URL
			return f.clash(other, drafts[i].file.Path, drafts[i].text)
		}
	}
	for len(drafts) > 0 {
		drafts = assignUnique(drafts, taken)
	}
	return nil
}

func (f *finder) clash(path, other, label string) error {
	return fmt.Errorf("list %s: %s and %s both have the label %q; give each its own", f.List, plaintext.Encode(path), plaintext.Encode(other), label)
}

// A draft is a proposed label, which gains parent folders until it is unique.
type draft struct {
	file *File
	text string
	dir  string // the folders that text does not yet name
}

// stem returns a file's name without its extensions.
func (f *finder) stem(path string) string {
	stem, _ := suffix.Cut(UnpackedName(path), f.endings)
	return stem
}

// keepExtensions tells apart files in one folder with one stem, such as a.faa and a.faa.gz.
func (f *finder) keepExtensions(drafts []draft) {
	byStem := map[[2]string][]*draft{}
	for i, d := range drafts {
		key := [2]string{d.dir, d.text}
		byStem[key] = append(byStem[key], &drafts[i])
	}
	var groups [][]*draft
	for i := range drafts {
		d := &drafts[i]
		if group := byStem[[2]string{d.dir, d.text}]; len(group) > 1 {
			if d.text = filepath.Base(d.file.Path); d == group[0] {
				groups = append(groups, group)
			}
		}
	}
	f.warnOfNamesakes(groups)
}

// assignUnique assigns the labels that are unique, and returns the other drafts,
// each longer by one folder.
func assignUnique(drafts []draft, taken map[string]string) []draft {
	claims := map[string]int{}
	for _, d := range drafts {
		claims[d.text]++
	}
	numbers := map[string]int{}
	var rest []draft
	for _, d := range drafts {
		_, clash := taken[d.text]
		switch {
		case !clash && claims[d.text] == 1:
			d.file.Label, taken[d.text] = d.text, d.file.Path
			continue
		case d.dir != "/":
			d.text, d.dir = plaintext.Encode(filepath.Base(d.dir))+"/"+d.text, filepath.Dir(d.dir)
		default:
			numbers[d.text]++
			d.text = fmt.Sprintf("%s_%d", d.text, numbers[d.text])
		}
		rest = append(rest, d)
	}
	return rest
}

func (f *finder) plainLabel(text string) string {
	plain := plaintext.Encode(text)
	if plain != text {
		f.warn("%q is not one line of UTF-8 text, so its label is %s", text, plain)
	}
	return plain
}
