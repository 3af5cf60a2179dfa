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

	now reading
	// want is now with the wishes laid over it. It is nil where nothing is known.
	want reading
	// routes say which key sets each slot.
	routes map[slot]route
	// blocked is true if its wishes are given up, because a part that it needs has no key.
	blocked bool
	// dead is a key that reaches it only while some other key is set.
	dead *knob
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

// wishes lists the slots that should change.
func (t *target) wishes() []slot {
	return slices.DeleteFunc(t.want.slots(), func(s slot) bool { return t.want.keeps(t.now, s) })
}

// unrouted lists the wishes for which no key is known.
func (t *target) unrouted() []slot {
	return slices.DeleteFunc(t.wishes(), func(s slot) bool { return t.routes[s].knob != nil })
}

// yields is true for a container that takes whatever a shared key gives it, unless its needs are known.
func (t *target) yields() bool {
	return t.container != nil && (t.container.Role == render.Init || t.object.IsTest())
}

// finishes is true for a container that runs to completion.
func (t *target) finishes() bool {
	return t.yields() || (t.workload != nil && (t.workload.Job != nil || len(t.object.Hooks) > 0))
}

// field is the path of a slot in the object, or of its nearest parent.
func (t *target) field(s slot) render.Path {
	switch {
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

func newTargets(release *render.Release, request Request) ([]*target, error) {
	var targets []*target
	for _, workload := range release.Workloads {
		for _, container := range workload.Containers {
			now := readResources(workload.Object, container.ResourcesPath)
			targets = append(targets, &target{object: workload.Object, workload: workload, container: container, now: now})
		}
	}
	for _, autoscaler := range release.Autoscalers {
		targets = append(targets, &target{object: autoscaler.Object, autoscaler: autoscaler, now: readAutoscaler(autoscaler)})
	}
	for _, t := range targets {
		t.routes = map[slot]route{}
	}
	byID := indexTargets(targets)
	for _, want := range request.Containers {
		t := byID[targetID{want.Workload, want.Container}]
		if t == nil || t.container == nil {
			return nil, fmt.Errorf("the release has no container %q in %s", want.Container, want.Workload)
		}
		t.wantResources(want.Resources)
	}
	for _, want := range request.Autoscalers {
		t := byID[targetID{object: want.Autoscaler}]
		if t == nil || t.autoscaler == nil {
			return nil, fmt.Errorf("the release has no autoscaler %s", want.Autoscaler)
		}
		if err := t.wantScaling(want); err != nil {
			return nil, err
		}
	}
	return targets, nil
}

func indexTargets(targets []*target) map[targetID]*target {
	byID := make(map[targetID]*target, len(targets))
	for _, t := range slices.Backward(targets) {
		byID[t.id()] = t
	}
	return byID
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

// view reads every target in another render. One that is gone has no entry.
func (s *search) view(other *render.Release) map[*target]reading {
	type holder struct {
		object    *render.Object
		container string
	}
	readings := map[holder]reading{}
	for _, workload := range other.Workloads {
		for _, container := range workload.Containers {
			readings[holder{workload.Object, container.Name}] = readResources(workload.Object, container.ResourcesPath)
		}
	}
	for _, autoscaler := range other.Autoscalers {
		readings[holder{object: autoscaler.Object}] = readAutoscaler(autoscaler)
	}
	twins := pairObjects(s.release, other)
	view := make(map[*target]reading, len(s.targets))
	for _, t := range s.targets {
		if found, ok := readings[holder{twins[t.object], t.id().container}]; ok {
			view[t] = found
		}
	}
	return view
}

// pairObjects finds each object of before in after: by name, or else by template, since a Job's name
// may hold a hash of the values.
func pairObjects(before, after *render.Release) map[*render.Object]*render.Object {
	twins := make(map[*render.Object]*render.Object, len(before.Objects))
	taken := map[*render.Object]bool{}
	for _, identity := range []func(*render.Object) render.ObjectID{
		func(o *render.Object) render.ObjectID { return o.ObjectID },
		func(o *render.Object) render.ObjectID { return render.ObjectID{Kind: o.Kind, Name: o.Template} },
	} {
		free := map[render.ObjectID][]*render.Object{}
		for _, object := range after.Objects {
			if !taken[object] {
				free[identity(object)] = append(free[identity(object)], object)
			}
		}
		for _, object := range before.Objects {
			if id := identity(object); twins[object] == nil && len(free[id]) > 0 {
				twins[object], free[id] = free[id][0], free[id][1:]
				taken[twins[object]] = true
			}
		}
	}
	return twins
}
