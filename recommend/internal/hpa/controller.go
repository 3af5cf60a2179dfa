package hpa

import (
	"math"
	"slices"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
)

// The controller's defaults. Times are in seconds.
const (
	syncPeriod       = 15
	downscaleWindow  = 300
	defaultTolerance = 0.1
)

// controller turns the replica counts that metrics ask for into the count that is set.
type controller struct {
	least, most int
	// hasBehavior selects between the two algorithms that Kubernetes has.
	hasBehavior bool
	up, down    direction
	// changes are the recent scalings, which the rate limits count.
	changes []change
}

type change struct{ time, pods int }

// direction is the rules for scaling up, or down.
type direction struct {
	// sign is 1 for up and -1 for down.
	sign      int
	window    int
	tolerance float64
	selection autoscalingv2.ScalingPolicySelect
	policies  []autoscalingv2.HPAScalingPolicy
	// asked holds the answers of the window that can still be the most cautious one, oldest first.
	asked []change
}

func newController(settings Settings) *controller {
	percent := autoscalingv2.HPAScalingPolicy{Type: autoscalingv2.PercentScalingPolicy, Value: 100, PeriodSeconds: syncPeriod}
	pods := autoscalingv2.HPAScalingPolicy{Type: autoscalingv2.PodsScalingPolicy, Value: 4, PeriodSeconds: syncPeriod}
	c := &controller{
		least: max(settings.Min, 1), most: max(settings.Max, settings.Min, 1), hasBehavior: settings.Behavior != nil,
		up:   direction{sign: 1, tolerance: defaultTolerance, policies: []autoscalingv2.HPAScalingPolicy{percent, pods}},
		down: direction{sign: -1, tolerance: defaultTolerance, window: downscaleWindow, policies: []autoscalingv2.HPAScalingPolicy{percent}},
	}
	if c.hasBehavior {
		c.up.configure(settings.Behavior.ScaleUp)
		c.down.configure(settings.Behavior.ScaleDown)
	}
	return c
}

func (d *direction) configure(rules *autoscalingv2.HPAScalingRules) {
	if rules == nil {
		return
	}
	if rules.StabilizationWindowSeconds != nil {
		d.window = int(*rules.StabilizationWindowSeconds)
	}
	if rules.Tolerance != nil {
		d.tolerance = rules.Tolerance.AsApproximateFloat64()
	}
	if rules.SelectPolicy != nil {
		d.selection = *rules.SelectPolicy
	}
	if len(rules.Policies) > 0 {
		d.policies = rules.Policies
	}
}

// holds reports whether a ratio of usage to target is too near 1 to act on.
func (c *controller) holds(ratio float64) bool {
	return 1-c.down.tolerance <= ratio && ratio <= 1+c.up.tolerance
}

// decide runs the controller's syncs of one step, which ends at now, and returns the new replica count.
func (c *controller) decide(now, step, current, asked int) int {
	wanted := c.down.stabilize(now, asked)
	if c.hasBehavior {
		wanted = min(max(current, c.up.stabilize(now, asked)), wanted)
	}
	wanted = min(max(wanted, c.least), c.most)
	for time := now - step + min(step, syncPeriod); time <= now && current != wanted; time += syncPeriod {
		current = c.limitRate(time, current, wanted)
	}
	return current
}

// stabilize returns the most cautious answer of the window: the lowest going up, the highest going down.
func (d *direction) stabilize(now, pods int) int {
	kept := len(d.asked)
	for kept > 0 && d.sign*d.asked[kept-1].pods >= d.sign*pods {
		kept--
	}
	d.asked = append(d.asked[:kept], change{now, pods})
	if len(d.asked) > 1 && d.asked[0].time <= now-d.window {
		first := slices.IndexFunc(d.asked, func(c change) bool { return c.time > now-d.window || c.time == now })
		d.asked = d.asked[:copy(d.asked, d.asked[first:])]
	}
	return d.asked[0].pods
}

// longestPeriod is the most that the API server accepts as a policy's period.
const longestPeriod = 1800

func (c *controller) limitRate(now, current, wanted int) int {
	if !c.hasBehavior {
		return min(wanted, max(2*current, 4))
	}
	d := &c.up
	if wanted < current {
		d = &c.down
	}
	next := current + d.sign*min(d.sign*(wanted-current), c.allowance(d, now, current))
	if next != current {
		for len(c.changes) > 0 && c.changes[0].time <= now-longestPeriod {
			c.changes = c.changes[1:]
		}
		c.changes = append(c.changes, change{now, next - current})
	}
	return next
}

// allowance is how many pods the policies let it add or remove now.
func (c *controller) allowance(d *direction, now, current int) int {
	if d.selection == autoscalingv2.DisabledPolicySelect {
		return 0
	}
	allowance := 0
	for i, policy := range d.policies {
		start := current
		for j := len(c.changes) - 1; j >= 0 && c.changes[j].time > now-int(policy.PeriodSeconds); j-- {
			start -= c.changes[j].pods
		}
		amount := int(policy.Value)
		if policy.Type == autoscalingv2.PercentScalingPolicy {
			amount = int(math.Ceil(float64(start*amount) / 100))
		}
		left := amount - d.sign*(current-start)
		if i == 0 || (left < allowance) == (d.selection == autoscalingv2.MinChangePolicySelect) {
			allowance = left
		}
	}
	return max(allowance, 0)
}
