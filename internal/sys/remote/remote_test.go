package remote

import (
	"encoding/base64"
	"math/rand/v2"
	"net/url"
	"strings"
	"testing"
)

func TestSafeFormsAndFileNames(t *testing.T) {
	for name, want := range map[string][2]string{
		"https://host/a/b.faa.gz":                          {"https://host/a/b.faa.gz", "b.faa.gz"},
		"https://me:pw@host:8080/b.faa?sig=x/y@z#part":     {"https://host:8080/b.faa", "b.faa"},
		"https://host:8080/b@2.faa":                        {"https://host:8080/b@2.faa", "b@2.faa"},
		"https://token@host/E%20coli.faa#part":             {"https://host/E%20coli.faa", "E coli.faa"},
		"ftp://me@example.org:p@ss@host/b.faa":             {"ftp://host/b.faa", "b.faa"},
		"s3://KEY:se/cr+et@bucket/b.faa":                   {"s3://bucket/b.faa", "b.faa"},
		"s3://KEY:/secret@bucket/b.faa":                    {"s3://bucket/b.faa", "b.faa"},
		"https://me:pass#word?@host/b.faa":                 {"https://host/b.faa", "b.faa"},
		"https://me:pw@host/v@2/b.faa":                     {"https://host/v@2/b.faa", "b.faa"},
		"http://[::1]:80/b@2.faa?k":                        {"http://[::1]:80/b@2.faa", "b@2.faa"},
		"store:b.faa":                                      {"store:b.faa", "b.faa"},
		"me@host:dir/b.faa":                                {"me@host:dir/b.faa", "b.faa"},
		"me:pw@host:dir/b.faa":                             {"host:dir/b.faa", "b.faa"},
		":s3,env_auth,secret_access_key=a/b:bucket/b.faa":  {":s3:bucket/b.faa", "b.faa"},
		":http,url='https://me:pw@host/?k=v':b.faa":        {":http:b.faa", "b.faa"},
		`store,token="a:b",region=eu:bucket/b.faa?version`: {"store:bucket/b.faa", "b.faa"},
	} {
		if got := [2]string{Safe(name), FileName(Safe(name))}; got != want || !IsName(name) || HasURLInside(name) {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
	for _, path := range []string{"a.faa", "./a:b.faa", "/data/12:30/a.faa", "dir/a:b"} {
		if IsName(path) {
			t.Errorf("%s is taken for a remote name", path)
		}
	}
}

func TestHideLeavesNoPartOfASecret(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	secret := func() string {
		const letters = "QWXZJK0123456789/+= &"
		b := []byte("ZQ")
		for range 10 + random.IntN(30) {
			b = append(b, letters[random.IntN(len(letters))])
		}
		return string(b)
	}
	for range 200 {
		password, token := secret(), secret()
		name := "https://" + url.UserPassword("me", password).String() + "@host/a.faa?sig=" + url.QueryEscape(token)
		header := base64.StdEncoding.EncodeToString([]byte("me:" + password))
		cut := random.IntN(len(token) - 6)
		got := Hide(strings.Join([]string{"error 404:", name, password, token[cut:], url.PathEscape(token), header, "https://mirror/a?Sig=other"}, " | "), name)
		for _, s := range []string{password, token, url.QueryEscape(token), header, "Sig=other"} {
			for i := 0; i+5 <= len(s); i++ {
				if strings.Contains(got, s[i:i+5]) {
					t.Fatalf("%q of %s is left in %s", s[i:i+5], name, got)
				}
			}
		}
		if !strings.Contains(got, "https://host/a.faa") {
			t.Fatalf("the safe form is missing from %s", got)
		}
	}
	if got := Hide("denied: pw is wrong for upwards", "ftp://me:pw@host/a"); got != "denied: *** is wrong for upwards" {
		t.Errorf("a short password: %s", got)
	}
}
