package recommend

import (
	"fmt"
	"slices"
	"time"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/version"

	"github.com/chartfit/chartfit/recommend/internal/hpa"
	"github.com/chartfit/chartfit/recommend/internal/size"
	"github.com/chartfit/chartfit/recommend/internal/stats"
	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/render/patch"
	"github.com/chartfit/chartfit/rules/capacity"
)

// scaler is an autoscaler while it is advised on.
type scaler struct {
	*render.Autoscaler
	// workload is nil if the target is not in the release.
	workload *workload
	// pod are the containers that run side by side, and main is the one of them that does most.
	pod  []*member
	main *member
	// podLevel are the pod's own requests, which the controller prefers to the containers' sum.
	podLevel corev1.ResourceList
	// metrics are the CPU and memory metrics, with the CPU metric to tune first.
	metrics []replayedMetric
	// external names the other metrics.
	external []string
	// load is nil where there is nothing to replay.
	load     *hpa.Load
	leastMin int
	// policyMin and highestTarget bound its settings, and leastCores the request of its pod.
	policyMin, highestTarget scalingBound
	leastCores               float64
	kubeVersion              *version.Version
	step                     time.Duration
	// app is the busiest container that is no sidecar, and appShare its share of the pod's demand.
	app      *member
	appShare float64
	// replicas is how many pods ran, and hasRecord is set if that is the autoscaler's own count.
	replicas  []float32
	hasRecord bool
	// stuck is set where its memory target never lets it scale in.
	stuck bool
	// runsFewer is set once its advice runs far fewer pods than the history shows.
	runsFewer bool
	// bursts is the share of the time in which load rose faster than pods start.
	bursts    float64
	tooBursty bool
	// atZero is the share of the time in which it had scaled to no pods.
	atZero float64

	advice Scaling
	// solution is the search's answer, while there is a load.
	solution hpa.Solution
	notes    []string
	// fixedTarget, fixedMin and fixedMax hold those settings at their value in advice.
	fixedTarget, fixedMin, fixedMax bool
	// quotaMax is set where a quota is what fixed the maximum.
	quotaMax bool
	// refused is what a patch said of the first advice that it could not carry out, and unpinned is that advice.
	refused  patch.Outcome
	unpinned *Scaling
}

func scalingOf(spec autoscalingv2.HorizontalPodAutoscalerSpec) Scaling {
	scaling := Scaling{MinReplicas: 1, MaxReplicas: spec.MaxReplicas}
	if spec.MinReplicas != nil {
		scaling.MinReplicas = *spec.MinReplicas
	}
	for _, metric := range slices.Backward(spec.Metrics) {
		switch name, _, target := resourceMetric(metric); {
		case target.AverageUtilization == nil:
		case name == corev1.ResourceCPU:
			scaling.CPUUtilization = *target.AverageUtilization
		case name == corev1.ResourceMemory:
			scaling.MemoryUtilization = *target.AverageUtilization
		}
	}
	return scaling
}

func (a *adviser) newScaler(autoscaler *render.Autoscaler, w *workload) *scaler {
	s := &scaler{Autoscaler: autoscaler, workload: w, advice: scalingOf(autoscaler.Spec), kubeVersion: a.release.KubeVersion, step: a.past.Step}
	if w == nil {
		s.notes = append(s.notes, "It scales something that is not in this release.")
		return s
	}
	if own := capacity.Admitted(a.release, a.facts.Cluster, w.Workload).Spec.Resources; own != nil {
		s.podLevel = own.Requests
	}
	s.pod = slices.DeleteFunc(slices.Clone(w.members), func(m *member) bool { return m.role == render.Init })
	for _, m := range s.pod {
		if m.past != nil && (s.main == nil || stats.Sum(m.past.CPUTotal) > stats.Sum(s.main.past.CPUTotal)) {
			s.main = m
		}
	}
	if s.main != nil {
		s.findApp()
		s.readReplicas(a.past)
	}
	s.readMetrics()
	if w.scaler != nil {
		w.scaler.stopTuning(s.String() + " scales the same workload, so neither is tuned.")
		s.stopTuning(w.scaler.String() + " scales the same workload, so neither is tuned.")
		return s
	}
	w.scaler = s
	if s.main == nil || !s.main.input.Usage.Enough() {
		return s
	}
	s.boundByPolicy()
	if !s.scalesByCPU() {
		s.sizeForTarget()
	}
	if why := s.whyNotReplayed(); why != "" {
		s.stopTuning(why)
		return s
	}
	s.load = new(a.loadOf(s.pod))
	s.keepRaisedMinimum()
	s.leastMin = max(a.availableMin(s), int(s.policyMin.value))
	s.boundByCPULimit()
	a.boundByNodes(s)
	s.bursts, s.tooBursty = s.load.Bursts(float64(s.leastMin) * s.settings(s.Spec, currentRequests).Cores)
	if s.settings(s.Spec, currentRequests).Metrics[0].Request == 0 {
		s.notes = append(s.notes, "As the chart stands it cannot scale by CPU, for lack of a CPU request.")
	}
	if len(s.external) > 0 {
		s.load.Floor = s.externalFloor()
	}
	s.fixedMax = len(s.external) > 0
	s.fixedMin = s.fixedMax || s.advice.MinReplicas == 0
	s.advice = s.bounded(s.advice)
	return s
}

func (s *scaler) scalesByCPU() bool {
	return len(s.metrics) > 0 && s.metrics[0].resource == corev1.ResourceCPU
}

func (s *scaler) whyNotReplayed() string {
	switch {
	case !s.scalesByCPU():
		return "It has no CPU metric, so it is not tuned, and the containers are sized from what each replica used."
	case s.advice.MinReplicas >= s.advice.MaxReplicas:
		return "Its minimum is not below its maximum, so it does not scale, and the containers are sized from what each replica used."
	case stats.Count(s.metrics[0].usage) == 0:
		return fmt.Sprintf("Container %s, which it scales by, has no history.", s.metrics[0].container)
	case s.main.override.Keep:
		return fmt.Sprintf("An override keeps container %s as it is, and its autoscaler with it.", s.main.name)
	}
	for _, m := range s.metrics[0].members {
		mayBeBusiest := m.input.CPU.Current.Request >= s.main.input.CPU.Current.Request || s.workload.isFirstContainer(m.name)
		if m.role == render.Regular && !m.input.Usage.Enough() && mayBeBusiest {
			return fmt.Sprintf("Container %s has too little history, and may do most of the pod's work, so the autoscaler is not tuned.", m.name)
		}
		if s.advice.CPUUtilization > 0 && s.podLevel.Cpu().IsZero() && !m.injected() && m.advise(size.Bound{}).CPURequest.Amount == 0 {
			return fmt.Sprintf("Container %s has no CPU request and no advice, so the autoscaler cannot work out a utilization.", m.name)
		}
	}
	return ""
}

// stopTuning has the containers sized as those of any other workload. Why becomes a note.
func (s *scaler) stopTuning(why string) {
	if s.leastCores > 0 {
		s.leastCores = 0
		s.boundByPolicy() // drops the target for busy nodes, which is right only with their request
	}
	s.load, s.advice, s.unpinned = nil, s.bounded(scalingOf(s.Spec)), nil
	s.notes, s.workload.stale = append(s.notes, why), true
}

// want lists the settings that the patch is to change.
func (s *scaler) want() patch.AutoscalerWant {
	want, current := patch.AutoscalerWant{Autoscaler: s.ObjectID}, scalingOf(s.Spec)
	if s.advice.MinReplicas != current.MinReplicas {
		want.MinReplicas = new(s.advice.MinReplicas)
	}
	if s.advice.MaxReplicas != current.MaxReplicas {
		want.MaxReplicas = new(s.advice.MaxReplicas)
	}
	if s.advice.CPUUtilization != current.CPUUtilization {
		want.Utilization = map[int]int32{s.metrics[0].index: s.advice.CPUUtilization}
	}
	return want
}

// learn holds each setting that the patch could not give as asked at the value that it got, so that the rest is tuned for that.
func (s *scaler) learn(patched *render.Autoscaler, outcome patch.Outcome) {
	if s.load == nil || patched == nil {
		return
	}
	got := scalingOf(patched.Spec)
	got.MemoryUtilization = s.advice.MemoryUtilization
	if got == s.advice {
		return
	}
	if s.unpinned == nil {
		s.refused, s.unpinned = outcome, new(s.advice)
	}
	s.fixedTarget = s.fixedTarget || got.CPUUtilization != s.advice.CPUUtilization
	s.fixedMin = s.fixedMin || got.MinReplicas != s.advice.MinReplicas
	s.fixedMax = s.fixedMax || got.MaxReplicas != s.advice.MaxReplicas
	s.advice, s.workload.stale = got, true
}
