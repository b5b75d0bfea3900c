package design

// affinePlane has a class for each point (x, y) over the field of q elements,
// and a node for each line: q of each slope, and then q upright ones.
func affinePlane(q int) []Class {
	f := newField(q)
	var classes []Class
	for x := range q {
		for y := range q {
			nodes := make([]int32, 0, q+1)
			for slope := range q {
				nodes = append(nodes, int32(slope*q+f.add(y, f.multiply(slope, x))))
			}
			classes = append(classes, Class{append(nodes, int32(q*q+x)), 1})
		}
	}
	return classes
}

// projectivePlane adds a point where each set of parallel lines meets, and a
// line through those points.
func projectivePlane(q int) []Class {
	classes := affinePlane(q)
	for slope := range q + 1 {
		var nodes []int32
		for line := range q {
			nodes = append(nodes, int32(slope*q+line))
		}
		classes = append(classes, Class{append(nodes, int32(q*q+q)), 1})
	}
	return classes
}

func leastFactor(n int) int {
	p := 2
	for n%p != 0 {
		p++
	}
	return p
}

func isPrimePower(n int) bool {
	for p := leastFactor(n); n%p == 0; {
		n /= p
	}
	return n == 1
}

// A field has a prime power of elements. Each is a polynomial in x, whose
// coefficients are its digits in base prime.
type field struct {
	prime  int
	powers []int // of x: every element but 0
	logs   []int
}

// newField tries each value for the first power of x that has too many
// digits, until the powers of x run through the whole field.
func newField(q int) field {
	f := field{prime: leastFactor(q), logs: make([]int, q)}
	for overflow := 1; ; overflow++ {
		f.powers = f.powers[:0]
		power := 1
		for len(f.powers) < q && (power != 1 || len(f.powers) == 0) {
			f.logs[power], f.powers = len(f.powers), append(f.powers, power)
			shifted := power * f.prime
			power = shifted % q
			for range shifted / q {
				power = f.add(power, overflow)
			}
		}
		if len(f.powers) == q-1 {
			return f
		}
	}
}

func (f field) add(a, b int) (sum int) {
	for place := 1; a+b > 0; a, b, place = a/f.prime, b/f.prime, place*f.prime {
		sum += (a + b) % f.prime * place
	}
	return sum
}

func (f field) multiply(a, b int) int {
	if a == 0 || b == 0 {
		return 0
	}
	return f.powers[(f.logs[a]+f.logs[b])%len(f.powers)]
}
