package cluster

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"allpairs/internal/result/record"
)

// Files returns the file of each label: as a job recorded it or, if job is nil,
// the file that the label names, as those of Mash and fastANI do.
func Files(job *record.Run, labels []string) ([]record.Input, error) {
	const instead = "the third column of the table names the representatives"
	files := make([]record.Input, len(labels))
	if job == nil {
		for i, label := range labels {
			path, err := filepath.Abs(label)
			if info, _ := os.Stat(path); err != nil || info == nil || info.IsDir() {
				return nil, fmt.Errorf("this matrix has no %s to give its files' paths, and its label %q is not a file; cluster the job's output folder, or leave the flag out: %s", record.FileName, label, instead)
			}
			files[i] = record.Input{Label: label, Path: path}
		}
		return files, nil
	}
	byLabel, uses := map[string]record.Input{}, map[string]int{}
	for _, in := range job.Inputs {
		byLabel[in.Label] = in
		uses[in.Path]++
	}
	for i, label := range labels {
		switch files[i] = byLabel[label]; {
		case files[i].Path == "":
			return nil, fmt.Errorf("the job's %s has no path for %q; leave the flag out: %s", record.FileName, label, instead)
		case files[i].Line > 0:
			return nil, fmt.Errorf("the job had --per-record, and a list can name only whole files; leave the flag out: %s, by the IDs that seqkit grep -f takes", instead)
		case uses[files[i].Path] > 1: // as URLs do that differ only in their query strings
			return nil, fmt.Errorf("the job's %s has %q as the path of %q and of other files, so a list could not tell them apart; leave the flag out: %s", record.FileName, files[i].Path, label, instead)
		}
	}
	return files, nil
}

// List returns the representatives among some files, in their order, as run --list
// reads them. The notes say what may keep a job from finding the files.
func (c Clusters) List(files []record.Input) (list []byte, notes []string, err error) {
	var rows [][]string
	var absent, urls []string
	for i, file := range files {
		if c.Representative[i] != i {
			continue
		}
		_, err := os.Stat(file.Path)
		switch isAbsent := errors.Is(err, fs.ErrNotExist); {
		case strings.ContainsAny(file.Path, "\r\n") || file.Path != strings.TrimSpace(file.Path):
			return nil, nil, fmt.Errorf("a list cannot name %q, which has a line break or ends in a space; rename it, and run the job again", file.Path)
		case isAbsent && strings.ContainsRune(file.Path, utf8.RuneError):
			return nil, nil, fmt.Errorf("the path %q is not UTF-8, so %s could not keep it; rename it, and run the job again", file.Path, record.FileName)
		case !filepath.IsAbs(file.Path):
			urls = append(urls, file.Path)
		case isAbsent:
			absent = append(absent, file.Path)
		}
		// A list's cells are trimmed. Such a label came from the file's name, and will again.
		if file.Label != strings.TrimSpace(file.Label) {
			file.Label = ""
		}
		rows = append(rows, []string{file.Path, file.Label})
	}
	if absent != nil {
		notes = append(notes, fmt.Sprintf("%d of the %d representatives are not where they were when they were read, such as %q; run --list needs them there", len(absent), len(rows), absent[0]))
	}
	if urls != nil {
		notes = append(notes, fmt.Sprintf("%d of the %d representatives are URLs, which are listed without any password or query string, such as %q", len(urls), len(rows), urls[0]))
	}
	list, err = listText(rows)
	return list, notes, err
}

// listText gives each path, a tab and a label, with no heading, which suits cut and
// xargs too. Only under a heading can a list quote a path that has a tab of its own.
func listText(rows [][]string) ([]byte, error) {
	var text bytes.Buffer
	if slices.ContainsFunc(rows, func(row []string) bool { return strings.Contains(row[0], "\t") }) {
		err := csv.NewWriter(&text).WriteAll(slices.Insert(rows, 0, []string{"path", "label"}))
		return text.Bytes(), err
	}
	for _, row := range rows {
		label := row[1]
		if strings.HasPrefix(label, `"`) {
			label = `"` + strings.ReplaceAll(label, `"`, `""`) + `"`
		}
		fmt.Fprintf(&text, "%s\t%s\n", row[0], label)
	}
	return text.Bytes(), nil
}
