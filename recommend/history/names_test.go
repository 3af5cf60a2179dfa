package history

import (
	"strings"
	"testing"

	"github.com/chartfit/chartfit/render"
)

func TestPodNames(t *testing.T) {
	for _, test := range []struct {
		controller, pod string
		want            bool
	}{
		{"Deployment/api", "api-7d9f8b6c5d-x2k4p", true},
		{"Deployment/api", "api-worker-7d9f8b6c5d-x2k4p", false},
		{"Deployment/api", "api-db-x2k4p", false},
		{"Deployment/api", "api-29707813-x2k4p", false},
		{"Deployment/api", "api-0", false},
		{"Rollout/api", "api-7d9f8b6c5d-x2k4p", true},
		{"CloneSet/api", "api-x2k4p", true},
		{"DaemonSet/api", "api-x2k4p", true},
		{"DaemonSet/api", "api-proxy", false},
		{"DaemonSet/api", "api-7d9f8b6c5d-x2k4p", false},
		{"StatefulSet/db", "db-12", true},
		{"StatefulSet/db", "db-1-0", false},
		{"Job/load", "load-3-x2k4p", true},
		{"Job/load", "load-29707813-x2k4p", false},
		{"CronJob/load", "load-29707813-x2k4p", true},
		{"CronJob/load", "load-x2k4p", false},
	} {
		kind, name, _ := strings.Cut(test.controller, "/")
		if got := namedAfter(render.ObjectID{Kind: "Pod", Name: test.pod}, render.ObjectID{Kind: kind, Name: name}); got != test.want {
			t.Errorf("%s of %s: got %v", test.pod, test.controller, got)
		}
	}
}

func TestPodNamesCutAtAnyLength(t *testing.T) {
	for kind, middle := range map[string]string{"Deployment": "-7d9f8b6c5d-", "CronJob": "-29707813-", "DaemonSet": "-", "Job": "-"} {
		for length := 40; length <= 63; length++ {
			name := strings.Repeat("a", length)
			prefix := name + middle
			pod := render.ObjectID{Kind: "Pod", Name: prefix[:min(len(prefix), longestPrefix)] + "x2k4p"}
			if !namedAfter(pod, render.ObjectID{Kind: kind, Name: name}) || namedAfter(pod, render.ObjectID{Kind: kind, Name: name[:39]}) {
				t.Errorf("%s is not matched to its %s alone", pod.Name, kind)
			}
		}
	}
}

func TestAmbiguousPodsAreLeftOutAndNamed(t *testing.T) {
	long := strings.Repeat("a", longestPrefix)
	r := reader{workloads: []*workloadUsage{newWorkloadUsage(deployment("", long+"-web")), newWorkloadUsage(deployment("", long+"-api"))}}
	if r.workloadOf([]render.ObjectID{{Kind: "Pod", Name: long + "x2k4p"}}, false) != nil || len(r.notes) != 1 {
		t.Errorf("the pod was assigned, or the notes are %q", r.notes)
	}
}
