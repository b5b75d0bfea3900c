package results

import (
	"fmt"
	"os"
	"runtime"
	"strings"
	"time"

	"allpairs/internal/sys/version"
)

// Machine says where and when bench itself ran.
type Machine struct {
	Version string `json:"allpairs"`
	Started string `json:"started"`
	CPU     string `json:"cpu"`
	Cores   int    `json:"cores"`
}

func thisMachine() Machine {
	m := Machine{Version: version.Number, Started: time.Now().Format(time.RFC3339), CPU: runtime.GOARCH, Cores: runtime.NumCPU()}
	info, _ := os.ReadFile("/proc/cpuinfo") // the architecture will do without it
	for line := range strings.Lines(string(info)) {
		if key, model, _ := strings.Cut(line, ":"); strings.TrimSpace(key) == "model name" {
			m.CPU = strings.TrimSpace(model)
			break
		}
	}
	return m
}

func (m Machine) String() string {
	return fmt.Sprintf("allpairs %s on %s, %d cores, %s", m.Version, m.CPU, m.Cores, m.Started)
}
