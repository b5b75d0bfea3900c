package straggler

import "math"

// times holds the sums for a least-squares line through some tasks, with x the
// logarithm of the size and y that of the time. In logarithms, one very slow
// task moves the line little.
type times struct{ count, x, y, xx, xy float64 }

func logSize(size int64) float64 { return math.Log(float64(max(size, 1))) }

func (t *times) add(size int64, seconds float64) {
	const shortest = 1e-3
	x, y := logSize(size), math.Log(max(seconds, shortest))
	*t = times{t.count + 1, t.x + x, t.y + y, t.xx + x*x, t.xy + x*y}
}

// A powerLaw gives the time as a power of the size. That covers commands whose
// time is constant, linear or quadratic.
type powerLaw struct{ logFactor, exponent float64 }

func (t times) fit() powerLaw {
	// While the sizes seen are all alike, this weight keeps the exponent near 1.
	const linearWeight, steepest = 0.1, 2
	variance, covariance := t.xx-t.x*t.x/t.count, t.xy-t.x*t.y/t.count
	exponent := min(max((covariance+linearWeight)/(variance+linearWeight), 0), steepest)
	return powerLaw{(t.y - exponent*t.x) / t.count, exponent}
}

func (p powerLaw) seconds(size int64) float64 {
	return math.Exp(p.logFactor + p.exponent*logSize(size))
}

// slowness is the geometric mean of the tasks' times over the law's, or 1 if there are no tasks.
func (p powerLaw) slowness(t times) float64 {
	if t.count == 0 {
		return 1
	}
	return math.Exp((t.y-p.exponent*t.x)/t.count - p.logFactor)
}
