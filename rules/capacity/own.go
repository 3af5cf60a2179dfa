package capacity

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/render/lazy"
)

func isFinished(pod *corev1.Pod) bool {
	return pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
}

// findOwnPods finds the pods that the release already has in the cluster.
func (p *Plan) findOwnPods() {
	p.own = map[*corev1.Pod]*unit{}
	controllers, namespaces := map[render.ObjectID]*unit{}, map[string]bool{}
	for _, u := range p.units {
		controllers[u.Controller], namespaces[u.Namespace] = u, true
		for shard := range u.shards() - 1 {
			id := u.Controller
			id.Name += fmt.Sprintf("-shard-%d", shard+1)
			controllers[id] = u
		}
	}
	for i := range p.cluster.Pods {
		pod := &p.cluster.Pods[i]
		if !namespaces[pod.Namespace] {
			continue
		}
		u := p.ownerOf(pod, controllers)
		if u == nil {
			continue
		}
		p.own[pod] = u
		if isFinished(pod) {
			u.leftover = append(u.leftover, pod)
		} else {
			u.running = append(u.running, pod)
		}
	}
}

func (p *Plan) ownerOf(pod *corev1.Pod, controllers map[render.ObjectID]*unit) *unit {
	for _, id := range possibleControllers(pod) {
		if u := controllers[id]; u != nil {
			return u
		}
	}
	if len(pod.OwnerReferences) > 0 {
		return nil
	}
	// A pod with no owner is adopted by the controller whose labels it has.
	for _, u := range p.units {
		if u.Kind != "Pod" && u.Namespace == pod.Namespace && len(u.Pod.Labels) > 0 &&
			labels.SelectorFromSet(u.Pod.Labels).Matches(labels.Set(pod.Labels)) {
			return u
		}
	}
	return nil
}

// possibleControllers names what may control a pod, the likeliest first. A ReplicaSet or a Job is
// named after the Deployment or CronJob that made it, with one more word: a hash, or the time.
func possibleControllers(pod *corev1.Pod) []render.ObjectID {
	id := func(kind, name string) render.ObjectID {
		return render.ObjectID{Kind: kind, Namespace: pod.Namespace, Name: name}
	}
	var ids []render.ObjectID
	owners := pod.OwnerReferences
	if job := formerJob(pod); job != "" {
		owners = []metav1.OwnerReference{{Kind: "Job", Name: job}}
	}
	for _, owner := range owners {
		if owner.Kind == "Node" { // a static pod, whose name ends in its node's
			ids = append(ids, id("Pod", strings.TrimSuffix(pod.Name, "-"+owner.Name)))
			continue
		}
		if cut := strings.LastIndexByte(owner.Name, '-'); cut > 0 {
			stem, suffix := owner.Name[:cut], owner.Name[cut+1:]
			switch {
			case owner.Kind == "ReplicaSet":
				ids = append(ids, id("Deployment", stem), id("Rollout", stem))
			case owner.Kind == "Job" && strings.Trim(suffix, "0123456789") == "":
				ids = append(ids, id("CronJob", stem))
			}
		}
		ids = append(ids, id(owner.Kind, owner.Name))
	}
	return append(ids, id("Pod", pod.Name))
}

// cronJobPodName is a CronJob's name, the minute of the run, and five random letters.
var cronJobPodName = lazy.Regexp(`^(.+-\d{8,10})-[a-z0-9]{5}$`)

// formerJob names the Job that a pod with no owner has outlived, or returns "".
func formerJob(pod *corev1.Pod) string {
	if len(pod.OwnerReferences) > 0 {
		return ""
	}
	job := cmp.Or(pod.Labels[batchv1.JobNameLabel], pod.Labels["job-name"])
	if match := cronJobPodName().FindStringSubmatch(pod.Name); job == "" && match != nil {
		return match[1]
	}
	return job
}

// inject adds the containers that a webhook or an operator gives the pod: those that its running
// pods have, or its history shows, and the chart lacks.
func (u *unit) inject() {
	add := func(to *[]corev1.Container, found []corev1.Container) {
		for _, container := range found {
			if containerNamed(u.pod, container.Name) == nil {
				*to = append(*to, container)
				u.injected = append(u.injected, container.Name)
			}
		}
	}
	// A pod that lacks one of the chart's containers is of another version: what else it has may be an old name.
	if i := slices.IndexFunc(u.running, func(pod *corev1.Pod) bool {
		return !slices.ContainsFunc(u.pod.Spec.Containers, func(c corev1.Container) bool { return containerNamed(pod, c.Name) == nil })
	}); i >= 0 {
		add(&u.pod.Spec.InitContainers, u.running[i].Spec.InitContainers)
		add(&u.pod.Spec.Containers, u.running[i].Spec.Containers)
		u.pod.Spec.Overhead = filled(u.pod.Spec.Overhead, u.running[i].Spec.Overhead)
	}
	add(&u.pod.Spec.Containers, u.observed.Injected)
}

func containerNamed(pod *corev1.Pod, name string) *corev1.Container {
	for _, container := range containersOf(pod) {
		if container.Name == name {
			return container
		}
	}
	return nil
}
