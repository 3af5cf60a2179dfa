package recommend

import (
	"fmt"
	"sort"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/chartfit/chartfit/recommend/internal/size"
	"github.com/chartfit/chartfit/recommend/internal/stats"
)

// scalingBound is a bound on an autoscaler's setting, and the phrase that says why. The zero value is none.
type scalingBound struct {
	value  int32
	reason string
}

// bounded is some settings within the policy's and the nodes' bounds.
func (s *scaler) bounded(scaling Scaling) Scaling {
	if scaling.MinReplicas < s.policyMin.value {
		scaling.MinReplicas, scaling.MaxReplicas = s.policyMin.value, max(scaling.MaxReplicas, s.policyMin.value)
	}
	if s.highestTarget.value > 0 {
		scaling.CPUUtilization = min(scaling.CPUUtilization, s.highestTarget.value)
	}
	return scaling
}

func (s *scaler) boundByPolicy() {
	override := s.main.override
	if override.Keep {
		return
	}
	s.highestTarget = scalingBound{override.MaxTarget, "the highest that the policy allows"}
	if !scalesToZero(s.Autoscaler) {
		s.policyMin = scalingBound{override.MinReplicas, "the least that the policy allows"}
	}
}

// guaranteedTarget leaves room for the bursts within a minute, which the replay cannot see.
const guaranteedTarget = 70

// boundByCPULimit bounds the target of a Guaranteed pod. Any other can borrow CPU beyond its request; this one is throttled.
func (s *scaler) boundByCPULimit() {
	if most := max(guaranteedTarget, s.advice.CPUUtilization); s.main.input.Guaranteed && (s.highestTarget.value == 0 || most < s.highestTarget.value) {
		s.highestTarget = scalingBound{most, "the highest for a Guaranteed pod, which is throttled at its request"}
	}
}

// Nodes that would need a lower target than this are full of others' pods, which this request cannot put right.
const lowestForNodes = 20

// boundByNodes takes the request and the target that capacity advises for busy nodes as bounds.
func (a *adviser) boundByNodes(s *scaler) {
	if a.facts.Cluster == nil || len(a.facts.Cluster.NodeUsage) == 0 {
		return
	}
	room, binds := a.plan(a.release).NodeRoom(s.workload.Workload)
	if !binds {
		return
	}
	now, _ := s.sum(s.pod, true, corev1.ResourceCPU, currentRequests)
	if room.Utilization < lowestForNodes && room.CPURequest > now {
		s.notes = append(s.notes, fmt.Sprintf("Its nodes are busy, so its CPU request is not lowered and its target not raised. "+
			"It would take a request of %s to have a node added in time: see `chartfit capacity`.", size.CPU.Text(room.CPURequest)))
		room.CPURequest, room.Utilization = now, s.advice.CPUUtilization
	}
	s.leastCores = room.CPURequest
	if s.highestTarget.value == 0 || room.Utilization < s.highestTarget.value {
		s.highestTarget = scalingBound{room.Utilization, "the highest at which a node is added before its busy nodes saturate"}
	}
}

// availableMin is the lowest minimum that keeps the workload available.
func (a *adviser) availableMin(s *scaler) int {
	current := int(s.advice.MinReplicas)
	if s.workload.Kind == "StatefulSet" {
		return max(current, 1) // its members may form a quorum
	}
	least := 1
	if current > 1 || stats.Sorted(s.replicas).Quantile(0.05) > 1.5 {
		least = 2
	}
	// At a disruption budget's minimum, no node can be drained.
	for _, object := range a.release.Objects {
		budget, ok := object.Typed.(*policyv1.PodDisruptionBudget)
		if !ok || budget.Spec.MinAvailable == nil || object.Namespace != s.workload.Namespace {
			continue
		}
		if selector, err := metav1.LabelSelectorAsSelector(budget.Spec.Selector); err == nil && selector.Matches(labels.Set(s.workload.Pod.Labels)) {
			least = max(least, leastToDrain(budget.Spec.MinAvailable, current))
		}
	}
	return least
}

// leastToDrain is the fewest replicas, up to most, of which a budget lets one be evicted.
func leastToDrain(minAvailable *intstr.IntOrString, most int) int {
	return sort.Search(most, func(replicas int) bool {
		needed, err := intstr.GetScaledValueFromIntOrPercent(minAvailable, replicas, true)
		return err != nil || needed < replicas
	})
}
