package capacity

import (
	"cmp"
	"fmt"
	"slices"
	"sort"
	"time"

	corev1 "k8s.io/api/core/v1"
)

// ceiling is a limit on objects that finished runs count against.
type ceiling struct {
	// name completes "the ceiling of".
	name string
	// room is what the release's CronJobs may have of it.
	room int64
	// quotaUsage is nil for Options.MaxPods.
	quotaUsage *quotaUsage
	line       corev1.ResourceName
}

func (p *Plan) ceilings() []ceiling {
	var ceilings []ceiling
	rest := p.atRest()
	for _, q := range p.quotas {
		for line, noun := range map[corev1.ResourceName]string{countPods: "pod", countJobs: "Job"} {
			if hard, set := q.hard[line]; set {
				name := fmt.Sprintf("%s (%s of quota %s)", counted(howMany(hard, milliPerUnit), noun), line, q.Name)
				ceilings = append(ceilings, ceiling{name, howMany(q.available(line)-q.total(line, rest), milliPerUnit), q, line})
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
	case c.line == countPods && (c.quotaUsage == nil || c.quotaUsage.perPod[h.index][countPods] > 0):
		return min(runs*h.podsPerRun, collectedAbove+h.parallel)
	case c.line == countJobs && c.quotaUsage.Namespace == h.Namespace:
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

// maxPodsAnswer holds the release itself against the ceiling, before any CronJob's history.
func (p *Plan) maxPodsAnswer(rollout []scenario) []Answer {
	others, most := int64(len(p.cluster.Pods)-len(p.own)), int64(0)
	for _, state := range rollout {
		var pods int64
		for _, at := range state {
			pods += at.running + at.finished
		}
		most = max(most, pods)
	}
	if p.maxPods == 0 || most == 0 || others+most <= p.maxPods {
		return nil
	}
	who := "the release has"
	if p.isSum() {
		who = "the releases have"
	}
	return []Answer{{
		Topic: TopicPileup, Severity: Warning,
		Summary: fmt.Sprintf("during a rollout %s %s, finished ones included, but the ceiling of %s has room for %s",
			who, counted(most, "pod"), counted(p.maxPods, "pod"), number(max(0, p.maxPods-others))),
	}}
}
