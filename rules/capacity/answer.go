package capacity

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/chartfit/chartfit/render"
)

// Topic is the question that an answer is to.
type Topic string

// The topics.
const (
	TopicQuota         Topic = "quota"         // does it fit the quotas, and which line binds?
	TopicPileup        Topic = "pileup"        // when do a CronJob's pods reach a ceiling?
	TopicUnschedulable Topic = "unschedulable" // is any node that it may use large enough?
	TopicPending       Topic = "pending"       // at which replica do pods go Pending, and why?
	TopicAutoscaling   Topic = "autoscaling"   // what request would make the cluster add nodes in time?
	TopicNodeLimits    Topic = "node-limits"   // what makes up the sum of a node's limits?
	TopicAdmission     Topic = "admission"     // does the API server refuse it whatever the room? The lint rules answer this.
	TopicBudget        Topic = "budget"        // does a change add more than it may?
)

// Severity says whether an answer is bad news. Its values are those of a lint finding.
type Severity string

// The severities.
const (
	Error   Severity = "error"   // it will not run
	Warning Severity = "warning" // it will not run at full scale, in a rollout, or for long
	Info    Severity = "info"    // nothing is wrong while all goes well
)

// Answer is one conclusion, in plain words.
type Answer struct {
	Topic    Topic    `json:"topic"`
	Severity Severity `json:"severity"`
	// Object is what it is about, if that is one object.
	Object render.ObjectID `json:"object,omitzero"`
	// Summary is one line. Details are whole sentences. Help says what to do.
	Summary string   `json:"summary"`
	Details []string `json:"details,omitempty"`
	Help    string   `json:"help,omitempty"`
	Figures Figures  `json:"figures,omitzero"`
	// Causes are the fields behind it, the largest first. Of Info, only a risk has any.
	Causes []Field `json:"-"`
	// Location is the line to edit for the first cause. Only Plan.Report looks it up.
	Location Location `json:"location,omitzero"`
}

// Figures are the numbers in an answer, for programs. Each topic sets those that it has.
type Figures struct {
	// Fit is how many of the workload's pods there is room for.
	Fit *int64 `json:"fit,omitempty"`
	// Line is the quota line that binds.
	Line corev1.ResourceName `json:"line,omitempty"`
	// Needed is how much of an exceeded Line the release needs, in cores, bytes or objects.
	Needed float64 `json:"needed,omitempty"`
	// KeptPods is how many finished pods a CronJob keeps, and Seconds how long it takes to reach the ceiling.
	KeptPods int64 `json:"keptPods,omitempty"`
	Seconds  int64 `json:"seconds,omitempty"`
	// CPURequest is the pod's request in cores, and Utilization the HPA's target, that the answer advises.
	CPURequest  float64 `json:"cpuRequest,omitempty"`
	Utilization int32   `json:"utilization,omitempty"`
}

// Field is a field of a rendered object, present or not.
type Field struct {
	Object *render.Object
	Path   render.Path
}

// Location is a place in a file.
type Location struct {
	File   string `json:"file"`
	Line   int    `json:"line"`
	Column int    `json:"column"`
}

func (f Field) present() bool { return f.Path != nil && f.Object.Node(f.Path) != nil }

// written keeps the fields that the chart sets. If it sets none, the last stands for them.
func written(fields ...Field) []Field {
	last := fields[len(fields)-1]
	if fields = slices.DeleteFunc(fields, func(f Field) bool { return !f.present() }); len(fields) == 0 {
		return []Field{last}
	}
	return fields
}

// amountField is the largest part of a pod's request or limit for a resource.
func (u *unit) amountField(block string, name corev1.ResourceName) Field {
	if own := u.pod.Spec.Resources; own != nil {
		if field := resourceField(u.Object, u.PodPath.Child("resources"), block, name); field.present() {
			return field
		}
	}
	field, most := Field{u.Object, u.PodPath}, -1.0
	for _, container := range u.Containers {
		admitted := containerNamed(u.pod, container.Name).Resources
		list := admitted.Requests
		if block == "limits" {
			list = admitted.Limits
		}
		if amount := thousandths(list[name]); amount > most {
			field, most = resourceField(u.Object, container.ResourcesPath, block, name), amount
		}
	}
	return field
}

// resourceField follows a request that is not written to the limit that it is copied from.
func resourceField(object *render.Object, resources render.Path, block string, name corev1.ResourceName) Field {
	field := Field{object, resources.Child(block, string(name))}
	if limit := (Field{object, resources.Child("limits", string(name))}); !field.present() && limit.present() {
		return limit
	}
	return field
}

func (u *unit) restField() Field {
	switch {
	case u.Job != nil:
		return Field{u.Object, u.JobPath.Child("parallelism")}
	case u.autoscaler != nil:
		return Field{u.autoscaler.Object, u.autoscaler.MinPath}
	}
	return Field{u.Object, u.ReplicasPath}
}

func (u *unit) maximumField() Field {
	if u.autoscaler != nil {
		return Field{u.autoscaler.Object, u.autoscaler.MaxPath}
	}
	return u.restField()
}

func (u *unit) rolloutField() Field {
	if surge := (Field{u.Object, u.surgePath}); surge.present() {
		return surge
	}
	return u.maximumField()
}
