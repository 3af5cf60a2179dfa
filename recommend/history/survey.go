package history

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/chartfit/chartfit/render"
)

// survey is every pod of the targets' namespaces over the whole window, so that deleted pods count.
type survey struct {
	// pods had usage. Each has those of its labels that may name a cluster.
	pods map[podKey][]label
	// owners leads from pods, ReplicaSets and Jobs to their controllers; to itself for one that has none.
	owners map[render.ObjectID]render.ObjectID
	// isClusterLabel caches which label names clusterLabel matches.
	isClusterLabel map[string]bool
	// kinds spells the kinds that some stores give in lower case.
	kinds map[string]string
}

func newSurvey() survey {
	s := survey{
		pods: map[podKey][]label{}, owners: map[render.ObjectID]render.ObjectID{}, isClusterLabel: map[string]bool{}, kinds: map[string]string{},
	}
	for _, kind := range []string{"Deployment", "ReplicaSet", "StatefulSet", "DaemonSet", "Job", "CronJob", "Node"} {
		s.addKind(kind)
	}
	return s
}

func (s survey) addKind(kind string) { s.kinds[strings.ToLower(kind)] = kind }

func (r *reader) readPods(ctx context.Context, s span) error {
	query := "last_over_time(" + r.usage.with(r.namespaces).with(containersOnly...).over(memoryMetric, s.seconds()) + ")"
	return r.summary(ctx, r.usage, query, s, func(labels map[string]string, _ float64) {
		key := podOf(labels)
		r.survey.pods[key] = r.survey.addClusterLabels(r.survey.pods[key], labels)
	})
}

// readOwners fetches each link on its own, since a join in PromQL fails on two kube-state-metrics replicas.
func (r *reader) readOwners(ctx context.Context, s span) error {
	for _, link := range []struct{ kind, metric, label string }{
		{"Pod", "kube_pod_owner", "pod"},
		{"ReplicaSet", "kube_replicaset_owner", "replicaset"},
		{"Job", "kube_job_owner", "job_name"},
	} {
		controllers := r.kube.with(r.namespaces, matcher{"owner_is_controller", "!=", "false"})
		query := fmt.Sprintf("max by (namespace,%s,owner_kind,owner_name) (last_over_time(%s))", link.label, controllers.over(link.metric, s.seconds()))
		err := r.summary(ctx, r.kube, query, s, func(labels map[string]string, _ float64) {
			r.survey.addOwner(
				render.ObjectID{Kind: link.kind, Namespace: labels["namespace"], Name: labels[link.label]},
				render.ObjectID{Kind: labels["owner_kind"], Namespace: labels["namespace"], Name: labels["owner_name"]})
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// addOwner keeps the same owner of an object that had several, in whatever order they come.
func (s survey) addOwner(object, owner render.ObjectID) {
	owner.Kind = cmp.Or(s.kinds[owner.Kind], owner.Kind)
	if owner.Kind == "" || owner.Kind == "<none>" || owner.Kind == "Node" {
		owner = object
	}
	if old, found := s.owners[object]; !found || old == object || owner != object && compareIDs(owner, old) < 0 {
		s.owners[object] = owner
	}
}

func compareIDs(a, b render.ObjectID) int {
	return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Kind, b.Kind))
}

// ownerChain is a pod and its known owners, upwards. It is whole if nothing is known to be missing at its top.
func (s survey) ownerChain(key podKey) (ownerChain []render.ObjectID, whole bool) {
	object := render.ObjectID{Kind: "Pod", Namespace: key.namespace, Name: key.name}
	for !slices.Contains(ownerChain, object) {
		ownerChain = append(ownerChain, object)
		owner, found := s.owners[object]
		if !found {
			return ownerChain, object.Kind != "Pod" && object.Kind != "ReplicaSet" && object.Kind != "Job"
		}
		object = owner
	}
	return ownerChain, true
}

// assignPods gives each pod to its target, and makes the selector for those pods.
func (r *reader) assignPods() {
	// A pod may have been killed before its usage was ever scraped.
	keys := slices.Collect(maps.Keys(r.survey.pods))
	for object := range r.survey.owners {
		if object.Kind == "Pod" {
			keys = append(keys, podKey{object.Namespace, object.Name})
		}
	}
	slices.SortFunc(keys, comparePods)

	r.pods = map[podKey]*pod{}
	prefixes := map[string]bool{}
	for _, key := range slices.Compact(keys) {
		ownerChain, whole := r.survey.ownerChain(key)
		if workload := r.workloadOf(ownerChain, whole); workload != nil {
			r.pods[key] = &pod{workload: workload, job: jobOf(ownerChain), replicaSet: replicaSetOf(ownerChain, workload.controller()), replicas: map[string]*replica{}}
			name := workload.controller().Name
			if prefix := name[:min(len(name), shortestCutPrefix)]; strings.HasPrefix(key.name, prefix) {
				prefixes[prefix] = true
			} else {
				prefixes[key.name] = true
			}
		}
	}
	r.podNames = startingWith("pod", slices.Collect(maps.Keys(prefixes)))
}

// workloadOf trusts owners as far as they are known, and names beyond that.
func (r *reader) workloadOf(ownerChain []render.ObjectID, whole bool) *workloadUsage {
	for _, object := range ownerChain {
		if workload := r.byController[object]; workload != nil {
			return workload
		}
	}
	if whole {
		return nil
	}
	top := ownerChain[len(ownerChain)-1]
	var fitting []*workloadUsage
	for _, workload := range r.workloads {
		if controller := workload.controller(); controller.Namespace == top.Namespace && namedAfter(top, controller) {
			fitting = append(fitting, workload)
		}
	}
	if len(fitting) > 1 {
		r.noteAmbiguous(fitting[0].Workload.Workload, fitting[1].Workload.Workload)
	}
	if len(fitting) != 1 {
		return nil
	}
	return fitting[0]
}

func (r *reader) noteAmbiguous(a, b render.ObjectID) {
	note := fmt.Sprintf("Some pods could belong to %s or to %s and were left out. Their names do not tell; kube-state-metrics would.", a, b)
	if !slices.Contains(r.notes, note) {
		r.notes = append(r.notes, note)
	}
}

// replicaSetOf is empty for a pod that has none.
func replicaSetOf(ownerChain []render.ObjectID, controller render.ObjectID) string {
	pod := ownerChain[0]
	switch {
	case len(ownerChain) > 1 && ownerChain[1].Kind == "ReplicaSet":
		return ownerChain[1].Name
	case len(ownerChain) == 1 && replicaSetPrefix.made(pod, controller.Name):
		return strings.TrimSuffix(pod.Name[:len(pod.Name)-randomLength], "-")
	}
	return ""
}

// jobOf names the run that a pod belongs to.
func jobOf(ownerChain []render.ObjectID) string {
	if len(ownerChain) > 1 {
		return ownerChain[1].Name
	}
	if parts := cronJobPod().FindStringSubmatch(ownerChain[0].Name); parts != nil {
		return parts[1] + parts[2]
	}
	return ownerChain[0].Name
}

func (r *reader) readStarts(ctx context.Context, s span) error {
	of := r.containers()
	query := of.by("min", "last_over_time("+of.over("container_start_time_seconds", s.seconds())+")", "namespace", "pod", "container", "id")
	return r.summary(ctx, of, query, s, func(labels map[string]string, start float64) {
		if replica := r.replicaOf(labels); replica != nil && labels["id"] != "" {
			if replica.starts == nil {
				replica.starts = map[string]float64{}
			}
			replica.starts[labels["id"]] = start
		}
	})
}

// longestStartup tells a pod's first readiness from a later one, which resets the same metric.
const longestStartup = 30 * minute

func (r *reader) readStartupDelays(ctx context.Context, s span) error {
	earliest := func(metric string) string {
		return "min by (namespace,pod,uid) (min_over_time(" + r.ofTargets(r.kube).over(metric, s.seconds()) + "))"
	}
	query := earliest("kube_pod_status_ready_time") + " - " + earliest("kube_pod_created")
	isSlow := false
	err := r.summary(ctx, r.kube, query, s, func(labels map[string]string, delay float64) {
		if p := r.pods[podOf(labels)]; p != nil && delay > 0 && delay <= longestStartup {
			p.readyAfter, isSlow = min(cmp.Or(p.readyAfter, delay), delay), isSlow || delay > slowStart
		}
	})
	if err != nil || !isSlow {
		return err
	}
	// Only the time itself tells a slow start from a long wait for a node or an image.
	return r.summary(ctx, r.kube, earliest("kube_pod_status_ready_time"), s, func(labels map[string]string, at float64) {
		if p := r.pods[podOf(labels)]; p != nil && at > 0 {
			p.readyAt = min(cmp.Or(p.readyAt, at), at)
		}
	})
}
