package input

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"

	"allpairs/internal/sys/plaintext"
	"allpairs/internal/sys/remote"
)

// A Remote says where to download an input.
type Remote struct {
	URL string // or a remote name, whole; it may hold secrets, so it is never shown or saved

	// Identity is what a later run knows the input by: its label if the list gave
	// one, so that a URL can be signed again, and otherwise a hash of the whole URL.
	Identity string
}

// IsRemote reports whether the input has to be downloaded.
func (f File) IsRemote() bool { return f.Remote.URL != "" }

// isRemote reports whether a list's entry is to be downloaded.
func (f *finder) isRemote(r row) bool { return f.Download && remote.IsName(r.path) }

var secondURL = regexp.MustCompile(`://[^?#]*[ ,;]\w+://|://.* \w+://`)

// checkURLs refuses a row with a URL that would not be downloaded, before a message about a path can show it whole.
func (f *finder) checkURLs(base string, r row) error {
	switch {
	case r.maybeTitle:
	case strings.Contains(r.label, "://") && (f.Download || !exists(under(base, r.path))):
		return fmt.Errorf("line %d has a URL for its label; put the URL first and the label second, or add the heading label<TAB>url", r.line)
	case !strings.Contains(r.path, "://") || !f.Download && exists(under(base, r.path)):
	case remote.HasURLInside(r.path):
		return fmt.Errorf("line %d has other text before its URL; put the URL first, and a tab before any label, or add a heading such as label,url", r.line)
	case secondURL.MatchString(r.path):
		return fmt.Errorf("line %d has several URLs; put one URL on each line", r.line)
	case !f.Download:
		return fmt.Errorf("line %d is a URL, %.300q; say how to fetch it, as with --download 'curl -fsSL {url} -o {out}'", r.line, remote.Safe(r.path))
	}
	return nil
}

func (f *finder) addRemote(r row) error {
	path := remote.Safe(r.path)
	switch {
	case r.path[0] == '-':
		return fmt.Errorf("line %d starts with -, so the download command would take it for an option; if it is a local file, start it with ./", r.line)
	case path == r.path && strings.TrimRight(path, ":/") != path:
		return fmt.Errorf("line %d names a folder, %.300q; list its files", r.line, path)
	case f.excludes(path):
		return nil
	}
	f.matches++
	if f.seenURLs[r.path] {
		f.warn("%s was given twice, and counts once", path)
		return nil
	}
	f.seenURLs[r.path] = true
	identity := "label:" + plaintext.Encode(r.label)
	if r.label == "" {
		identity = fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(r.path)))
	}
	f.Files = append(f.Files, File{Path: path, Label: r.label, Remote: Remote{URL: r.path, Identity: identity}})
	return nil
}
