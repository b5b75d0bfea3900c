package vector

import (
	"errors"
	"fmt"
	"math"

	"github.com/dustin/go-humanize"

	"allpairs/internal/rank/budget"
)

// A memoryLimit is the most bytes that a vector's numbers, or one line of its text, may take.
type memoryLimit int64

// limitFor allows for a line and the numbers being held at once, and each being copied once.
func limitFor(memory int64) memoryLimit { return memoryLimit(max(memory, 32<<20) / 4) }

// highestLimit is that of a lone thread with all the memory that it can use.
func highestLimit() memoryLimit {
	return limitFor(budget.New(math.MaxInt64, 1, 0, budget.Demand{}).Prepare)
}

func (m memoryLimit) numbers() int64 { return int64(m) / 8 }

// text allows 32 bytes for each number; numpy.savetxt writes 26 at most.
func (m memoryLimit) text() int64 { return 32 * m.numbers() }

func (m memoryLimit) tooManyNumbers() error {
	return fmt.Errorf("it has more than the %s numbers that a thread can hold; %s", humanize.Comma(m.numbers()), m.remedy())
}

func (m memoryLimit) tooMuchText() error {
	return fmt.Errorf("it is larger than the %s of text that a thread can read; save it as .npy, or %s", budget.Text(m.text()), m.remedy())
}

func (m memoryLimit) lineTooLong() error {
	return fmt.Errorf("it is longer than the %s that a thread can hold; save the vector as a column or as .npy, or %s", budget.Text(int64(m)), m.remedy())
}

func (m memoryLimit) remedy() string {
	if m >= highestLimit() {
		return "shorten the vectors"
	}
	return fmt.Sprintf("lower --threads or raise --memory, for up to %s numbers", humanize.Comma(highestLimit().numbers()))
}

// CheckSize refuses a file that no thread could read.
func (k *Kernel) CheckSize(bytes int64) error {
	if most := highestLimit(); bytes > most.text() {
		return fmt.Errorf("it is larger than the limit of %s for a vector, which may have %s numbers; %s",
			budget.Text(most.text()), humanize.Comma(most.numbers()), most.remedy())
	}
	return nil
}

// ExplainAlone says why a job's only file gives no pair.
func (k *Kernel) ExplainAlone(string) error {
	return errors.New("each file is one vector; to compare the rows or columns of a table, save each in a file")
}
