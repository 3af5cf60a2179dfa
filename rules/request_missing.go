package rules

import (
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/chartfit/chartfit/rules/internal/resourcename"
)

func init() {
	register(Rule{
		ID:       "request-missing",
		Severity: Warning,
		Summary:  "a container has no CPU or memory request",
		Explanation: "The scheduler places pods by their requests. Without them it packs the pod onto a busy node, where " +
			"it gets the least CPU and is the first to be evicted. `chartfit recommend` finds the amounts from history.\n\n" +
			"A limit, a LimitRange default or pod-level `resources` can stand in for the request. It is a note for an " +
			"init container that runs to completion.",
		Bad:   "resources: {}",
		Good:  "resources:\n  requests:\n    cpu: 100m\n    memory: 256Mi",
		check: checkRequestsSet,
	})
	register(Rule{
		ID:       "memory-limit-missing",
		Severity: Warning,
		Summary:  "a container has no memory limit",
		Explanation: "A leak in such a container takes memory from every pod on its node, until the kubelet evicts some or " +
			"the kernel kills one. With a limit, only the leaking container restarts.\n\n" +
			"It is a note for an init container that runs to completion. A CPU limit only throttles, so one is demanded " +
			"only under the setting `requireCPULimit`.",
		Bad:   "resources:\n  requests:\n    cpu: 100m\n    memory: 256Mi",
		Good:  "resources:\n  requests:\n    cpu: 100m\n    memory: 256Mi\n  limits:\n    memory: 256Mi",
		check: checkLimitsSet,
	})
}

func checkRequestsSet(p *pass) {
	p.checkAmountsSet(requestSide, cpuAndMemory,
		"without a request the pod can land on a node that has no room for it; `chartfit recommend` sizes one from history")
}

func checkLimitsSet(p *pass) {
	if p.Settings.RequireCPULimit {
		p.checkAmountsSet(limitSide, cpuAndMemory, "the settings demand both a CPU and a memory limit")
		return
	}
	p.checkAmountsSet(limitSide, []corev1.ResourceName{corev1.ResourceMemory},
		"without a limit a leak here can take down the node's other pods; set one above the peak use")
}

func (p *pass) checkAmountsSet(side side, names []corev1.ResourceName, advice string) {
	for _, view := range p.admittedPods() {
		if view.IsTest() {
			continue
		}
		for _, block := range view.containers {
			var missing []corev1.ResourceName
			for _, name := range names {
				if view.lacks(block, side, name) && !block.overwritten(side) && !block.isInverted(name) {
					missing = append(missing, name)
				}
			}
			if len(missing) == 0 {
				continue
			}
			finding := p.at(view.Object, block.field(side, missing[0]), "container %s has no %s %s",
				block.container.Name, spokenAny(missing), side.noun()).help("%s", advice)
			if block.has(side, missing[0]) {
				finding.Message += " (it is set to 0, which means none)"
			}
			if view.level == nil && view.Pod.Spec.Resources != nil {
				finding = finding.help("pod-level resources count only from Kubernetes 1.34, and this is checked for %s; set them on the container", p.KubeVersion)
			}
			if block.runsToCompletion() {
				finding = finding.as(Note)
			}
			p.report(finding)
		}
	}
}

// spokenAny joins resources with "or".
func spokenAny(names []corev1.ResourceName) string {
	words := make([]string, len(names))
	for i, name := range names {
		words[i] = resourcename.Spoken(name)
	}
	return strings.Join(words, " or ")
}
