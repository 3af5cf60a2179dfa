package capacity

import (
	"math/bits"
	"strings"
	"time"

	"github.com/robfig/cron/v3"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

const (
	day  = 24 * time.Hour
	year = 365 * day
)

// cronJob is a CronJob's spec with its schedule worked out.
type cronJob struct {
	*batchv1.CronJobSpec
	// mean and shortest are the times between runs. Both are zero for a schedule that does not parse or never fires.
	mean, shortest time.Duration
}

func newCronJob(spec *batchv1.CronJobSpec) *cronJob {
	c := &cronJob{CronJobSpec: spec}
	text := spec.Schedule
	if strings.Contains(text, "TZ=") { // the zone changes when it runs, not how often
		_, text, _ = strings.Cut(text, " ")
	}
	if strings.Contains(text, "TZ=") {
		return c
	}
	schedule, _ := cron.ParseStandard(strings.TrimSpace(text))
	switch schedule := schedule.(type) {
	case cron.ConstantDelaySchedule:
		c.mean, c.shortest = schedule.Delay, schedule.Delay
	case *cron.SpecSchedule:
		schedule.Location = time.UTC
		c.mean, c.shortest = gaps(schedule)
	}
	return c
}

// gaps measures a schedule over one fixed year, so that the answer is the same on every day.
func gaps(schedule *cron.SpecSchedule) (mean, shortest time.Duration) {
	start := time.Date(2025, time.January, 1, 0, 0, 0, 0, time.UTC)
	first := schedule.Next(start.Add(-time.Second))
	if first.IsZero() {
		return 0, 0
	}
	days := 0
	for t := first; !t.IsZero() && t.Sub(start) < year; t = schedule.Next(t.Truncate(day).Add(day - time.Second)) {
		days++
	}
	const star = 1 << 63 // the parser's mark for "*"
	perDay := bits.OnesCount64(schedule.Minute&^star) * bits.OnesCount64(schedule.Hour&^star)
	mean = year / time.Duration(max(1, days)*perDay)
	shortest = mean
	for t := first; t.Sub(first) < day; {
		next := schedule.Next(t)
		if next.IsZero() {
			break
		}
		shortest, t = min(shortest, next.Sub(t)), next
	}
	return mean, shortest
}

func (c *cronJob) mayOverlap() bool {
	return c.mean > 0 && (c.ConcurrencyPolicy == "" || c.ConcurrencyPolicy == batchv1.AllowConcurrent)
}

// attempts is how many pods a run that keeps failing leaves behind.
func (c *cronJob) attempts() int64 {
	const defaultBackoffLimit = 6
	job := &c.JobTemplate.Spec
	if job.Template.Spec.RestartPolicy == corev1.RestartPolicyOnFailure {
		return 1
	}
	return 1 + max(0, int64(ptr.Deref(job.BackoffLimit, defaultBackoffLimit)))
}

// deadline is the longest that a run can last, or zero if nothing stops it.
func (c *cronJob) deadline() time.Duration {
	job := &c.JobTemplate.Spec
	seconds := float64(ptr.Deref(job.Template.Spec.ActiveDeadlineSeconds, 0)) * float64(c.attempts())
	if job.ActiveDeadlineSeconds != nil {
		seconds = float64(*job.ActiveDeadlineSeconds)
	}
	return time.Duration(max(0, min(seconds, (100*year).Seconds()))) * time.Second
}

// overlap is how many runs may be at work at once. With no deadline there is no true bound: a run
// is then taken to last into the next one if that starts within the hour.
func (c *cronJob) overlap() int64 {
	switch {
	case !c.mayOverlap():
		return 1
	case c.deadline() > 0:
		return min(ceilDiv(c.deadline(), c.shortest), c.mostRunsIn(c.deadline()))
	case c.shortest < time.Hour:
		return 2
	}
	return 1
}

// mostRunsIn bounds the runs that start within a time, for a schedule whose runs come in bursts.
func (c *cronJob) mostRunsIn(d time.Duration) int64 {
	const week = 7 * day
	return min(unlimited, ceilDiv(time.Duration(ceilDiv(d, week))*week, c.mean)+1)
}

// kept is how many finished runs stay under a history limit and the TTL, and whether the TTL decides that.
func (c *cronJob) kept(historyLimit int32) (runs int64, byTTL bool) {
	runs = max(0, int64(historyLimit))
	if ttl := c.JobTemplate.Spec.TTLSecondsAfterFinished; ttl != nil {
		if within := ceilDiv(time.Duration(max(0, *ttl))*time.Second, c.mean); within < runs {
			return within, true
		}
	}
	return runs, false
}
