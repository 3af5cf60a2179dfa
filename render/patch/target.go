package patch

import (
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/chartfit/chartfit/render"
)

// target is a container or an autoscaler of the release, whether or not anything is wanted of it.
type target struct {
	object *render.Object
	// Either workload and container are set, or autoscaler.
	workload   *render.Workload
	container  *render.Container
	autoscaler *render.Autoscaler

	// isProxy is true for an injected container, whose amounts are annotations of the pod.
	isProxy bool
	// limitsOnly is that of its ContainerWant.
	limitsOnly bool

	now reading
	// want is now with the wanted changes laid over it. It is nil where nothing is known.
	want reading
	// formulas say which key sets each slot.
	formulas map[slot]keyFormula
	// blocked is true if its wanted changes are given up, because a part that it needs has no key.
	blocked bool
	// dependentKey is a key that reaches it only while some other key is set.
	dependentKey *valuesKey
	// refused says why the proof left its change out.
	refused error
	notes   []string
}

type targetID struct {
	object    render.ObjectID
	container string
}

func (t *target) id() targetID {
	if t.container == nil {
		return targetID{object: t.object.ObjectID}
	}
	return targetID{t.object.ObjectID, t.container.Name}
}

func (t *target) String() string {
	switch {
	case t.container == nil:
		return t.object.String()
	case t.container.Role == render.Init:
		return fmt.Sprintf("%s (init container %s)", t.object.ObjectID, t.container.Name)
	}
	return fmt.Sprintf("%s (container %s)", t.object.ObjectID, t.container.Name)
}

// wantedChanges lists the slots that should change.
func (t *target) wantedChanges() []slot {
	return slices.DeleteFunc(t.want.slots(), func(s slot) bool { return t.want.keeps(t.now, s) })
}

// changesWithoutKey lists the wanted changes for which no key is known.
func (t *target) changesWithoutKey() []slot {
	return slices.DeleteFunc(t.wantedChanges(), func(s slot) bool { return t.formulas[s].key != nil })
}

// takesAnyValue is true for a container that takes whatever a shared key gives it, unless its needs are known.
func (t *target) takesAnyValue() bool {
	return t.container != nil && (t.container.Role == render.Init || t.object.IsTest())
}

func (t *target) takesAnyRequest(at slot) bool { return t.limitsOnly && at.group == requests }

// isService is true for a pod's main container that runs for good.
func (t *target) isService() bool {
	if t.container == nil || t.container.Role != render.Regular {
		return false
	}
	return t.workload.Job == nil && t.object.Kind != "Pod" && len(t.object.Hooks) == 0
}

// field is the path of a slot in the object, or of its nearest parent.
func (t *target) field(s slot) render.Path {
	switch {
	case t.isProxy:
		return t.container.ResourcesPath.Child(render.ProxyAnnotation(t.container.Name, s.group+"."+s.name))
	case t.container != nil:
		return t.container.ResourcesPath.Child(s.group, s.name)
	case s == minReplicas:
		return t.autoscaler.MinPath
	case s == maxReplicas:
		return t.autoscaler.MaxPath
	}
	for i, metric := range t.autoscaler.Spec.Metrics {
		if named, _ := utilizationOf(metric); named == s && i < len(t.autoscaler.TargetPaths) && t.autoscaler.TargetPaths[i] != nil {
			return t.autoscaler.TargetPaths[i]
		}
	}
	return render.Path{"spec"}
}

func targetsOf(release *render.Release) []*target {
	var targets []*target
	for _, workload := range release.Workloads {
		for _, container := range workload.Containers {
			now := readResources(workload.Object, container.ResourcesPath)
			targets = append(targets, &target{object: workload.Object, workload: workload, container: container, now: now, formulas: map[slot]keyFormula{}})
		}
		for _, proxy := range workload.Proxies() {
			t := &target{object: workload.Object, workload: workload, container: proxy, isProxy: true, now: reading{}, formulas: map[slot]keyFormula{}}
			for _, at := range sizeSlots {
				if node := t.object.Node(t.field(at)); node != nil {
					t.now[at] = parseAmount(node.Value)
				}
			}
			targets = append(targets, t)
		}
	}
	for _, autoscaler := range release.Autoscalers {
		targets = append(targets, &target{object: autoscaler.Object, autoscaler: autoscaler, now: readAutoscaler(autoscaler), formulas: map[slot]keyFormula{}})
	}
	return targets
}

// assignWants hands each wanted change to its target, and returns those targets in the request's order.
func assignWants(targets []*target, request Request) (asked []*target, err error) {
	byID := queueBy(targets, (*target).id)
	for _, want := range request.Containers {
		t := byID.take(targetID{want.Workload, want.Container})
		if t == nil || t.container == nil {
			return nil, fmt.Errorf("the release has no container %q in %s", want.Container, want.Workload)
		}
		t.wantResources(want.Resources)
		t.limitsOnly = want.LimitsOnly
		asked = append(asked, t)
	}
	for _, want := range request.Autoscalers {
		t := byID.take(targetID{object: want.Autoscaler})
		if t == nil || t.autoscaler == nil {
			return nil, fmt.Errorf("the release has no autoscaler %s", want.Autoscaler)
		}
		if err := t.wantScaling(want); err != nil {
			return nil, err
		}
		asked = append(asked, t)
	}
	return asked, nil
}

func (t *target) wantResources(resources *corev1.ResourceRequirements) {
	if resources == nil {
		return
	}
	t.want = maps.Clone(t.now)
	sides := map[string]corev1.ResourceList{requests: resources.Requests, limits: resources.Limits}
	for _, s := range sizeSlots {
		quantity, ok := sides[s.group][corev1.ResourceName(s.name)]
		if !ok || quantity.IsZero() {
			continue
		}
		if wanted := parseAmount(quantity.String()); !wanted.same(t.now[s]) {
			t.want[s] = wanted
		}
	}
}

func (t *target) wantScaling(want AutoscalerWant) error {
	t.want = maps.Clone(t.now)
	if want.MinReplicas != nil {
		t.want[minReplicas] = count(*want.MinReplicas)
	}
	if want.MaxReplicas != nil {
		t.want[maxReplicas] = count(*want.MaxReplicas)
	}
	metrics := t.autoscaler.Spec.Metrics
	for index, percent := range want.Utilization {
		if index < 0 || index >= len(metrics) || (metrics[index].Resource == nil && metrics[index].ContainerResource == nil) {
			return fmt.Errorf("metric %d of %s is not a resource metric", index, t.object.ObjectID)
		}
		s, _ := utilizationOf(metrics[index])
		t.want[s] = count(percent)
	}
	return nil
}
