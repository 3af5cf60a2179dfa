package capacity

import (
	"errors"
	"math"

	corev1 "k8s.io/api/core/v1"
)

// Prices turn requests into a monthly cost.
type Prices struct {
	// CPU is the price of one core for a month.
	CPU float64 `json:"cpu,omitempty"`
	// Memory is the price of one GiB for a month.
	Memory float64 `json:"memory,omitempty"`
	// Currency is shown with each cost, such as $ or EUR.
	Currency string `json:"currency,omitempty"`
}

// Given reports whether there are prices to work out a cost from.
func (p Prices) Given() bool { return p.CPU > 0 || p.Memory > 0 }

// Validate reports prices that make no sense.
func (p Prices) Validate() error {
	const absurd = 1e12
	for _, price := range []float64{p.CPU, p.Memory} {
		if math.IsNaN(price) || price < 0 || price > absurd {
			return errors.New("a price must be a number such as 24.5, and not negative")
		}
	}
	return nil
}

// Format writes a cost, with a symbol before it or a code after it.
func (p Prices) Format(cost float64) string {
	if cost < 0 {
		return "-" + p.Format(-cost)
	}
	cents := math.Round(cost * 100)
	text := decimal(math.Floor(cents/100), 0) + "." + decimal(100+math.Mod(cents, 100), 0)[1:]
	if len([]rune(p.Currency)) > 1 {
		return text + " " + p.Currency
	}
	return p.Currency + text
}

func (p Prices) of(requests Amounts) float64 {
	return math.Round(100*(requests[corev1.ResourceCPU]*p.CPU+requests[corev1.ResourceMemory]/(1<<30)*p.Memory)) / 100
}
