package recommend

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/chartfit/chartfit/recommend/internal/size"
	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/rules/memory"
)

// sumPools adds up the pools of fixed size. Of those that follow the limit, the one that needs the highest limit binds.
func sumPools(pools []memory.Pool) size.Pools {
	var sum size.Pools
	tightest := math.Inf(1)
	for _, pool := range pools {
		bytes, share, thresholdRoom := float64(pool.Bytes), min(1, pool.Percent/100), 0.0
		if pool.Threshold {
			thresholdRoom = pool.Room
		}
		switch usable := share / max(1, thresholdRoom); {
		case share > 0 && usable < tightest:
			sum.Share, sum.ShareText, sum.Soft, sum.Fills = share, pool.Text, pool.Soft, pool.Fills
			sum.SetAside, sum.ThresholdRoom, tightest = float64(pool.SetAside), thresholdRoom, usable
		case bytes == 0:
		case pool.Extra:
			sum.Extra, sum.ExtraText = sum.Extra+bytes, joinAnd(sum.ExtraText, pool.Text)
		case pool.Threshold || pool.Soft: // each covers the whole program, so they do not add up
			sum.Bytes, sum.Text = max(sum.Bytes, bytes), joinAnd(sum.Text, pool.Text)
			sum.LeastLimit, sum.RoomyLimit = max(sum.LeastLimit, float64(pool.LeastLimit())), max(sum.RoomyLimit, pool.Room*bytes)
		default:
			sum.Bytes, sum.Text = sum.Bytes+bytes, joinAnd(sum.Text, pool.Text)
			sum.LeastLimit, sum.RoomyLimit = sum.LeastLimit+float64(pool.LeastLimit()), sum.RoomyLimit+pool.Room*bytes
		}
	}
	return sum
}

func joinAnd(first, second string) string {
	if first == "" {
		return second
	}
	return first + " and " + second
}

// assumePoolsTrackLimit leaves fixed sizes out of the first advice. A template may work one out from
// the memory limit, and a limit sized from such a pool would chase it. Only a patch can tell.
func (a *adviser) assumePoolsTrackLimit() {
	for _, m := range a.charted() {
		m.input.Pools = sumPools(slices.DeleteFunc(slices.Clone(m.pools), func(pool memory.Pool) bool { return pool.Bytes > 0 && !pool.Extra }))
	}
}

// learnPools tells a size that follows the limit from one that stays.
// Container is nil if the patch renamed the workload, and every size is then taken to stay.
func (a *adviser) learnPools(m *member, patched *render.Release, rendered *render.Workload, container *render.Container) {
	if m.isProxy || !m.input.Usage.Enough() {
		return
	}
	if container != nil && sumPools(m.pools).Bytes > 0 {
		limit := amounts(container.Resources, corev1.ResourceMemory).Limit
		after := memory.Pools(patched, rendered, container, a.policy.MemorySettings)
		for i := range min(len(after), len(m.pools)) {
			if pool := &m.pools[i]; limit > 0 && pool.Bytes > 0 && !pool.Extra && after[i].Bytes > 0 && after[i].Bytes != pool.Bytes {
				pool.Text, pool.Bytes, pool.Percent = "", 0, 100*float64(after[i].Bytes)/limit
			}
		}
	}
	if pools := sumPools(m.pools); pools != m.input.Pools {
		m.input.Pools, m.workload.stale = pools, true
	}
}

const (
	// A smaller pool still holds poolRoom times all that the container used.
	poolRoom = 1.15
	// worthFreeing is the share of the limit that a smaller pool must bring it down to.
	worthFreeing = 0.8
)

// poolNotes give the setting that would free a limit which a pool holds up.
func (m *member) poolNotes() []string {
	if !m.input.Usage.Enough() || m.override.Keep {
		return nil
	}
	var notes []string
	peak, limit := m.input.Usage.Memory.Quantile(1), size.Advise(m.input).MemoryLimit.Amount
	for i, pool := range m.pools {
		if pool.Extra {
			continue // usage does not show how much of it is needed
		}
		other, text, room := pool, "", poolRoom
		if pool.Threshold {
			room = pool.Room
		}
		if bytes := size.Memory.Up(room * peak); bytes < float64(pool.Bytes) {
			other.Bytes, text = int64(bytes), pool.TextFor(bytes)
		} else if pool.Text != "" {
			other.Percent, text = memory.UsualPercent, pool.TextForUsualPercent()
		}
		input := m.input
		input.Pools = sumPools(slices.Replace(slices.Clone(m.pools), i, i+1, other))
		if freed := size.Advise(input).MemoryLimit.Amount; text != "" && freed > 0 && freed <= worthFreeing*limit {
			notes = append(notes, fmt.Sprintf("The memory limit is held up by %s, and the peak is %s. With %s%s, it could be %s.",
				pool.Text, size.Memory.Plain(peak), text, placeOf(pool), size.Memory.Plain(freed)))
		}
	}
	return notes
}

func placeOf(pool memory.Pool) string {
	if pool.Object == nil {
		return ""
	}
	return " " + originText(pool.Origin())
}

// originText says where to edit a field.
func originText(origin render.Origin) string {
	line := fmt.Sprintf("%s:%d", origin.Location.File, origin.Location.Line)
	if origin.Key == nil {
		return "at " + line
	}
	return fmt.Sprintf("in the key %s (%s)", origin.Key, cmp.Or(origin.Flag, line))
}

// unfilledPools is the blind spot of memory that a setting allows and that has not been used yet.
func (a *adviser) unfilledPools(m *member) []blindSpot {
	if m.rendered == nil || m.isProxy {
		return nil
	}
	if place := memory.Unread(a.release, m.workload.Workload, m.rendered); place != "" {
		return []blindSpot{{
			kind: "configured-memory", confidence: High, keeps: []size.Field{size.MemoryLimit},
			what:   "how much memory it is set to fill: " + place + " comes from a Secret, or from a ConfigMap outside the release",
			reason: "its memory setting cannot be read", remedy: "Put that setting in its arguments, its variables or a ConfigMap of the release.",
		}}
	}
	peak, pools := m.input.Usage.Memory.Quantile(1), sumPools(m.pools)
	// A setting of under half the peak is full, or fits in the margin. A heap holds the caches of its program.
	if text, bytes := memory.Unlisted(a.release, m.workload.Workload, m.rendered, a.policy.MemorySettings); bytes > max(peak/2, pools.Bytes) {
		return []blindSpot{{
			kind: "configured-memory", confidence: High, keeps: []size.Field{size.MemoryLimit},
			what: "whether it has yet to fill " + text, reason: text + " may be memory that it has yet to fill",
			remedy: "If that is memory, list it in sizing.memorySettings, and the limit will be sized to hold it.",
		}}
	}
	if pools.Bytes > peak {
		return []blindSpot{{kind: "configured-memory", confidence: High, what: "what it uses once it fills " + pools.Text}}
	}
	return nil
}
