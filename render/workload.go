package render

import (
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
)

// Workload is an object that runs pods.
type Workload struct {
	*Object
	// Pod is the pod template as rendered, with no defaults. PodPath leads to its spec.
	Pod     corev1.PodTemplateSpec
	PodPath Path
	// Containers are init containers, then regular ones.
	Containers []*Container
	// Replicas is nil where it is not set. ReplicasPath is nil for kinds that have no such field.
	Replicas     *int32
	ReplicasPath Path
	// Job is the spec of a Job, or of a CronJob's template, at JobPath.
	Job     *batchv1.JobSpec
	JobPath Path
	// Controller owns the pods in a cluster: the workload itself, or what an operator makes of it.
	Controller ObjectID
	// Custom is true for a custom resource, whose operator may add containers and defaults.
	Custom bool
}

// Role says when a container runs.
type Role string

// The roles of a container.
const (
	Regular Role = "regular"
	Init    Role = "init"    // runs to completion first
	Sidecar Role = "sidecar" // an init container with restartPolicy: Always
)

// Container is a container of a workload.
type Container struct {
	*corev1.Container // points into Workload.Pod
	Role              Role
	// Path leads to the container in its object, and ResourcesPath to its resources, present or not.
	Path, ResourcesPath Path
}

func (r *Release) findWorkloads(kinds []CustomKind) {
	for _, object := range r.Objects {
		workload := builtInWorkload(object)
		if workload == nil {
			workload = customWorkload(object, kinds)
		}
		if workload != nil {
			r.Workloads = append(r.Workloads, workload)
		}
	}
}

func builtInWorkload(o *Object) *Workload {
	w := &Workload{Object: o, Controller: o.ObjectID, PodPath: Path{"spec", "template", "spec"}}
	replicated := func(pod corev1.PodTemplateSpec, replicas *int32) {
		w.Pod, w.Replicas, w.ReplicasPath = pod, replicas, Path{"spec", "replicas"}
	}
	batch := func(job *batchv1.JobSpec, path ...string) {
		w.Job, w.JobPath, w.Pod, w.PodPath = job, path, job.Template, Path(path).Child("template", "spec")
	}
	switch typed := o.Typed.(type) {
	case *appsv1.Deployment:
		replicated(typed.Spec.Template, typed.Spec.Replicas)
	case *appsv1.StatefulSet:
		replicated(typed.Spec.Template, typed.Spec.Replicas)
	case *appsv1.ReplicaSet:
		replicated(typed.Spec.Template, typed.Spec.Replicas)
	case *appsv1.DaemonSet:
		w.Pod = typed.Spec.Template
	case *corev1.Pod:
		w.Pod, w.PodPath = corev1.PodTemplateSpec{ObjectMeta: typed.ObjectMeta, Spec: typed.Spec}, Path{"spec"}
	case *batchv1.Job:
		batch(&typed.Spec, "spec")
	case *batchv1.CronJob:
		batch(&typed.Spec.JobTemplate.Spec, "spec", "jobTemplate", "spec")
	default:
		return nil
	}
	w.listContainers()
	return w
}

func (w *Workload) listContainers() {
	add := func(container *corev1.Container, role Role, path Path) {
		w.Containers = append(w.Containers, &Container{container, role, path, path.Child("resources")})
	}
	for i := range w.Pod.Spec.InitContainers {
		container, role := &w.Pod.Spec.InitContainers[i], Init
		if container.RestartPolicy != nil && *container.RestartPolicy == corev1.ContainerRestartPolicyAlways {
			role = Sidecar
		}
		add(container, role, w.PodPath.Child("initContainers").Index(i))
	}
	for i := range w.Pod.Spec.Containers {
		add(&w.Pod.Spec.Containers[i], Regular, w.PodPath.Child("containers").Index(i))
	}
}
