package size

import (
	"math"
	"strings"
	"testing"

	"github.com/chartfit/chartfit/recommend/history"
)

func TestAdvise(t *testing.T) {
	plain := using(steady(0.2, 200))
	with := func(c Container, change func(*Container)) Container { change(&c); return c }
	usingChanged := func(change func(*history.Container)) Container {
		past := steady(0.2, 200)
		change(past)
		return using(past)
	}
	memory := func(mebibytes func(day float64) float64) Container {
		return usingChanged(func(c *history.Container) {
			c.MemoryPeak = over(7, func(day float64) float64 { return mebibytes(day) * MiB })
		})
	}
	killedAt := func(mebibytes float64) Container {
		return usingChanged(func(c *history.Container) { c.OOMKills = []history.OOMKill{{Limit: mebibytes * MiB}} })
	}
	throttled := func(share func(float64) float64, limit history.Series) Container {
		return usingChanged(func(c *history.Container) { c.Throttled, c.CPULimit = over(7, share), limit })
	}
	quarterCore := over(7, constant(0.25))
	guaranteed := func(c *Container) { c.Guaranteed = true }

	tests := []struct {
		name       string
		container  Container
		want, says string
	}{
		{"no CPU limit is added", plain, "230m/0 240Mi/264Mi", "p93 of 200m plus headroom"},
		{"a small container has room to grow by 10Mi", memory(constant(27)), "230m/0 48Mi/64Mi", "plus headroom"},
		{"lean", with(plain, func(c *Container) { c.Profile = Lean }), "230m/0 240Mi/240Mi", "p90"},
		{"safe", with(plain, func(c *Container) { c.Profile = Safe }), "260m/0 240Mi/328Mi", "p99.9"},
		{"an idle container gets the least amounts", using(steady(0, 2)), "10m/0 16Mi/40Mi", ""},
		{"near enough is left alone", plain.having(0.25, 0, 256, 384), "250m/0 256Mi/384Mi", "near enough to 230m"},
		{"far too much is cut", plain.having(2, 0, 2048, 4096), "230m/0 240Mi/264Mi", ""},
		{"a request below usage is not near enough", plain.having(0.19, 0, 192, 208), "230m/0 240Mi/264Mi", ""},

		{"one spike sets the limit, not the request", memory(func(day float64) float64 {
			return 200 + 700*math.Floor(math.Exp(-math.Abs(day-3)))
		}), "230m/0 240Mi/1984Mi", "peak of 900Mi plus a margin, more for its swings of 700Mi"},
		{"noise is no swing", memory(func(day float64) float64 { return 195 + 5*math.Sin(100*day) }), "230m/0 240Mi/264Mi", "plus a margin[]"},
		{"thin data widens the margin", using(&history.Container{CPUBusiest: over(1, constant(0.2)), MemoryPeak: over(1, constant(4*GiB))}), "230m/0 4480Mi/5504Mi", "thin data"},
		{"the same on full data", using(steady(0.2, 4096)), "230m/0 4480Mi/4864Mi", ""},
		{"steady growth is allowed for", memory(func(day float64) float64 { return 2000 + 200*day }), "230m/0 4Gi/5376Mi", "Likely leak: memory grows steadily, by 200Mi a day"},
		{"a leak shows through restarts", memory(func(day float64) float64 { return 200 + 100*math.Mod(day, 2) }), "230m/0 480Mi/", "Likely leak"},

		{"an OOM kill raises the limit that killed", killedAt(512).having(0.25, 0, 256, 512), "250m/0 256Mi/640Mi", "1.25 × the 512Mi at which it was OOM-killed"},
		{"a limit is not lowered after a kill", killedAt(256).having(0.25, 0, 256, 1024), "250m/0 256Mi/1Gi", "not lowered"},
		{"a kill at an unknown limit", killedAt(0).having(0.25, 0, 200, 240), "250m/0 200Mi/304Mi", "1.25 × the 240Mi"},

		{"throttling raises the limit by half", throttled(constant(0.5), quarterCore).having(0.1, 0.25, 256, 320), "300m/380m 256Mi/320Mi", "at which it was throttled"},
		{"throttling does not lower the request", throttled(constant(0.5), over(7, constant(2))).having(1, 2, 256, 320), "1/3 256Mi/320Mi", ""},
		{"throttling at an unknown limit", throttled(constant(0.8), nil).having(0.2, 0.25, 256, 320), "200m/380m 256Mi/320Mi", ""},
		{"is estimated from the usage, and said to be", throttled(func(day float64) float64 { return 0.5 - 0.25*math.Floor(day/6.9) }, nil).having(0.2, 0.25, 256, 320),
			"200m/600m 256Mi/320Mi", "1.5 × 400m, the most that the limit that throttled can have been"},
		{"throttling under an old limit is over", usingChanged(func(c *history.Container) {
			c.Throttled = over(7, func(day float64) float64 { return 0.6 * math.Floor(math.Exp(-math.Floor(day))) })
			c.CPULimit = over(7, func(day float64) float64 { return 0.25 + 0.25*min(1, math.Floor(day)) })
		}).having(0.25, 0.5, 256, 320), "250m/500m 256Mi/320Mi", ""},
		{"light throttling is no reason", throttled(constant(0.05), quarterCore).having(0.25, 0.25, 256, 320), "250m/250m 256Mi/320Mi", ""},

		{"a CPU limit at usage is raised", plain.having(0.2, 0.2, 256, 320), "200m/300m 256Mi/320Mi", "1.5 × the p99"},
		{"a roomy CPU limit stays", plain.having(1, 2, 256, 320), "230m/2 256Mi/320Mi", "not lowered"},
		{"unless lint would warn of it", with(plain.having(1, 8, 256, 320), func(c *Container) { c.CPU.Overcommit, c.CPU.OvercommitFloor = 10, 1 }), "230m/2300m 256Mi/320Mi", ""},
		{"a quota needs a CPU limit", with(plain, func(c *Container) { c.NeedsCPULimit = "quota q needs one" }), "230m/300m 240Mi/264Mi", "since quota q needs one"},
		{"a CPU limit covers the start", usingChanged(func(c *history.Container) { c.StartupCPU = 1.5 }).having(0.25, 0.5, 256, 320), "250m/1500m 256Mi/320Mi", "bursts to 1500m"},

		{"Guaranteed stays Guaranteed", with(plain.having(2, 2, 2048, 2048), guaranteed), "230m/230m 264Mi/264Mi", "stays Guaranteed"},
		{"Guaranteed and throttled", with(throttled(constant(0.5), quarterCore).having(0.25, 0.25, 320, 320), guaranteed), "380m/380m 320Mi/320Mi", ""},

		{"a fixed heap holds the limit up", with(plain.having(0.25, 0, 256, 512), func(c *Container) {
			c.Pools = Pools{Text: "-Xmx1g", Bytes: GiB, LeastLimit: GiB / 0.9, RoomyLimit: 1.25 * GiB}
		}),
			"250m/0 256Mi/1280Mi", "holds -Xmx1g with room"},
		{"a heap that follows the limit still holds the peak", with(plain.having(0.25, 0, 256, 4096), func(c *Container) { c.Pools.Share = 0.25 }), "250m/0 256Mi/800Mi", "the heap, 25% of the limit"},
		{"and is said to shrink", with(plain.having(0.25, 0, 256, 4096), func(c *Container) { c.Pools = Pools{ShareText: "MaxRAMPercentage=50", Share: 0.5} }),
			"250m/0 256Mi/400Mi", "With a limit of 400Mi, MaxRAMPercentage=50 allows 200Mi"},
		{"a full heap is no reason to grow", with(plain.having(0.25, 0, 200, 224), func(c *Container) { c.Pools.Share = 0.75 }), "250m/0 200Mi/224Mi", ""},

		{"a minimum", with(plain, func(c *Container) { c.CPU.LeastRequest = Bound{0.5, "the minimum"} }), "500m/0 240Mi/264Mi", "the minimum"},
		{"a maximum", with(plain, func(c *Container) { c.Memory.MostLimit = Bound{220 * MiB, "LimitRange r"} }), "230m/0 216Mi/220Mi", "expect OOM kills: it is capped by LimitRange r"},
		{"one below the peak does not bring kills", with(plain.having(1, 0, 256, 512), func(c *Container) { c.Memory.MostLimit = Bound{128 * MiB, "LimitRange r"} }),
			"230m/0 256Mi/512Mi", "128Mi would have it OOM-killed (capped by LimitRange r; would be 264Mi)"},
		{"but a lower limit rises to it", with(plain.having(1, 0, 64, 64), func(c *Container) { c.Memory.MostLimit = Bound{128 * MiB, "LimitRange r"} }), "230m/0 128Mi/128Mi", "expect OOM kills"},
		{"a ratio raises the request", with(plain.having(1, 4, 256, 320), func(c *Container) { c.CPU.MostRatio = Bound{1.2, "LimitRange r"} }), "250m/300m 256Mi/320Mi", "under LimitRange r"},

		{"a memory target needs room", with(plain, func(c *Container) { c.MemoryTarget = 0.8 }), "230m/0 392Mi/392Mi", "80% memory target"},
		{"memory that an autoscaler steers is not resized", with(plain.having(0.25, 0, 400, 400), func(c *Container) { c.MemoryTarget = 0.5 }), "250m/0 400Mi/400Mi", "steers by it"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			advice := Advise(test.container)
			if !strings.HasPrefix(advice.text(), test.want) || !strings.Contains(advice.said(), test.says) {
				t.Errorf("got %s, want %s and %q; it says %s", advice.text(), test.want, test.says, advice.said())
			}
			if again := Advise(test.container.applied(advice)); again.text() != advice.text() {
				t.Errorf("a second run turns %s into %s", advice.text(), again.text())
			}
		})
	}
}

func TestOnlySteadyGrowthIsALeak(t *testing.T) {
	for name, mebibytes := range map[string]func(day float64) float64{
		"level":              constant(500),
		"a daily cycle":      func(day float64) float64 { return 500 + 200*math.Sin(2*math.Pi*day) },
		"a cache that fills": func(day float64) float64 { return 900 - 600*math.Exp(-day) },
		"one step up":        func(day float64) float64 { return 300 + 300*math.Floor(day/4) },
		"canaries that warm up": func(day float64) float64 {
			if age := math.Mod(day, 1); age < 4.0/24 {
				return 200 + 900*age
			}
			return math.NaN()
		},
		"slow growth": func(day float64) float64 { return 500 + 5*day },
	} {
		if trend := memoryTrend(over(14, mebibytes), step); trend.Leak {
			t.Errorf("%s is called a leak: %+v", name, trend)
		}
	}
}

func TestEnoughHistory(t *testing.T) {
	for _, test := range []struct {
		days   float64
		runs   int
		enough bool
	}{{1, 0, true}, {0.03, 0, false}, {0.5, 0, false}, {0.03, 3, true}, {0.03, 2, false}, {2, 1, true}} {
		past := &history.Container{CPUBusiest: over(test.days, constant(1)), MemoryPeak: over(test.days, constant(GiB))}
		if got := Summarize(past, step, test.runs).Enough(); got != test.enough {
			t.Errorf("%g days and %d runs: enough is %t", test.days, test.runs, got)
		}
	}
}

func TestRescueRaisesOnlyALimitThatKilled(t *testing.T) {
	past := &history.Container{CPUBusiest: over(0.05, constant(0.01)), MemoryPeak: over(0.05, constant(60*MiB))}
	if got := RaiseAfterKill(using(past).having(1, 0, 128, 256)).text(); got != "1/0 128Mi/256Mi" {
		t.Errorf("without a kill: %s", got)
	}
	past.OOMKills = []history.OOMKill{{Limit: 256 * MiB}}
	for _, limit := range []float64{256, 320} {
		if got := RaiseAfterKill(using(past).having(1, 0, 128, limit)).text(); got != "1/0 128Mi/320Mi" {
			t.Errorf("from %gMi: %s", limit, got)
		}
	}
}

func TestRounding(t *testing.T) {
	for cores, want := range map[float64]string{0: "10m", 0.031: "35m", 0.2: "200m", 0.2231: "230m", 0.999: "1", 1.01: "1050m", 4.01: "4100m", 17.1: "17250m"} {
		if got := CPU.Text(CPU.Up(cores)); got != want {
			t.Errorf("%g cores: got %s, want %s", cores, got, want)
		}
	}
	for mebibytes, want := range map[float64]string{1: "16Mi", 97: "104Mi", 513: "528Mi", 1020: "1Gi", 5000: "5Gi"} {
		if got := Memory.Text(Memory.Up(mebibytes * MiB)); got != want {
			t.Errorf("%gMi: got %s, want %s", mebibytes, got, want)
		}
	}
}
