package rules

import (
	"strings"
	"testing"
)

func TestSettingsValidate(t *testing.T) {
	if err := (Settings{}).Validate(); err != nil {
		t.Errorf("the defaults: %v", err)
	}
	for key, settings := range map[string]Settings{
		"maxCPURatio":    {MaxCPURatio: 0.5},
		"maxMemoryRatio": {MaxMemoryRatio: -2},
		"cpuFloor":       {CPUFloor: "-1"},
		"memoryFloor":    {MemoryFloor: "512MB"},
		"maxPods":        {MaxPods: -1},
	} {
		if err := settings.Validate(); err == nil || !strings.HasPrefix(err.Error(), key) {
			t.Errorf("%+v: got %v, want an error about %s", settings, err, key)
		}
	}
}
