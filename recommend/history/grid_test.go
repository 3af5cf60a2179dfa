package history

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"
)

func TestStepsOfWindows(t *testing.T) {
	until := time.Date(2026, time.January, 15, 0, 0, 30, 0, time.UTC)
	for days, want := range map[int64]int64{1: 60, 31: 60, 32: 120, 400: 780} {
		g, err := newGrid(time.Duration(days)*24*time.Hour, until)
		if err != nil || g.step != want || g.slots() > mostSlots || g.end > until.Unix() || g.seconds() < days*day {
			t.Errorf("%d days: got %+v, %v", days, g, err)
		}
	}
	for _, window := range []time.Duration{time.Second, 401 * 24 * time.Hour} {
		if _, err := newGrid(window, until); err == nil {
			t.Errorf("a window of %s was accepted", window)
		}
	}
}

func TestHistogramIsWithinOnePercent(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 20 {
		var h histogram
		rates := make([]float32, 1000)
		for i := range rates {
			rates[i] = float32(math.Exp(2*random.NormFloat64() - 2))
			h.add(rates[i], 60)
		}
		slices.Sort(rates)
		if ratio := h.quantile(0.95) / float64(rates[949]); ratio < 0.9999 || ratio > 1.01 {
			t.Errorf("the p95 is %v times the true one", ratio)
		}
	}
}
