package capacity

import (
	"cmp"
	"fmt"
	"slices"
	"sort"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/chartfit/chartfit/render"
)

// With no ceiling to go by, a pile is this many pods, left by this many runs or more.
const (
	pilePods = 50
	pileRuns = 10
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

// ceiling is a limit on objects that finished runs count against.
type ceiling struct {
	// name completes "the ceiling of".
	name string
	// room is what the release's CronJobs may have of it.
	room int64
	// ledger is nil for Options.MaxPods.
	ledger *ledger
	line   corev1.ResourceName
}

func (p *Plan) ceilings() []ceiling {
	var ceilings []ceiling
	rest := p.atRest()
	for _, l := range p.ledgers {
		for line, noun := range map[corev1.ResourceName]string{countPods: "pod", countJobs: "Job"} {
			if hard, set := l.hard[line]; set {
				name := fmt.Sprintf("%s (%s of quota %s)", counted(howMany(hard, one), noun), line, l.Name)
				ceilings = append(ceilings, ceiling{name, howMany(l.available(line)-l.total(line, rest), one), l, line})
			}
		}
	}
	if p.maxPods > 0 {
		room := p.maxPods - int64(len(p.cluster.Pods)-len(p.own))
		for _, at := range rest {
			room -= at.running
		}
		ceilings = append(ceilings, ceiling{name: counted(p.maxPods, "pod"), room: max(0, room), line: countPods})
	}
	slices.SortFunc(ceilings, func(a, b ceiling) int { return cmp.Or(cmp.Compare(a.room, b.room), cmp.Compare(a.name, b.name)) })
	return ceilings
}

// height is what a pile holds of the ceiling after some time, with the run that is at work.
func (c ceiling) height(h pile, after time.Duration) int64 {
	runs := min(int64(after/h.cron.mean), h.keptRuns+1)
	switch {
	case c.line == countPods && (c.ledger == nil || c.ledger.perPod[h.index][countPods] > 0):
		return min(runs*h.podsPerRun, unlimited)
	case c.line == countJobs && c.ledger.Namespace == h.Namespace:
		return runs
	}
	return 0
}

func (c ceiling) total(piles []pile, after time.Duration) (total int64) {
	for _, h := range piles {
		total += c.height(h, after)
	}
	return total
}

const forever = 100 * year

// reached is when the piles together hold that much.
func (c ceiling) reached(piles []pile, amount int64) time.Duration {
	return time.Minute * time.Duration(sort.Search(int(forever/time.Minute), func(minutes int) bool {
		return c.total(piles, time.Duration(minutes)*time.Minute) >= amount
	}))
}

// PileupAnswers say whether the pods of CronJobs pile up, and when they reach a ceiling. A CronJob gets one answer at most.
func (p *Plan) PileupAnswers() []Answer {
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
			largest := slices.MaxFunc(piles, func(a, b pile) int { return cmp.Compare(c.height(a, forever), c.height(b, forever)) })
			// A quota that cannot hold even one run is not a matter of piling up.
			if oneRun := c.height(largest, largest.cron.mean); c.total(piles, forever) > c.room && (c.ledger == nil || oneRun <= c.room) {
				overflows[largest.unit] = overflowAnswer(c, largest, piles)
			}
		}
	}
	var answers []Answer
	for i, h := range succeeding {
		answer, overflowing := overflows[h.unit]
		under := slices.IndexFunc(ceilings, func(c ceiling) bool { return c.height(h, forever) > 0 && c.total(succeeding, forever) <= c.room })
		switch {
		case overflowing:
		case h.isLarge():
			answer = h.keptAnswer()
		case failing[i].isLarge():
			answer = failing[i].keptAnswer()
		case h.overlapsFreely():
			answer = overlapAnswer(h.unit)
		case under >= 0:
			answer = h.answer(Info, fmt.Sprintf("%s never reaches the ceiling of %s: it keeps %s",
				h.ObjectID, ceilings[under].name, counted(h.keptRuns*h.podsPerRun, "finished pod")))
		default:
			continue
		}
		if under >= 0 && !overflowing && answer.Severity == Warning && h.isLarge() {
			answer.Details = append(answer.Details, fmt.Sprintf("That stays under the ceiling of %s.", ceilings[under].name))
		}
		answers = append(answers, answer)
	}
	return answers
}

func (h pile) isLarge() bool { return h.keptRuns >= pileRuns && h.keptRuns*h.podsPerRun >= pilePods }

func (h pile) answer(severity Severity, summary string) Answer {
	limit, ttl := Field{h.Object, render.Path{"spec", h.setting}}, Field{h.Object, h.JobPath.Child("ttlSecondsAfterFinished")}
	why := fmt.Sprintf("%s keeps %s, and there is no TTL", h.setting, counted(int64(h.limit), "run"))
	causes := written(limit, Field{h.Object, h.JobPath.Child("completions")}, Field{h.Object, render.Path{"spec", "schedule"}})
	if seconds := h.Job.TTLSecondsAfterFinished; seconds != nil {
		lifetime := span(time.Duration(*seconds) * time.Second)
		why = fmt.Sprintf("%s keeps %s, fewer than the TTL of %s would", h.setting, counted(int64(h.limit), "run"), lifetime)
		if h.byTTL {
			why = fmt.Sprintf("The TTL of %s keeps %s, fewer than %s would", lifetime, counted(h.keptRuns, "run"), h.setting)
		}
		causes = append(causes, ttl)
	}
	answer := Answer{
		Topic: TopicPileup, Severity: severity, Object: h.ObjectID, Summary: summary,
		Details: []string{fmt.Sprintf("It runs %s and leaves %s each time. %s.", h.cron.pace(), counted(h.podsPerRun, "pod"), why)},
		Figures: Figures{KeptPods: h.keptRuns * h.podsPerRun},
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
		return "every " + strings.TrimPrefix(span(c.mean), "1 ")
	}
	return "every " + span(c.mean) + " on average"
}

func (h pile) keptAnswer() Answer {
	filling := time.Duration(min(h.keptRuns, int64(forever/h.cron.mean))) * h.cron.mean
	return h.answer(Warning, fmt.Sprintf("%s piles up %s in %s", h.ObjectID, counted(h.keptRuns*h.podsPerRun, "finished pod"), span(filling)))
}

func overflowAnswer(c ceiling, h pile, piles []pile) Answer {
	after := c.reached(piles, c.room)
	answer := h.answer(Warning, fmt.Sprintf("%s reaches the ceiling of %s after %s", h.ObjectID, c.name, span(after)))
	answer.Figures.Seconds = int64(after.Seconds())
	if c.room == 0 {
		answer.Summary = fmt.Sprintf("%s has no room under the ceiling of %s", h.ObjectID, c.name)
	}
	sharing := ""
	if c.total(piles, forever) > c.height(h, forever) {
		sharing = ", which it shares with the release's other CronJobs"
	}
	answer.Details = append(answer.Details, fmt.Sprintf("There is room for %s%s. Finished pods hold no CPU or memory, but count until they are deleted.",
		number(c.room), sharing))
	if h.finished > 0 && c.line == countPods && !h.failing {
		answer.Details = append(answer.Details, fmt.Sprintf("The cluster has %s of it already, which leaves %s.",
			counted(h.finished, "finished pod"), span(max(0, after-c.reached([]pile{h}, min(h.finished, c.height(h, forever)))))))
	}
	if c.ledger != nil {
		answer.Figures.Line = c.line
		answer.Causes = append(answer.Causes, c.ledger.field(c.line)...)
	}
	return answer
}

// stuckRuns is how many runs are at work after a day, if none ends before its deadline.
func (c *cronJob) stuckRuns() int64 {
	return ceilDiv(min(cmp.Or(c.deadline(), day), day), c.mean)
}

func (h pile) overlapsFreely() bool { return h.cron.mayOverlap() && h.cron.stuckRuns() >= pilePods }

func overlapAnswer(u *unit) Answer {
	why, within := "nothing stops a run that hangs", day
	if deadline := u.cron.deadline(); deadline > 0 {
		why, within = "a run may last "+span(deadline), min(deadline, day)
	}
	return Answer{
		Topic: TopicPileup, Severity: Warning, Object: u.ObjectID,
		Summary: fmt.Sprintf("%s can pile up %s in %s: its runs may overlap, and %s",
			u.ObjectID, counted(u.cron.stuckRuns()*u.parallel, "unfinished pod"), span(within), why),
		Details: []string{fmt.Sprintf("It runs %s, whether or not the last run is Pending or still at work.", u.cron.pace())},
		Help:    "set concurrencyPolicy: Forbid, or a short activeDeadlineSeconds in the job template",
		Causes:  []Field{{u.Object, render.Path{"spec", "concurrencyPolicy"}}, {u.Object, render.Path{"spec", "schedule"}}},
	}
}
