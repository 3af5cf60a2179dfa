package rules

import (
	"cmp"
	"fmt"

	"k8s.io/apimachinery/pkg/api/resource"
)

// Settings tune the rules. A zero field takes its default.
type Settings struct {
	// RequireCPULimit makes a missing CPU limit a finding.
	RequireCPULimit bool `json:"requireCPULimit,omitempty"`
	// MaxCPURatio and MaxMemoryRatio are how many times its request a limit may be.
	MaxCPURatio    float64 `json:"maxCPURatio,omitempty"`
	MaxMemoryRatio float64 `json:"maxMemoryRatio,omitempty"`
	// CPUFloor and MemoryFloor are quantities: a limit at or below one is never too far above its request.
	CPUFloor    string `json:"cpuFloor,omitempty"`
	MemoryFloor string `json:"memoryFloor,omitempty"`
	// MaxPods is a ceiling on pods, finished ones included.
	MaxPods int `json:"maxPods,omitempty"`
}

// WithDefaults returns the settings with each zero field at its default.
func (s Settings) WithDefaults() Settings {
	s.MaxCPURatio = cmp.Or(s.MaxCPURatio, 10)
	s.MaxMemoryRatio = cmp.Or(s.MaxMemoryRatio, 4)
	s.CPUFloor = cmp.Or(s.CPUFloor, "1")
	s.MemoryFloor = cmp.Or(s.MemoryFloor, "512Mi")
	return s
}

// Validate names the first setting that makes no sense.
func (s Settings) Validate() error {
	s = s.WithDefaults()
	switch {
	case s.MaxCPURatio < 1:
		return fmt.Errorf("maxCPURatio is %v, and must be at least 1", s.MaxCPURatio)
	case s.MaxMemoryRatio < 1:
		return fmt.Errorf("maxMemoryRatio is %v, and must be at least 1", s.MaxMemoryRatio)
	case !isAmount(s.CPUFloor):
		return fmt.Errorf("cpuFloor is %q, and must be a quantity such as 500m", s.CPUFloor)
	case !isAmount(s.MemoryFloor):
		return fmt.Errorf("memoryFloor is %q, and must be a quantity such as 512Mi", s.MemoryFloor)
	case s.MaxPods < 0:
		return fmt.Errorf("maxPods is %d, and must not be negative", s.MaxPods)
	}
	return nil
}

func isAmount(text string) bool {
	quantity, err := resource.ParseQuantity(text)
	return err == nil && quantity.Sign() >= 0
}
