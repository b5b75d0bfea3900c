package cli

import (
	"github.com/urfave/cli/v2"

	"allpairs/internal/inputs/download"
)

// The most that the flags take. More is a slip, and would flood a server.
const mostDownloads, mostDownloadRetries = 256, 100

func downloadFlags() []cli.Flag {
	const category = "Downloads"
	return []cli.Flag{
		&cli.StringFlag{Name: "download", Category: category,
			Usage: "let --list hold URLs and remote names, and fetch each with this bash `COMMAND`, such as 'curl -fsSL {url} -o {out}'"},
		&cli.IntFlag{Name: "downloads-per-node", Category: category, Value: download.DefaultPerNode, Usage: "run at most `N` downloads at once on each node"},
		&cli.StringFlag{Name: "download-timeout", Category: category, DefaultText: "30m", Usage: "end a download, and all it started, after this `TIME`: 90, 90s, 15m or 2h"},
		&cli.IntFlag{Name: "download-retries", Category: category, Value: download.DefaultRetries, Usage: "try a failed download `N` more times, after 1, 2, 4 and so on up to 60 seconds"},
	}
}

// downloads reads downloadFlags. The caller sets input.Request.Download if they are Enabled.
func (f *flagReader) downloads() download.Options {
	o := download.Options{Command: f.String("download"), Timeout: parsed(f, "download-timeout", parseTimeout)}
	if f.IsSet("downloads-per-node") {
		o.PerNode = f.bounded("downloads-per-node", mostDownloads)
	}
	if f.IsSet("download-retries") {
		o.Retries = new(f.Int("download-retries"))
	}
	switch {
	case f.IsSet("download") && !o.Enabled():
		f.refuse("--download is empty; is a shell variable unset?")
	case o.Enabled() && !f.IsSet("list"):
		f.refuse("--download needs --list FILE, which holds the URLs")
	case f.IsSet("download-timeout") && o.Timeout == 0:
		f.refuse("--download-timeout must be more than 0, or a stalled download would hold up the job for ever")
	case o.Retries != nil && (*o.Retries < 0 || *o.Retries > mostDownloadRetries):
		f.refuse("--download-retries must be from 0 to %d, not %d", mostDownloadRetries, *o.Retries)
	}
	f.check(o.Check())
	return o
}
