package rules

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
