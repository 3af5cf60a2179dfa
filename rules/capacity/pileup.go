package capacity

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/utils/ptr"

	"github.com/chartfit/chartfit/render"
)

const (
	// With no ceiling to go by, a pile is this many pods, left by this many runs or more.
	pilePods, pileRuns = 50, 10
	// largePilePods is the size at which a pile that takes runs to fail or hang is worth a warning too.
	largePilePods = 500
	// collectedAbove is the default of the controller manager's --terminated-pod-gc-threshold.
	collectedAbove = 12_500
)

// pile is the finished runs that a CronJob keeps, if all succeed or if all fail.
type pile struct {
	*unit
	failing bool
	// limit is the history limit, which is called setting. The TTL may keep fewer runs than that.
	setting    string
	limit      int32
	keptRuns   int64
	byTTL      bool
	podsPerRun int64
}

func pileOf(u *unit, failing bool) pile {
	h := pile{unit: u, setting: "successfulJobsHistoryLimit", limit: ptr.Deref(u.cron.SuccessfulJobsHistoryLimit, 3), podsPerRun: u.completions}
	if failing {
		h.failing, h.setting, h.limit = true, "failedJobsHistoryLimit", ptr.Deref(u.cron.FailedJobsHistoryLimit, 1)
		h.podsPerRun = max(u.parallel, u.cron.attempts())
	}
	h.keptRuns, h.byTTL = u.cron.kept(h.limit)
	return h
}

// PileupAnswers say whether the pods of CronJobs pile up, and when they reach a ceiling. A CronJob gets one answer at most.
func (p *Plan) PileupAnswers() []Answer {
	if p.share != nil {
		return p.sharedAnswers(TopicPileup)
	}
	var succeeding, failing []pile
	for _, u := range p.units {
		if u.cron != nil && u.cron.mean > 0 && u.runs > 0 {
			succeeding, failing = append(succeeding, pileOf(u, false)), append(failing, pileOf(u, true))
		}
	}
	if len(succeeding) == 0 {
		return nil
	}
	ceilings, overflows := p.ceilings(), map[*unit]Answer{}
	for _, piles := range [][]pile{failing, succeeding} { // the likelier case and the lower ceiling overwrite the others
		for _, c := range slices.Backward(ceilings) {
			largest := largestOf(piles, func(h pile) (*member, float64) { return h.member, float64(c.height(h, forever)) })
			// A quota that cannot hold even one run is not a matter of piling up.
			if oneRun := c.height(largest, largest.cron.mean); c.total(piles, forever) > c.room && (c.quotaUsage == nil || oneRun <= c.room) {
				overflows[largest.unit] = overflowAnswer(c, largest, piles)
			}
		}
	}
	var answers []Answer
	for i, h := range succeeding {
		answer, found := leftoverAnswer(h, ceilings)
		if !found {
			answer, found = overflows[h.unit]
		}
		if !found {
			answer, found = pileAnswer(h, failing[i], ceilings, succeeding)
		}
		if found {
			answers = append(answers, answer)
		}
	}
	return answers
}

// pileAnswer gives the worst that is to be said of a CronJob whose finished runs reach no ceiling.
func pileAnswer(h, failing pile, ceilings []ceiling, all []pile) (answer Answer, found bool) {
	var risks []Answer
	if h.isLarge() {
		risks = append(risks, h.keptAnswer())
	}
	if failing.isLarge() {
		risks = append(risks, failing.keptAnswer())
	}
	if h.cron.mayOverlap() && h.cron.stuckRuns() >= pilePods {
		risks = append(risks, overlapAnswer(h, ceilings))
	}
	under := slices.IndexFunc(ceilings, func(c ceiling) bool { return c.height(h, forever) > 0 && c.total(all, forever) <= c.room })
	if len(risks) == 0 && under < 0 {
		return Answer{}, false
	}
	kept := counted(min(h.keptPods(), collectedAbove), "finished pod")
	if len(risks) == 0 {
		return h.answer(Info, fmt.Sprintf("%s never reaches the ceiling of %s: it keeps %s", h.ObjectID, ceilings[under].name, kept)), true
	}
	answer = risks[max(0, slices.IndexFunc(risks, func(risk Answer) bool { return risk.Severity == Warning }))]
	if under >= 0 {
		answer.Details = append(answer.Details, fmt.Sprintf("While its runs succeed it keeps %s, and stays under the ceiling of %s.", kept, ceilings[under].name))
	}
	return answer, true
}

func (h pile) keptPods() int64 { return h.keptRuns * h.podsPerRun }

func (h pile) isLarge() bool { return h.keptRuns >= pileRuns && h.keptPods() >= pilePods }

func (h pile) answer(severity Severity, summary string) Answer {
	limit, ttl := Field{h.Object, render.Path{"spec", h.setting}}, Field{h.Object, h.JobPath.Child("ttlSecondsAfterFinished")}
	why := fmt.Sprintf("%s keeps %s, and there is no TTL", h.setting, counted(int64(h.limit), "run"))
	causes := written(limit, Field{h.Object, h.JobPath.Child("completions")}, Field{h.Object, render.Path{"spec", "schedule"}})
	if seconds := h.Job.TTLSecondsAfterFinished; seconds != nil {
		lifetime := FormatDuration(time.Duration(*seconds) * time.Second)
		why = fmt.Sprintf("%s keeps %s, fewer than the TTL of %s would", h.setting, counted(int64(h.limit), "run"), lifetime)
		if h.byTTL {
			why = fmt.Sprintf("The TTL of %s keeps %s, fewer than %s would", lifetime, counted(h.keptRuns, "run"), h.setting)
		}
		causes = append(causes, ttl)
	}
	answer := Answer{
		Topic: TopicPileup, Severity: severity, Object: h.ObjectID, Summary: summary,
		Details: []string{fmt.Sprintf("It runs %s and leaves %s each time. %s.", h.cron.pace(), counted(h.podsPerRun, "pod"), why)},
		Figures: Figures{KeptPods: h.keptPods()},
	}
	if h.failing {
		answer.Summary = "if its runs fail, " + summary
	}
	if severity == Warning {
		answer.Help = fmt.Sprintf("lower %s, or set a short ttlSecondsAfterFinished in the job template", h.setting)
		answer.Causes = causes
	}
	return answer
}

func (c *cronJob) pace() string {
	if c.mean == c.shortest {
		return "every " + strings.TrimPrefix(FormatDuration(c.mean), "1 ")
	}
	return "every " + FormatDuration(c.mean) + " on average"
}

func (h pile) keptAnswer() Answer {
	pods := min(h.keptPods(), collectedAbove)
	filling := time.Duration(min(ceilDiv(pods, h.podsPerRun), int64(forever/h.cron.mean))) * h.cron.mean
	answer := h.answer(Warning, fmt.Sprintf("%s piles up %s in %s", h.ObjectID, counted(pods, "finished pod"), FormatDuration(filling)))
	if pods < h.keptPods() {
		answer.Details = append(answer.Details, "By default Kubernetes deletes the oldest finished pods above that many in the cluster, but not their Jobs.")
	}
	if h.failing && h.keptPods() < largePilePods {
		answer.Severity = Info
	}
	return answer
}

func overflowAnswer(c ceiling, h pile, piles []pile) Answer {
	after := c.reached(piles, c.room)
	answer := h.answer(Warning, fmt.Sprintf("%s reaches the ceiling of %s after %s", h.ObjectID, c.name, FormatDuration(after)))
	answer.Figures.Seconds = int64(after.Seconds())
	if c.room == 0 {
		answer.Summary = fmt.Sprintf("%s has no room under the ceiling of %s", h.ObjectID, c.name)
	}
	sharing := ""
	if c.total(piles, forever) > c.height(h, forever) {
		sharing = ", which it shares with other CronJobs"
	}
	answer.Details = append(answer.Details, fmt.Sprintf("There is room for %s%s. Finished pods hold no CPU or memory, but count until they are deleted.",
		number(c.room), sharing))
	if h.finished > 0 && c.line == countPods && !h.failing {
		answer.Details = append(answer.Details, fmt.Sprintf("The cluster has %s of it already, which leaves %s.",
			counted(h.finished, "finished pod"), FormatDuration(max(0, after-c.reached([]pile{h}, min(h.finished, c.height(h, forever)))))))
	}
	if c.quotaUsage != nil {
		answer.Figures.Line = c.line
		answer.Causes = append(answer.Causes, c.quotaUsage.field(c.line)...)
	}
	return answer
}

// stuckRuns is how many runs are at work after a day, if none ends before its deadline.
func (c *cronJob) stuckRuns() int64 {
	return ceilDiv(min(cmp.Or(c.deadline(), day), day), c.mean)
}

// overlapAnswer is about runs that hang. Overlap is Kubernetes' default, and most CronJobs that allow
// it are healthy, so it warns only of a flood, of a ceiling that is in reach, or of runs that do overlap.
func overlapAnswer(h pile, ceilings []ceiling) Answer {
	why, within, stuck := "nothing stops a run that hangs", day, h.cron.stuckRuns()*h.parallel
	if deadline := h.cron.deadline(); deadline > 0 {
		why, within = "a run may last "+FormatDuration(deadline), min(deadline, day)
	}
	answer := Answer{
		Topic: TopicPileup, Severity: Info, Object: h.ObjectID,
		Summary: fmt.Sprintf("%s can pile up %s in %s: its runs may overlap, and %s", h.ObjectID, counted(stuck, "unfinished pod"), FormatDuration(within), why),
		Details: []string{fmt.Sprintf("It runs %s, whether or not the last run is Pending or still at work.", h.cron.pace())},
		Help:    "set concurrencyPolicy: Forbid, or a short activeDeadlineSeconds in the job template",
		Causes:  []Field{{h.Object, render.Path{"spec", "concurrencyPolicy"}}, {h.Object, render.Path{"spec", "schedule"}}},
	}
	warn := func(format string, arguments ...any) {
		answer.Severity, answer.Details = Warning, append(answer.Details, fmt.Sprintf(format, arguments...))
	}
	if stuck >= largePilePods {
		answer.Severity = Warning
	}
	if i := slices.IndexFunc(ceilings, func(c ceiling) bool { return c.line == countPods && c.height(h, forever) > 0 && stuck > c.room }); i >= 0 {
		warn("That would pass the ceiling of %s.", ceilings[i].name)
	}
	if unfinished := int64(len(h.running)); unfinished > 2*h.parallel {
		warn("The cluster has %s of it already.", counted(unfinished, "unfinished pod"))
	}
	return answer
}
