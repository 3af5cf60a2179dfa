package recommend

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/robfig/cron/v3"
	batchv1 "k8s.io/api/batch/v1"

	"github.com/chartfit/chartfit/recommend/internal/size"
	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/render/lazy"
)

// monthlySpan is sure to hold a month's end.
const monthlySpan = 35 * day

var migrationWords = lazy.Regexp(`(?i)migrat|flyway|liquibase|alembic|dbmate|db[-_: ]?(upgrade|prepare|sync)|schema`)

// isBatch is true for a workload whose pods run to completion.
func (w *workload) isBatch() bool { return w.Job != nil || (w.Kind == "Pod" && w.isHook()) }

func (w *workload) isHook() bool {
	return len(w.Hooks) > 0 || w.Node(render.Path{"metadata", "annotations", "argocd.argoproj.io/hook"}) != nil
}

// isOneOff is true for a container that does something new on each run: a hook or a migration.
func (m *member) isOneOff() bool {
	if m.rendered == nil || m.workload.IsTest() || (!m.workload.isBatch() && m.role != render.Init) {
		return false
	}
	words := slices.Concat([]string{m.name, m.rendered.Image}, m.rendered.Command, m.rendered.Args)
	if m.workload.isBatch() {
		words = append(words, m.workload.Name)
	}
	return (m.workload.isBatch() && m.workload.isHook()) || migrationWords().MatchString(strings.Join(words, " "))
}

// needsOnlyLimits is true for a Job or a migration whose requests may follow a service that shares its values key.
// A Guaranteed pod's may not, since they must equal its limits.
func (m *member) needsOnlyLimits() bool {
	return (m.workload.isBatch() || m.isOneOff()) && !m.override.Keep && !m.input.Guaranteed
}

// rareRuns keeps a Job's limits, which reserve nothing, for the run that is larger than any so far.
func (a *adviser) rareRuns(m *member) []blindSpot {
	if m.isOneOff() {
		return []blindSpot{{
			kind: "one-off", confidence: High, keeps: limitFields,
			what: "what the next run of a hook or migration needs", reason: "the next hook or migration may need more",
		}}
	}
	if !m.workload.isBatch() || a.holdsAMonth(m) {
		return m.briefInit()
	}
	return []blindSpot{{
		kind: "monthly-runs", confidence: High, keeps: limitFields, allowsFirstLimit: true,
		what: "its largest run, as at a month's end, before it spans 35 days", reason: "a larger run may come",
	}}
}

// widenLimit gives extra room to a memory limit that no blind spot keeps: a first one, or an init container's.
func (a *adviser) widenLimit(m *member) {
	wide, current := size.Bound{Amount: 2 * m.input.Usage.Memory.Quantile(1)}, m.input.Memory.Current.Limit
	switch {
	case m.role == render.Init:
		wide.Amount, wide.Reason = max(wide.Amount, a.appPeak(m.workload)), "twice its peak, or the app's peak, since scrapes may miss its own"
	case m.workload.isBatch() && current == 0 && !a.holdsAMonth(m):
		wide.Reason = "twice the peak, since a larger run may come"
	case current == 0 && m.mayNeedMoreToStart():
		wide = size.Bound{Amount: 3 * m.input.Usage.NeededPeak(), Reason: "three times the peak, since no start was seen"}
	case current == 0 && a.isCrashing(m):
		wide = size.Bound{Amount: 3 * m.input.Usage.NeededPeak(), Reason: "three times the peak, since it has not run for long at a time"}
	default:
		return
	}
	if wide.Amount = min(wide.Amount, cmp.Or(current, wide.Amount)); wide.Amount > m.input.Memory.LeastLimit.Amount {
		m.input.Memory.LeastLimit = wide
	}
}

func (a *adviser) holdsAMonth(m *member) bool {
	from, to := extent(m.past.MemoryPeak)
	return time.Duration(to-from)*a.past.Step >= monthlySpan
}

// whyNoRun explains a workload without usage that had no cause to run in the window. It is empty for any other.
func (a *adviser) whyNoRun(w *workload) string {
	job, isCronJob := w.Typed.(*batchv1.CronJob)
	switch {
	case w.isBatch() && w.isHook():
		return fmt.Sprintf("%s is a hook, and has no usage in the window: it runs only with a change to the release, and may end before it is scraped.", w.ObjectID)
	case !isCronJob:
		return ""
	case job.Spec.Suspend != nil && *job.Spec.Suspend:
		return fmt.Sprintf("%s is suspended, and has no usage in the window.", w.ObjectID)
	case strings.Contains(job.Spec.Schedule, "TZ="):
		return "" // the parser would look the zone up, and panics on one with nothing after it
	}
	if schedule, err := cron.ParseStandard(strings.TrimSpace(job.Spec.Schedule)); err == nil {
		if next := schedule.Next(a.past.Start.UTC()); next.IsZero() || next.After(a.past.End) {
			return fmt.Sprintf("%s had no run in the window: its schedule is %q. Give a --window that holds some of its runs.", w.ObjectID, job.Spec.Schedule)
		}
	}
	return ""
}
