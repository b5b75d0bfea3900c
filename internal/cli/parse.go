package cli

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
)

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

// parseRate returns the bytes per second in 100M, 100MB/s or 1Gbit/s.
func parseRate(text string) (int64, error) {
	size, per := strings.TrimSuffix(strings.ToLower(text), "/s"), int64(1)
	for _, bits := range []string{"bit", "bps"} {
		if prefix, ok := strings.CutSuffix(size, bits); ok {
			size, per = prefix+"b", 8
		}
	}
	n, err := parseSize(size)
	if err != nil || n < per {
		return 0, fmt.Errorf("%q is not a rate; write it like 100MB/s or 1Gbit/s", text)
	}
	return n / per, nil
}

// parseTimeout reads a bare number as seconds.
func parseTimeout(text string) (time.Duration, error) {
	unit := ""
	if strings.Trim(text, "0123456789.") == "" {
		unit = "s"
	}
	timeout, err := time.ParseDuration(text + unit)
	if err != nil || timeout < 0 {
		return 0, fmt.Errorf("%q is not a time; write it like 90s, 15m or 2h", text)
	}
	return timeout, nil
}

// parseNumbers reads a list such as 1,2,4, and returns nil for a bad one.
func parseNumbers(text string, least, most int) (numbers []int) {
	for field := range strings.SplitSeq(text, ",") {
		n, err := strconv.Atoi(strings.TrimSpace(field))
		if err != nil || n < least || n > most {
			return nil
		}
		numbers = append(numbers, n)
	}
	return numbers
}

// splitList splits at commas and at white space.
func splitList(text string) []string { return strings.Fields(strings.ReplaceAll(text, ",", " ")) }

// parseKmerLengths returns each k of a list once, or nil for a bad list.
func parseKmerLengths(text string) (lengths []int) {
	for _, k := range parseNumbers(strings.Join(splitList(text), ","), 1, math.MaxInt) {
		if !slices.Contains(lengths, k) {
			lengths = append(lengths, k)
		}
	}
	return lengths
}
