// Package remote tells a URL or a remote name from a path, and keeps its secrets
// out of what is shown or saved.
//
// A URL starts with a scheme and "://". A remote name, as for rclone and scp, has
// a colon before any slash. Their secrets are the user and password, the query
// string, the fragment, and the parameters of an rclone connection string.
package remote

import (
	"net/url"
	"path"
	"regexp"
	"strings"
)

var (
	scheme = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9+.-]*://`)

	// In rclone's ":s3,key=value,other='a:b':path", the group is the parameters.
	connection = regexp.MustCompile(`^:?[\pL\pN_.+@ -]+((?:,\w+)*,\w+=(?:'[^']*'|"[^"]*"|[^:])*):`)

	// These match a user and password, as their group. net/url will not do: it refuses
	// much that tools accept, and a mistyped URL has its secrets too.
	logins = []*regexp.Regexp{
		regexp.MustCompile(`://([^/?#]*@)`),
		regexp.MustCompile(`://([^/?#:\[]*:\d*[^\d/?#].*@)`), // a password with a slash that is not escaped
		regexp.MustCompile(`://([^/?#:\[]*:[/?#].*@)`),       // or that starts with one
		regexp.MustCompile(`^([^/?#]*:[^/?#]*@)[^/?#]*[/:]`), // with no scheme
	}
)

// IsURL reports whether text starts with a scheme, such as https:// or s3://.
func IsURL(text string) bool { return scheme.MatchString(text) }

// IsName reports whether text is a URL or a remote name. "./a:b" is neither.
func IsName(text string) bool {
	beforeSlash, _, _ := strings.Cut(text, "/")
	return strings.Contains(beforeSlash, ":")
}

// HasURLInside reports whether a URL comes after something else, such as a label and a comma.
func HasURLInside(text string) bool {
	return strings.Contains(text, "://") && !IsURL(text) && !connection.MatchString(text)
}

// Safe returns a URL or a remote name without its secrets.
func Safe(name string) string {
	safe, _ := split(name)
	return safe
}

func split(name string) (safe string, secrets []string) {
	cutGroup := func(pattern *regexp.Regexp) bool {
		at := pattern.FindStringSubmatchIndex(name)
		if at != nil {
			name, secrets = name[:at[2]]+name[at[3]:], append(secrets, strings.Trim(name[at[2]:at[3]], ",@"))
		}
		return at != nil
	}
	cutGroup(connection)
	for _, login := range logins {
		if cutGroup(login) {
			break
		}
	}
	if at := strings.IndexAny(name, "?#"); at >= 0 {
		name, secrets = name[:at], append(secrets, name[at+1:])
	}
	return name, secrets
}

// FileName returns the last part of the path of a name that is Safe.
func FileName(safe string) string {
	if !IsURL(safe) {
		return path.Base(strings.TrimPrefix(safe, Server(safe)+":"))
	}
	if decoded, err := url.PathUnescape(safe); err == nil {
		safe = decoded
	}
	return path.Base(safe)
}

// Server returns the scheme and host of a URL that is Safe, or the remote of a remote name.
func Server(safe string) string {
	if prefix := scheme.FindString(safe); prefix != "" {
		host, _, _ := strings.Cut(safe[len(prefix):], "/")
		return prefix + host
	}
	beforeSlash, _, _ := strings.Cut(safe, "/")
	return beforeSlash[:max(strings.LastIndex(beforeSlash, ":"), 0)]
}
