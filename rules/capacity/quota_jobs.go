package capacity

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// blockedJobs finds the Jobs and hooks that can never finish beside the release at rest.
func (p *Plan) blockedJobs(q *quotaUsage) []Answer {
	var answers []Answer
	for _, u := range p.units {
		if u.parallel == 0 || u.Namespace != q.Namespace || !q.applies(u) {
			continue
		}
		at, without := p.beside(u, u.oneRun(1)), p.beside(u, load{})
		i := slices.IndexFunc(q.lines, func(line corev1.ResourceName) bool { return q.exceeded(line, at) })
		if i < 0 {
			continue
		}
		line := q.lines[i]
		each, beside := q.perPod[u.index][line], q.total(line, without)
		answer := Answer{
			Topic: TopicQuota, Severity: Error, Object: u.ObjectID,
			Summary: fmt.Sprintf("%s cannot start: it needs %s of %s, but %s", u.ObjectID, show(line, q.total(line, at)-beside), line, q.allows(line)),
			Help:    "ask for less, or raise the quota",
			Figures: Figures{Line: line},
			Causes:  []Field{u.lineField(q, line)},
		}
		if !q.exceeded(line, p.beside(u, load{running: 1, owners: 1})) {
			answer.Summary = fmt.Sprintf("%s cannot finish: its %s count in %s even when they are done, but %s",
				u.ObjectID, counted(u.completions, "pod"), line, q.allows(line))
			answer.Details = []string{fmt.Sprintf("It stops after %s.", counted(howMany(q.available(line)-beside, each), "pod"))}
			answer.Help = "split the work into smaller Jobs, or raise the quota; a `pods` line does not count finished pods"
			answer.Causes = written(Field{u.Object, u.JobPath.Child("completions")}, u.restField())
		}
		if taken := q.parts(line, without); len(taken) > 1 || len(taken) == 1 && taken[u.member] == 0 {
			answer.Summary += fmt.Sprintf(", and the other workloads take %s", show(line, beside))
			answer.Details = append(answer.Details, taken.sentence(string(line), line))
		} else if beside > 0 {
			answer.Summary += fmt.Sprintf(", and the rest of the release takes %s", show(line, beside))
		}
		answer.Causes = append(answer.Causes, q.field(line)...)
		answer.Details = append(answer.Details, p.assumptions(q, line, u)...)
		answers = append(answers, answer)
	}
	return answers
}

// jobAnswer says how many pods of a Job run at once, which line binds, and what finished pods count for.
func jobAnswer(u *unit, rooms []room) Answer {
	tightest := rooms[0]
	each := tightest.perPod[u.index][tightest.line]
	var lines []string
	for _, r := range rooms {
		lines = append(lines, fmt.Sprintf("%s by %s", number(r.pods), r.line))
	}
	answer := Answer{
		Topic: TopicQuota, Severity: Info, Object: u.ObjectID,
		Summary: fmt.Sprintf("%s runs all its %s at once: %s of quota %s has room for %s",
			u.ObjectID, counted(u.parallel, "pod"), tightest.line, tightest.Name, number(tightest.pods)),
		Figures: Figures{Fit: &tightest.pods, Line: tightest.line},
	}
	if len(lines) > 1 {
		answer.Details = []string{fmt.Sprintf("Pods that fit: %s.", listed(lines))}
	}
	finished := "Finished pods do not count for CPU or memory"
	if tightest.pods < u.parallel {
		answer.Severity = Warning
		answer.Summary = fmt.Sprintf("%s runs only %s of its %s at once: each takes %s of %s, and %s", u.ObjectID,
			number(tightest.pods), counted(u.parallel, "pod"), show(tightest.line, each), tightest.line, tightest.allows(tightest.line))
		answer.Help = fmt.Sprintf("set parallelism to %d, or raise the quota", tightest.pods)
		if block, _ := splitLine(tightest.line); block != "" {
			answer.Help = fmt.Sprintf("set parallelism to %d, %s, or raise the quota", tightest.pods, lessOf(tightest.line))
		}
		answer.Causes = append(written(u.restField(), u.lineField(tightest.quotaUsage, tightest.line)), tightest.field(tightest.line)...)
		finished += fmt.Sprintf(", so the others start as these finish, in %s", counted(ceilDiv(u.completions, max(1, tightest.pods)), "wave"))
	}
	if slices.ContainsFunc(rooms, func(r room) bool { return r.line == countPods }) {
		finished += ". They do count in count/pods until the Job is deleted"
	}
	answer.Details = append(answer.Details, finished+".")
	return answer
}
