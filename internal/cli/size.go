package cli

import (
	"fmt"
	"math"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/urfave/cli/v2"

	"allpairs/internal/sys/exit"
)

// sizeFlag returns a flag's value in bytes, or 0 if it was not given.
func sizeFlag(c *cli.Context, name string) (int64, error) {
	if c.String(name) == "" {
		return 0, nil
	}
	n, err := parseSize(c.String(name))
	if err != nil {
		return 0, exit.Refuse(fmt.Errorf("--%s: %w", name, err))
	}
	return n, nil
}

// rateFlag returns a flag's value in bytes per second, or 0 if it was not
// given. It takes a size such as 100M or 100MB/s, or bits such as 1Gbit/s.
func rateFlag(c *cli.Context, name string) (int64, error) {
	if c.String(name) == "" {
		return 0, nil
	}
	text, per := strings.TrimSuffix(strings.ToLower(c.String(name)), "/s"), int64(1)
	for _, bits := range []string{"bit", "bps"} {
		if prefix, ok := strings.CutSuffix(text, bits); ok {
			text, per = prefix+"b", 8
		}
	}
	n, err := parseSize(text)
	if err != nil || n < per {
		return 0, exit.Refuse(fmt.Errorf("--%s: %q is not a rate; write it like 100MB/s or 1Gbit/s", name, c.String(name)))
	}
	return n / per, nil
}

// parseSize reads a bare K, M, G or T as a power of 1024, as Slurm does.
func parseSize(text string) (int64, error) {
	unit := ""
	if strings.TrimRight(text, "kKmMgGtT") != text {
		unit = "iB"
	}
	n, err := humanize.ParseBytes(text + unit)
	// The library drops commas, which would make 1,5G ten times too large.
	if err != nil || n == 0 || n > math.MaxInt64 || strings.Contains(text, ",") {
		return 0, fmt.Errorf("%q is not a size; write it like 512M or 1.5G", text)
	}
	return int64(n), nil
}
