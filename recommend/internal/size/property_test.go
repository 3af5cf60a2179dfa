package size

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/chartfit/chartfit/recommend/history"
)

func randomContainer(random *rand.Rand) Container {
	between := func(low, high float64) float64 { return low * math.Pow(high/low, random.Float64()) }
	sometimes := func(value float64) float64 { return value * float64(random.IntN(3)/2) }
	noisy := func(level float64) history.Series {
		spread := random.Float64()
		return over(1, func(float64) float64 { return level * math.Exp(spread*random.NormFloat64()) })
	}
	past := &history.Container{CPUBusiest: noisy(between(0.001, 8)), MemoryPeak: noisy(between(4*MiB, 8*GiB)), StartupCPU: sometimes(between(0.1, 2))}
	cores, mebibytes := CPU.Up(between(0.01, 4)), math.Round(between(32, 4096))
	cpuLimit, memoryLimit := sometimes(cores*float64(1+random.IntN(20))), mebibytes*float64(random.IntN(9))
	guaranteed := random.IntN(4) == 0
	if guaranteed {
		cpuLimit, memoryLimit = cores, mebibytes
	}
	if random.IntN(4) == 0 {
		past.OOMKills = []history.OOMKill{{Limit: sometimes(memoryLimit * MiB)}}
	}
	if cpuLimit > 0 && random.IntN(2) == 0 {
		past.Throttled, past.CPULimit = over(1, constant(random.Float64())), over(1, constant(sometimes(cpuLimit)))
	}
	c := using(past).having(cores, cpuLimit, mebibytes, memoryLimit)
	c.Guaranteed, c.Profile = guaranteed, []Profile{Lean, Balanced, Safe}[random.IntN(3)]
	c.CPU.Overcommit, c.CPU.OvercommitFloor, c.Memory.Overcommit, c.Memory.OvercommitFloor = 10, 1, 4, 512*MiB
	for r, unit := range map[*Resource]float64{&c.CPU: 0.001, &c.Memory: MiB} {
		r.LeastRequest.Amount, r.LeastLimit.Amount = 50*unit, 50*unit
	}
	c.CPU.MostLimit.Amount, c.Memory.MostLimit.Amount = sometimes(math.Round(between(100, 8000))/1000), sometimes(math.Round(between(100, 8000))*MiB)
	c.CPU.MostRatio.Amount, c.Memory.MostRatio.Amount = sometimes(between(1, 4)), sometimes(between(1, 4))
	return c
}

func TestAdviceIsAdmissibleSafeAndStable(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 3000 {
		c := randomContainer(random)
		advice := Advise(c)
		require := func(holds bool, what string) {
			if !holds {
				t.Fatalf("case %d: %s: %s from %s (%s)", i, what, advice.text(), Keep(c).text(), advice.said())
			}
		}
		admissible := func(r Resource, request, limit float64) {
			require(!below(request, r.LeastRequest.Amount), "a request is below the minimum")
			if limit > 0 {
				require(!below(limit, request), "a request is above its limit")
				require(!c.Guaranteed || request == limit, "it is no longer Guaranteed")
				require(r.MostLimit.Amount == 0 || !below(r.MostLimit.Amount, limit), "a limit is above the maximum")
				require(r.MostRatio.Amount == 0 || !below(r.MostRatio.Amount*request, limit), "the ratio is too high")
			}
		}
		admissible(c.CPU, advice.CPURequest.Amount, advice.CPULimit.Amount)
		memory, most := Amounts{advice.MemoryRequest.Amount, advice.MemoryLimit.Amount}, c.Memory.MostLimit.Amount
		if most > 0 && most < c.Usage.Memory.Quantile(1) && (c.Memory.Current.Limit == 0 || c.Memory.Current.Limit > most) {
			require(memory == c.Memory.Current, "the memory was cut to below the peak")
		} else {
			admissible(c.Memory, memory.Request, memory.Limit)
			require(advice.MemoryLimit.Short || memory.Limit >= max(c.Usage.Memory.Quantile(1), 1.2*c.Usage.KilledAt*(1-noise)), "the memory limit is too low")
		}
		require((advice.CPULimit.Amount > 0) == (c.CPU.Current.Limit > 0), "a CPU limit was added or dropped")
		again := Advise(c.applied(advice))
		require(again.text() == advice.text(), "a second run gives "+again.text())
	}
}
