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
	case hasUnclearLogin(r.path) && (f.Download || !exists(under(base, r.path))):
		return fmt.Errorf("line %d has a URL in which it is not clear where a password ends; after the scheme's two slashes, "+
			"write any / ? # or @ in a password as %%2F %%3F %%23 or %%40, and any @ in the path as %%40", r.line)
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

var (
	// The groups are the slashes after a scheme, the login, host and port, the path, and the rest.
	urlParts = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9+.-]*:(/+)([^/?#]*)([^?#]*)(.*)`)

	endsInHost = regexp.MustCompile(`(^|@)(\[.*\]|[^:@]*)(:\d+)?$`)
)

// hasUnclearLogin reports whether remote.Safe might leave some of a password. In
// https://me:12/34@host/a, nothing shows whether "me:12" is a host and its port.
func hasUnclearLogin(url string) bool {
	parts := urlParts.FindStringSubmatch(url)
	if parts == nil || !strings.Contains(parts[2], ":") {
		return false
	}
	slashes, authority, path, rest := parts[1], parts[2], parts[3], parts[4]
	switch {
	case slashes != "//":
		return strings.Contains(url, "@")
	case strings.Contains(rest, "@"): // as in the account's name in a signed URL of Google's
		return path == "" || strings.Contains(path, "@") || !endsInHost.MatchString(authority)
	}
	return strings.Contains(path, "@")
}

var (
	hasFragments = regexp.MustCompile(`(?i)^(https?|ftps?|file)://`)
	hashInName   = regexp.MustCompile(`#[^=]*\.[A-Za-z]\w*$`)
)

// withoutSecrets is remote.Safe, but keeps a # that is part of an object's name, as in
// s3://reads/4821_1#7.fastq.gz. The label and the extension depend on what follows it.
func withoutSecrets(name string) string {
	const standIn = "\x00" // which no list may hold
	kept := strings.ReplaceAll(remote.Safe(strings.ReplaceAll(name, "#", standIn)), standIn, "#")
	if hashInName.MatchString(kept) && !hasFragments.MatchString(name) {
		return kept
	}
	return remote.Safe(name)
}

func (f *finder) addRemote(r row) error {
	path := withoutSecrets(r.path)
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
