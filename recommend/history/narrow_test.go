package history

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chartfit/chartfit/recommend/internal/stats"
	"github.com/chartfit/chartfit/render"
)

func TestSiblingReleasesAreNotOthers(t *testing.T) {
	h, api := everyField(), deployment("shop", "api")
	got := h.For([]Target{api})
	if !slices.Equal(got.Missing, []Target{api}) || !slices.Equal(got.Others, h.Others) || strings.Contains(got.Explain(api), "web") {
		t.Errorf("missing %v, others %v: %s", got.Missing, got.Others, got.Explain(api))
	}
	if got := h.For([]Target{deployment("shop", "web")}); len(got.Workloads) != 1 || got.Missing != nil || got.Others != nil {
		t.Errorf("a release with usage has missing %v and others %v", got.Missing, got.Others)
	}
}

func TestJoin(t *testing.T) {
	mail := everyField()
	mail.Workloads[0].Target = deployment("mail", "web")
	joined, err := Join(everyField(), mail, everyField())
	if err != nil || len(joined.Workloads) != 2 || len(joined.Missing) != 1 || len(joined.Notes) != 1 {
		t.Errorf("got %+v, %v", joined, err)
	}
	mail.Start = mail.Start.Add(-time.Minute)
	if _, err := Join(everyField(), mail); err == nil {
		t.Error("joined two windows")
	}
}

func TestFlaggersPrimaryIsTheWorkload(t *testing.T) {
	web := &render.Object{ObjectID: deployment("shop", "web").Workload}
	canary := &render.Object{
		ObjectID: render.ObjectID{Kind: "Canary", Namespace: "shop", Name: "any"}, APIVersion: "flagger.app/v1beta1",
		Text: "spec: {targetRef: {kind: Deployment, name: web}}",
	}
	workload := &render.Workload{Object: web, Controller: web.ObjectID}
	got := Targets(&render.Release{
		Objects: []*render.Object{web, canary}, Workloads: []*render.Workload{workload},
		Autoscalers: []*render.Autoscaler{{Target: workload, HPAName: "web"}},
	})
	if want := (Target{web.ObjectID, deployment("shop", "web-primary").Workload, "web-primary"}); !slices.Equal(got, []Target{want}) {
		t.Errorf("got %v", got)
	}
	if len(everyField().For(got).Workloads) > 0 {
		t.Error("a recording of the canaries was taken for the primary's")
	}
	ofPrimary := &History{Workloads: []Workload{{Target: got[0]}}}
	if found := ofPrimary.For([]Target{deployment("shop", "web")}); len(found.Workloads) != 1 || found.Workloads[0].Target != got[0] {
		t.Errorf("a release without its Canary gets %+v", found)
	}
}

func TestWithout(t *testing.T) {
	h := everyPart()["prod"]
	stretch, err := ParseStretch("2026-01-15T00:56:00+01:00/2026-01-14T23:58:00Z")
	if err != nil {
		t.Fatal(err)
	}
	c := h.Without(stretch).Workloads[0].Containers[0]
	if stats.Known(c.MemoryPeak[0]) || c.MemoryPeak[2] != 2e8 || len(c.OOMKills)+len(c.Restarts) > 0 || c.Pods[0].MemoryPeak != 2e8 {
		t.Errorf("got %+v", c)
	}
	if original := h.Workloads[0].Containers[0]; original.MemoryPeak[0] != 6e8 || len(original.OOMKills) != 1 {
		t.Error("the original changed")
	}
	for _, text := range []string{"", "2026-01-08/2026-01-09", "2026-01-08T00:00:00Z", "2026-01-09T00:00:00Z/2026-01-08T00:00:00Z"} {
		if _, err := ParseStretch(text); err == nil {
			t.Errorf("%q is taken", text)
		}
	}
}
