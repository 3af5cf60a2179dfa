package job

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/rules"
)

// Running is a workload as the cluster has it.
type Running struct {
	render.ObjectID
	Replicas  *int32
	Resources map[string]corev1.ResourceRequirements
}

func resourcesOf(workload *render.Workload) map[string]corev1.ResourceRequirements {
	byName := map[string]corev1.ResourceRequirements{}
	for _, container := range workload.Containers {
		byName[container.Name] = container.Resources
	}
	return byName
}

const driftRule = "release-drift"

// withDrift puts what the cluster shows of drift in place of what the history suggests.
func (s Subject) withDrift(release *render.Release, verdicts []rules.Verdict) []rules.Verdict {
	if s.Running == nil {
		return verdicts
	}
	verdicts = slices.DeleteFunc(verdicts, func(v rules.Verdict) bool { return v.Rule == driftRule })
	for _, workload := range release.Workloads {
		at := slices.IndexFunc(s.Running, func(r Running) bool { return r.ObjectID == workload.ObjectID })
		if at < 0 {
			continue
		}
		drift, runs := resourceDrift(workload, s.Running[at].Resources, false), s.Running[at].Replicas
		isScaled := workload.Controller != workload.ObjectID || slices.ContainsFunc(release.Autoscalers, func(a *render.Autoscaler) bool { return a.Target == workload })
		if workload.Replicas != nil && runs != nil && *runs != *workload.Replicas && !isScaled {
			drift = append(drift, rules.Verdict{Field: workload.ReplicasPath, Message: fmt.Sprintf("the release renders %d replicas, and the cluster has %d", *workload.Replicas, *runs)})
		}
		for _, verdict := range drift {
			verdict.Rule, verdict.Severity, verdict.Object = driftRule, rules.Warning, workload.ObjectID
			verdict.Help = "if the cluster was changed by hand, the next sync undoes that, so commit it; if this change is not deployed yet, there is nothing to do"
			verdicts = append(verdicts, verdict)
		}
	}
	return verdicts
}

// resourceDrift compares a workload's requests and limits with those of another version of it. Unless exact is set, an
// amount that only the other has does not count, since the API server fills some in.
func resourceDrift(workload *render.Workload, other map[string]corev1.ResourceRequirements, exact bool) (drift []rules.Verdict) {
	for _, container := range workload.Containers {
		has, found := other[container.Name]
		var differences []string
		var field render.Path
		for group, lists := range [][2]corev1.ResourceList{{container.Resources.Requests, has.Requests}, {container.Resources.Limits, has.Limits}} {
			noun := []string{"request", "limit"}[group]
			for _, name := range slices.Sorted(maps.Keys(lists[0])) {
				written, running := lists[0][name], "none"
				if amount, isSet := lists[1][name]; isSet && amount.Equal(written) {
					continue
				} else if isSet {
					running = amount.String()
				}
				if differences = append(differences, fmt.Sprintf("%s %s %s, not %s", name, noun, running, &written)); field == nil {
					field = container.ResourcesPath.Child(noun+"s", string(name))
				}
			}
			if exact && len(lists[1]) > len(lists[0]) {
				differences = append(differences, "more "+noun+"s")
			}
		}
		if (found || exact) && len(differences) > 0 {
			drift = append(drift, rules.Verdict{Container: container.Name, Field: field, Message: "the cluster has " + strings.Join(differences, "; ")})
		}
	}
	return drift
}
