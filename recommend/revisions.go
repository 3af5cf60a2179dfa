package recommend

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/chartfit/chartfit/recommend/history"
	"github.com/chartfit/chartfit/recommend/internal/size"
	"github.com/chartfit/chartfit/recommend/internal/stats"
)

// Revision is the start of a new ReplicaSet or image.
type Revision struct {
	Time time.Time `json:"time"`
	// Name is the image where that changed, and otherwise the ReplicaSet.
	Name string `json:"name"`
}

const (
	// A revision's first minutes are a start, and it takes some more to show a level.
	revisionWarmup = 5 * time.Minute
	leastRevision  = 10 * time.Minute
	// establishedRevision is a week, less a rollout and some gaps.
	establishedRevision = 7*day - 6*time.Hour
	// A revision that uses less than stalledShare of the CPU of those before it has more likely lost its work than got faster.
	stalledShare = 0.05
)

func revisionMarks(past *history.Container) []Revision {
	var marks []Revision
	for i := 1; i < len(past.Revisions); i++ {
		revision := past.Revisions[i]
		mark := Revision{Time: revision.Start, Name: cmp.Or(revision.ReplicaSet, revision.Image)}
		if revision.Image != past.Revisions[i-1].Image {
			mark.Name = cmp.Or(revision.Image, mark.Name)
		}
		marks = append(marks, mark)
	}
	return marks
}

// runningSince is the slot from which the running revision counts. It is false if no other ran before, or it has only just begun.
func (a *adviser) runningSince(past *history.Container) (int, bool) {
	running, found := past.RunningRevision()
	since := running.Start.Add(revisionWarmup)
	return a.past.Slot(since), found && len(past.Revisions) > 1 && running.End.Sub(since) >= leastRevision
}

func (a *adviser) addRevisions(usage *size.Usage, past *history.Container) {
	if from, ok := a.runningSince(past); ok {
		revision := &size.Revision{
			CPU: stats.Sorted(stats.Between(past.CPUBusiest, from, a.slots())), Memory: stats.Sorted(stats.Between(past.MemoryPeak, from, a.slots())),
		}
		before := stats.Sorted(stats.Between(past.CPUBusiest, 0, from)).Quantile(0.9)
		isStalled := before >= workCores && revision.CPU.Quantile(0.9) < stalledShare*before
		revision.Established = time.Duration(min(len(revision.CPU), len(revision.Memory)))*a.past.Step >= establishedRevision && !isStalled
		usage.Revision = revision
		if usage.PeakSlot >= from && time.Duration(len(revision.Memory))*a.past.Step >= time.Hour {
			usage.Plateau = max(usage.Plateau, revision.Memory.Quantile(0.1))
		}
	}
	// A step from one revision to the next is no swing.
	for _, revision := range past.Revisions {
		from, to := a.past.Slot(revision.Start), a.past.Slot(revision.End)
		if from <= usage.PeakSlot && usage.PeakSlot <= to && revision.End.Sub(revision.Start) >= day {
			usage.Plateau = max(usage.Plateau, stats.Median(stats.Between(past.MemoryPeak, from, to)))
		}
	}
}

// rolledBackIn lists the short-lived revisions that gave way to the one which ran before them, and still runs.
// One that was OOM-killed counts all the same: it may have been rolled back for want of memory.
func rolledBackIn(past *history.Container) []history.Stretch {
	running, _ := past.RunningRevision()
	isRunning := func(r history.Revision) bool {
		return cmp.Or(r.ReplicaSet, r.Image) == cmp.Or(running.ReplicaSet, running.Image)
	}
	var stretches []history.Stretch
	for i := 1; i+1 < len(past.Revisions); i++ {
		r := past.Revisions[i]
		killed := slices.ContainsFunc(past.OOMKills, func(kill history.OOMKill) bool {
			return !kill.Time.Before(r.Start) && kill.Time.Before(r.End.Add(leastRevision))
		})
		mayBeKilled := killed || (!past.KillsVisible && len(past.Restarts) > 0)
		if isRunning(past.Revisions[i-1]) && isRunning(past.Revisions[i+1]) && r.End.Sub(r.Start) < day && !mayBeKilled {
			stretches = append(stretches, history.Stretch{From: r.Start, To: r.End})
		}
	}
	return stretches
}

// rolledBack is the blind spot that leaving those out makes, where one of them used more memory.
func (a *adviser) rolledBack(m *member) []blindSpot {
	whole := containerIn(a.whole, m.workload.ObjectID, m.name)
	for _, stretch := range rolledBackIn(whole) {
		peak := stats.Max(stats.Between(whole.MemoryPeak, a.past.Slot(stretch.From), a.past.Slot(stretch.To)+1))
		if m.input.Usage.Runs == 0 && peak > heavierMemory*m.input.Usage.Memory.Quantile(1) {
			return []blindSpot{{
				kind: "rolled-back", confidence: High, keeps: []size.Field{size.MemoryLimit}, reason: "a heavier revision was rolled back, and may return",
				what:   fmt.Sprintf("whether the revision of %s, which reached %s and was rolled back, will return", timeText(stretch.From), size.Memory.Plain(peak)),
				remedy: "Its usage is left out.",
			}}
		}
	}
	return nil
}

// A young revision is heavier where it uses this many times what ran at the same hours before, plus a small fixed amount.
const (
	heavierCPU    = 1.3
	heavierMemory = 1.15
)

// youngRevision is a blind spot where a heavier revision has not yet met the day's peak.
func (a *adviser) youngRevision(m *member) []blindSpot {
	from, ok := a.runningSince(m.past)
	perDay := int(day / a.past.Step)
	if !ok || m.input.Usage.Runs > 0 || a.slots()-from >= perDay {
		return nil
	}
	isHeavier := func(series []float32, ratio, leastGap float64) bool {
		var earlier []float32
		for back := perDay; back <= from; back += perDay {
			if same := stats.Between(series, from-back, a.slots()-back); stats.Count(same) > 0 {
				earlier = append(earlier, float32(stats.Median(same)))
			}
		}
		return len(earlier) > 0 && stats.Median(stats.Between(series, from, a.slots())) > ratio*stats.Median(earlier)+leastGap
	}
	var keeps []size.Field
	if isHeavier(m.past.CPUTotal, heavierCPU, 0.02) {
		keeps = append(keeps, cpuFields...)
	}
	if isHeavier(m.past.MemoryPeak, heavierMemory, 24*size.MiB) {
		keeps = append(keeps, memoryFields...)
	}
	if keeps == nil {
		return nil
	}
	running, _ := m.past.RunningRevision()
	return []blindSpot{{
		kind: "young-revision", keeps: keeps, confidence: Medium, reason: "a heavier revision has not yet run for a day",
		what: "a whole day of the revision that began on " + timeText(running.Start) + ", which uses more than the last",
	}}
}
