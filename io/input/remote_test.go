package input

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
)

// findURLs lists some lines in a folder that has local.faa and a:b.faa.
func findURLs(t *testing.T, download bool, lines ...string) (Listing, error) {
	t.Chdir(t.TempDir())
	for name, text := range map[string]string{"list": strings.Join(lines, "\n"), "local.faa": ">a\nM\n", "a:b.faa": ">a\nM\n"} {
		if err := os.WriteFile(name, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return Find(Request{List: "list", Download: download, Omit: []string{"plasmid*"}})
}

func TestAListMixesURLsAndPaths(t *testing.T) {
	const signed = "https://me:SECRET@host/x.faa.gz?sig=SECRET"
	found, err := findURLs(t, true, "url", signed, "local.faa", "store:dir/y.faa\tWhy", "./a:b.faa", signed, "https://host/plasmid.faa?SECRET")
	if err != nil || found.Problems != nil {
		t.Fatal(err, found.Problems)
	}
	var got []string
	for _, f := range found.Files {
		got = append(got, fmt.Sprint(f.Label, " ", f.IsRemote()))
	}
	if want := []string{"x true", "local false", "Why true", "a:b false"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if x := found.Files[0]; x.Path != "https://host/x.faa.gz" || x.Remote.URL != signed || strings.Contains(fmt.Sprint(found.Warnings, x.Remote.Identity), "SECRET") {
		t.Errorf("%+v, with warnings %q", x, found.Warnings)
	}
}

func TestADownloadIsKnownByItsLabelOrItsWholeURL(t *testing.T) {
	identity := func(lines ...string) string {
		found, err := findURLs(t, true, lines...)
		if err != nil {
			t.Fatal(err)
		}
		return found.Files[0].Remote.Identity
	}
	if identity("s3://b/x.faa?1\tx") != identity("label,url", "x,s3://b/x.faa?2") {
		t.Error("signing a labelled URL again changed its identity")
	}
	if first := identity("s3://b/x.faa?1"); first == identity("s3://b/x.faa?2") || first == identity("s3://b/x.faa?1\tx") {
		t.Error("a URL with no label has the identity of another")
	}
}

func TestMistakesWithURLsShowNoSecret(t *testing.T) {
	const url = "https://me:SECRET@host/x.faa?SECRET"
	for _, c := range []struct {
		download    bool
		lines, want string
	}{
		{false, url, "--download"},
		{false, "store,key=SECRET:x.faa", "--download"},
		{false, strings.Repeat(url+"\n", 30), "--download"},
		{false, "x\t" + url, "URL first"},
		{true, "x\t" + url, "URL first"},
		{true, "x," + url, "URL first"},
		{true, "x " + url, "URL first"},
		{true, url + " " + url, "one URL"},
		{true, "https://me:p@SECRET/x@host/x.faa", "%2F"},
		{true, "https://me:123/SECRET@host/x.faa", "%2F"},
		{false, "https://me:123/SECRET@host/x.faa", "%2F"},
		{true, "https://SECRET:123?x@host/x.faa", "%2F"},
		{true, "https://me:p@SECRET#x@host/x.faa", "%2F"},
		{true, "s3://me:a/b@bucket/x.faa?id=a@b&sig=SECRET", "%2F"},
		{true, "https://host:80x/x.faa?id=a@b&sig=SECRET", "%2F"},
		{true, "https:/me:SECRET@host/x.faa", "two slashes"},
		{false, "https:///me:SECRET@host/x.faa", "two slashes"},
		{true, "host/x.faa?SECRET", "no such file"},
		{true, "--config=SECRET:x", "option"},
		{true, "store:dir/", "folder"},
		{true, url + "\n" + url + "2", `label "x"`},
		{true, url + "\tx\nstore:y.faa\tx", `label "x"`},
		{true, "local.faa\nhttps://host/local.faa?SECRET", `label "local"`},
	} {
		found, err := findURLs(t, c.download, c.lines)
		if said := fmt.Sprint(err, found.Problems, found.Warnings); !strings.Contains(said, c.want) || strings.Contains(said, "SECRET") {
			t.Errorf("%q: want %q and no secret in: %s", c.lines, c.want, said)
		}
	}
}

func TestWhatIsKeptOfAURL(t *testing.T) {
	for url, want := range map[string][2]string{
		"https://b.s3.amazonaws.com/x.faa?X-Amz-Credential=K/20260101/s3&X-Amz-Signature=S":   {"https://b.s3.amazonaws.com/x.faa", "x"},
		"https://host:9000/b/x.faa?GoogleAccessId=me@p.iam.gserviceaccount.com&Signature=a/b": {"https://host:9000/b/x.faa", "x"},
		"https://a.blob.core.windows.net/c/x.faa?se=2026-01-01T00:00:00Z&sig=a/b+c=":          {"https://a.blob.core.windows.net/c/x.faa", "x"},
		"ftp://me@example.org:p@ss@[::1]:21/x.faa?a@b":                                        {"ftp://[::1]:21/x.faa", "x"},
		"https://host/v@2/x.faa":        {"https://host/v@2/x.faa", "x"},
		"https://host/x.faa#key.part":   {"https://host/x.faa", "x"},
		"gs://b/x.faa.gz#1360887697105": {"gs://b/x.faa.gz", "x"},
		"s3://b/4821_1#7.faa.gz":        {"s3://b/4821_1#7.faa.gz", "4821_1#7"},
		"store,key=a#b:run#2/x.faa?k#j": {"store:run#2/x.faa", "x"},
	} {
		found, err := findURLs(t, true, url)
		if err != nil {
			t.Fatal(url, err)
		}
		if f := found.Files[0]; [2]string{f.Path, f.Label} != want || f.Remote.URL != url {
			t.Errorf("%s: got %+v, want %q", url, f, want)
		}
	}
}
