package cv

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"allpairs/cvtree"
	"allpairs/internal/inputs/genes"
)

// settings returns the options under the names of their flags.
func (k *Kernel) settings(a cvtree.Alphabet) map[string]string {
	o := k.method.Options(a)
	s := map[string]string{"metric": o.Metric.String()}
	if o.Alphabet != cvtree.Detect {
		s["alphabet"] = strings.ToLower(o.Alphabet.String())
	}
	if o.K != 0 {
		s["k"] = strconv.Itoa(o.K)
	}
	if o.Compat {
		s["compat"] = "cvtree3"
	}
	if o.Groups != "" {
		s["group"] = o.Groups
	}
	if k.given.Translate {
		s["translate"] = "true"
	}
	if code := k.given.GeneticCode; code != genes.Detect {
		s["genetic-code"] = strconv.Itoa(code)
	}
	if o.Sample > 1 {
		s["sample"] = strconv.Itoa(o.Sample)
	}
	if r := o.Resampling; r.Replicate > 0 {
		s["seed"], s["replicate"] = strconv.FormatUint(r.Seed, 10), strconv.Itoa(r.Replicate)
		if r.Jackknife != 0 {
			s["jackknife"] = strconv.FormatFloat(r.Jackknife, 'g', -1, 64)
		}
	}
	return s
}

// ParseSettings returns the options of a kernel with these settings, which are not a replicate's.
func ParseSettings(s map[string]string) (o Options, err error) {
	number := func(name string, unset int) int {
		n, bad := strconv.Atoi(cmp.Or(s[name], strconv.Itoa(unset)))
		if bad != nil {
			err = fmt.Errorf("the setting %s is %q, and not a number", name, s[name])
		}
		return n
	}
	o.Metric, err = cvtree.ParseMetric(s["metric"])
	o.K, o.Sample, o.GeneticCode = number("k", 0), number("sample", 1), number("genetic-code", genes.Detect)
	o.Compat, o.Groups, o.Translate = s["compat"] != "", s["group"], s["translate"] != ""
	o.Alphabet = map[string]cvtree.Alphabet{"protein": cvtree.Protein, "dna": cvtree.DNA}[s["alphabet"]]
	return o, err
}
