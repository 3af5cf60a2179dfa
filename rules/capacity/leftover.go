package capacity

import (
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/chartfit/chartfit/render"
)

// setAsideLeftovers sorts a unit's finished pods. Those that its Jobs account for make way for new
// ones. The others stay whatever is deployed, so they count like another's pods.
func (p *Plan) setAsideLeftovers(u *unit) {
	var leftover []*corev1.Pod
	accounted := u.mostFinishedPods()
	for _, pod := range u.leftover {
		if u.Kind == "Pod" || len(pod.OwnerReferences) > 0 && u.finished < accounted {
			u.finished++
			continue
		}
		leftover = append(leftover, pod)
		delete(p.own, pod)
	}
	u.leftover = leftover
}

// mostFinishedPods is how many the workload's Jobs can hold at once.
func (u *unit) mostFinishedPods() int64 {
	switch {
	case u.cron != nil && u.cron.mean > 0:
		return pileOf(u, false).keptPods() + pileOf(u, true).keptPods() + u.runs*u.completions
	case u.finishes:
		return unlimited
	}
	return 0
}

// leftoverAnswer is about finished pods that the history limits do not explain. Whatever left them
// behind will leave those of the next runs too.
func leftoverAnswer(h pile, ceilings []ceiling) (answer Answer, found bool) {
	leftover := int64(len(h.leftover))
	i := slices.IndexFunc(ceilings, func(c ceiling) bool { return c.line == countPods && c.height(h, forever) > 0 })
	if leftover == 0 || leftover < pilePods && (i < 0 || leftover < ceilings[i].room) {
		return Answer{}, false
	}
	answer = Answer{
		Topic: TopicPileup, Severity: Warning, Object: h.ObjectID,
		Summary: fmt.Sprintf("%s has %s in the cluster that its history limits do not explain", h.ObjectID, counted(leftover+h.finished, "finished pod")),
		Details: []string{whyLeftOver(h)},
		Help: fmt.Sprintf("delete them with `kubectl delete pods -n %s --field-selector status.phase=Succeeded`, which takes the namespace's other "+
			"Completed pods too; a client that deletes Jobs must set propagationPolicy: Background", h.Namespace),
		Figures: Figures{KeptPods: h.keptPods()},
		Causes:  written(Field{h.Object, render.Path{"spec", h.setting}}, Field{h.Object, render.Path{"spec", "schedule"}}),
	}
	if i < 0 {
		return answer, true
	}
	c := ceilings[i]
	room := max(0, c.room-h.finished)
	if leftover+room > collectedAbove {
		answer.Details = append(answer.Details, fmt.Sprintf("By default Kubernetes deletes the oldest finished pods above %s, which is short of the ceiling of %s.",
			number(collectedAbove), c.name))
		return answer, true
	}
	left := time.Duration(min(ceilDiv(room, h.podsPerRun), int64(forever/h.cron.mean))) * h.cron.mean
	answer.Figures.Seconds = int64(left.Seconds())
	if room == 0 {
		answer.Summary += fmt.Sprintf(", and has reached the ceiling of %s", c.name)
	} else {
		answer.Summary += fmt.Sprintf(", and reaches the ceiling of %s in %s", c.name, FormatDuration(left))
		answer.Details = append(answer.Details, fmt.Sprintf("There is room for %s more. It runs %s, and that time holds if the %s of each run stays too.",
			number(room), h.cron.pace(), counted(h.podsPerRun, "pod")))
	}
	if c.quotaUsage != nil {
		answer.Figures.Line = c.line
	}
	return answer, true
}

func whyLeftOver(h pile) string {
	orphans := int64(0)
	for _, pod := range h.leftover {
		if len(pod.OwnerReferences) == 0 {
			orphans++
		}
	}
	if orphans > 0 {
		return fmt.Sprintf("It keeps %s of runs that succeed, but %s outlived their Jobs and have no owner, so no history limit or TTL will delete them.",
			counted(h.keptPods(), "pod"), number(orphans))
	}
	return fmt.Sprintf("It keeps %s of runs that succeed. Either the CronJob in the cluster has higher limits than the chart, or these pods outlived their Jobs.",
		counted(h.keptPods(), "pod"))
}

// finishedPodNotes say what the finished pods in the cluster files take of each quota, which is less than people expect.
func (p *Plan) finishedPodNotes() []string {
	finished := p.cluster.finishedPods()
	var notes []string
	for _, q := range p.quotas {
		notes = append(notes, finishedPodNote(&q.ResourceQuota, finished[q.Namespace])...)
	}
	return notes
}

// finishedPods counts them by namespace.
func (c *Cluster) finishedPods() map[string]int64 {
	counts := map[string]int64{}
	for i := range c.Pods {
		if isFinished(&c.Pods[i]) {
			counts[c.Pods[i].Namespace]++
		}
	}
	return counts
}

func finishedPodNote(quota *corev1.ResourceQuota, finished int64) []string {
	if finished == 0 || !slices.ContainsFunc(vectorOf(quota.Spec.Hard).names(), isPodLine) {
		return nil
	}
	note := fmt.Sprintf("Namespace %s has %s. Finished pods use none of the CPU or memory of quota %s", quota.Namespace, counted(finished, "finished pod"), quota.Name)
	if has(quota.Spec.Hard, countPods) {
		note += ", but count in count/pods"
	}
	return []string{note + "."}
}
