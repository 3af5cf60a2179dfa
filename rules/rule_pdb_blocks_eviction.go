package rules

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/chartfit/chartfit/render"
)

func init() {
	register(Rule{
		ID:       "pdb-blocks-eviction",
		Severity: Warning,
		Summary:  "a PodDisruptionBudget lets no pod be evicted",
		Explanation: "A node that runs one of the pods can never be drained, and cluster upgrades hang. Run one more " +
			"replica, or use `maxUnavailable: 1`.\n\n" +
			"With an autoscaler the rule counts its minimum. Percentages round up: `minAvailable: 80%` of 3 pods is all 3.",
		Bad:   "# values.yaml\nreplicas: 1\nminAvailable: 1",
		Good:  "# values.yaml\nreplicas: 2\nminAvailable: 1",
		check: checkEvictions,
	})
}

func checkEvictions(p *pass) {
	const effect = "a node that runs one of these pods cannot be drained"
	for _, budget := range p.disruptionBudgets() {
		pods, cause, counted := p.fewestPods(budget)
		if !counted || pods == 0 {
			continue
		}
		switch least, most := budget.minAvailable, budget.maxUnavailable; {
		case least == nil && most == nil:
			p.report(p.at(budget.Object, render.Path{"spec"}, "%s sets neither minAvailable nor maxUnavailable, so it allows no eviction", budget.ObjectID).
				help("%s; set maxUnavailable: 1", effect))
		case least == nil:
			if allowed, err := intstr.GetScaledValueFromIntOrPercent(most, pods, true); err == nil && allowed == 0 {
				p.report(p.at(budget.Object, maxUnavailableField, "maxUnavailable %s allows no eviction", most).help("%s; allow at least 1", effect))
			}
		case most == nil:
			if needed, err := intstr.GetScaledValueFromIntOrPercent(least, pods, true); err == nil && needed >= pods {
				p.report(p.at(budget.Object, minAvailableField, "minAvailable %s allows no eviction %s", least, cause.text).related(cause.origin).
					help("%s; run more replicas, or use maxUnavailable: 1", effect))
			}
		}
	}
}

// podCountCause says where a count of pods comes from.
type podCountCause struct {
	text   string
	origin render.Origin
}

// fewestPods counts the pods under a budget when their autoscalers are at their minimum.
func (p *pass) fewestPods(budget disruptionBudget) (pods int, cause podCountCause, counted bool) {
	scaled := false
	for _, workload := range p.selected(budget) {
		if workload.Job != nil || len(workload.Hooks) > 0 {
			continue
		}
		if workload.ReplicasPath == nil || faultHides(workload.Object, workload.ReplicasPath) {
			return 0, cause, false
		}
		count, origin := workload.Replicas, workload.Origin(workload.ReplicasPath)
		if i := slices.IndexFunc(p.Autoscalers, func(scaler *render.Autoscaler) bool { return scaler.Target == workload }); i >= 0 {
			scaler := p.Autoscalers[i]
			count, origin, scaled = scaler.Spec.MinReplicas, scaler.Origin(scaler.MinPath), true
			if count != nil && *count == 0 {
				count = nil // on the way up it has one
			}
		}
		if cause.origin = origin; count == nil {
			pods++
		} else {
			pods += int(*count)
		}
	}
	if cause.text = fmt.Sprintf("with replicas at %d", pods); scaled {
		cause.text = fmt.Sprintf("at the autoscaler's minimum of %d", pods)
	}
	return pods, cause, true
}
