package recommend_test

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/chartfit/chartfit/recommend"
	"github.com/chartfit/chartfit/recommend/history"
	"github.com/chartfit/chartfit/render"
)

const cpuMetric = "{type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: {{ .Values.target }}}}}"

func autoscaler(metrics ...string) string {
	return `---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: web}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  minReplicas: {{ .Values.least }}
  maxReplicas: {{ .Values.most }}
  metrics: [` + strings.Join(metrics, ", ") + "]\n"
}

const scaledObject = `---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {name: web}
spec:
  scaleTargetRef: {name: web}
  minReplicaCount: {{ .Values.least }}
  maxReplicaCount: {{ .Values.most }}
  triggers:
    - {type: cpu, metricType: Utilization, metadata: {value: "{{ .Values.target }}"}}
`

func scaledValues(cpu string, target, least, most int) string {
	return fmt.Sprintf("web: {requests: {cpu: %s, memory: 256Mi}, limits: {memory: 384Mi}}\nlog: {}\ntarget: %d\nleast: %d\nmost: %d\n", cpu, target, least, most)
}

// cluster runs a release's first autoscaler on each container's demand, by a plain model apart from
// the product's. It returns the history that this leaves, and the share of the time that was overloaded.
func cluster(release *render.Release, mebibytes float64, demands map[string]history.Series) (past *history.History, overloaded float64) {
	spec := release.Autoscalers[0].Spec
	requests := map[string]float64{"proxy": 0.1}
	for _, container := range release.Workloads[0].Containers {
		requests[container.Name] = container.Resources.Requests.Cpu().AsApproximateFloat64()
	}
	utilization := func(minute int, pods float64, only string) float64 {
		var usage, request float64
		for name, demand := range demands {
			if only == "" || name == only {
				usage, request = usage+float64(demand[minute]), request+requests[name]
			}
		}
		return 100 * usage / (pods * request)
	}
	only, target := "", int32(0)
	if metric := spec.Metrics[0]; metric.Resource != nil {
		target = *metric.Resource.Target.AverageUtilization
	} else {
		only, target = metric.ContainerResource.Container, *metric.ContainerResource.Target.AverageUtilization
	}
	pods, asked := float64(*spec.MinReplicas), []float64{}
	replicas := series(func(minute int) float64 {
		ready, desired := pods, pods
		if utilization(minute, pods, "") > 100 {
			overloaded += 1.0 / minutes
		}
		if ratio := math.Floor(utilization(minute, pods, only)) / float64(target); math.Abs(ratio-1) > 0.1 && !math.IsInf(ratio, 0) {
			desired = math.Ceil(ratio * pods)
		}
		asked = append(asked, desired)
		pods = min(max(slices.Max(asked[max(0, minute-4):]), float64(*spec.MinReplicas)), float64(spec.MaxReplicas))
		return ready
	})
	var containers []history.Container
	for _, name := range []string{"app", "log", "proxy"} {
		if demands[name] != nil {
			containers = append(containers, spread(name, demands[name], replicas, mebibytes))
		}
		if name == "proxy" && demands[name] != nil {
			containers[len(containers)-1].CPURequest = level(requests[name])
		}
	}
	return webUsed(containers...), overloaded
}

// closeLoop advises on what a chart's settings leave, applies the advice, and requires that it holds a
// later demand, and that it is kept on the usage that results from the first.
func closeLoop(t *testing.T, values, templates string, mebibytes float64, demands, later map[string]history.Series) *recommend.Report {
	t.Helper()
	chart := load(t, values, templates)
	past, _ := cluster(chart.Render(), mebibytes, demands)
	report := advise(t, chart, past, recommend.Options{})

	chart = load(t, applied(t, values, report), templates)
	past, _ = cluster(chart.Render(), mebibytes, demands)
	if _, overloaded := cluster(chart.Render(), mebibytes, later); overloaded > 0.01 {
		t.Errorf("with %v, it is overloaded %.1f%% of the time", report.Patch, 100*overloaded)
	}
	if again := advise(t, chart, past, recommend.Options{}); len(again.Patch) > 0 {
		t.Errorf("after %v, a second run proposes %v", report.Patch, again.Patch)
	}
	return report
}

func TestAdviceForAnAutoscalerIsKeptOnceApplied(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	pick := func(choices ...float64) float64 { return choices[random.IntN(len(choices))] }
	for seed := range uint64(24) {
		mean, noise, mebibytes := pick(0.05, 0.5, 4, 20), pick(0, 0.05, 0.2), pick(40, 200, 4000)
		values := scaledValues(fmt.Sprint(pick(0.1, 0.5, 2)), int(pick(30, 60, 90)), int(pick(1, 2, 10)), int(pick(12, 300)))
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			closeLoop(t, values, deployment("web", fromValues("web"), "")+autoscaler(cpuMetric), mebibytes,
				map[string]history.Series{"app": daily(mean, noise, seed)}, map[string]history.Series{"app": daily(1.02*mean, noise, seed+1000)})
			t.Logf("%g cores, noise %g, %gMi, from\n%s", mean, noise, mebibytes, values)
		})
	}
}

func TestTuning(t *testing.T) {
	web := deployment("web", fromValues("web"), "")
	withLog := deployment("web", fromValues("web"), "        - {name: log, image: log, resources: "+fromValues("log")+"}")
	demand := daily(4, 0.05, 1)
	alone := map[string]history.Series{"app": demand}
	fixedScaler := strings.NewReplacer("{{ .Values.target }}", "50", "{{ .Values.least }}", "2", "{{ .Values.most }}", "40").Replace(autoscaler(cpuMetric))
	budget := "---\napiVersion: policy/v1\nkind: PodDisruptionBudget\nmetadata: {name: web}\nspec: {minAvailable: 7, selector: {matchLabels: {app: web}}}\n"
	containerMetric := "{type: ContainerResource, containerResource: {name: cpu, container: app, target: {type: Utilization, averageUtilization: {{ .Values.target }}}}}"

	tests := []struct {
		name, values, templates string
		demands                 map[string]history.Series
		want, says              string
	}{
		{"a low target rises", scaledValues("500m", 50, 2, 40), web + autoscaler(cpuMetric), alone, "change 350m/0 256Mi/384Mi; change 2-40 at 85%", ""},
		{"near enough is kept", scaledValues("500m", 80, 2, 40), web + autoscaler(cpuMetric), alone, "keep; keep 2-40 at 80%", ""},
		{"a maximum that binds rises", scaledValues("500m", 80, 2, 10), web + autoscaler(cpuMetric), alone, "keep; change 2-27 at 80%", "sat at its maximum"},
		{"a high minimum falls, but not to one", scaledValues("500m", 80, 16, 40), web + autoscaler(cpuMetric), alone, "keep; change 2-40 at 85%", ""},
		{"nor to a disruption budget", scaledValues("500m", 80, 16, 40), web + autoscaler(cpuMetric) + budget, alone, "change 380m/0 256Mi/384Mi; change 8-40 at 85%", ""},
		{"smaller pods get the maximum for a surge", scaledValues("500m", 50, 2, 28), web + autoscaler(cpuMetric), alone, "change 350m/0 256Mi/384Mi; change 2-36 at 85%", "holds a surge"},
		{"an idle pod is not made so small that noise scales it", scaledValues("500m", 60, 3, 10), web + autoscaler(cpuMetric), map[string]history.Series{"app": level(0.006)}, "change 50m/0 256Mi/384Mi; keep 3-10 at 60%", ""},
		{"a maximum rises only as far as a quota admits", scaledValues("500m", 80, 2, 10), web + autoscaler(cpuMetric) + quota("requests.cpu: 12"), alone, "keep; change 2-19 at 80%", "a quota has no room for more"},
		{"but past one that cannot hold the demand", scaledValues("500m", 80, 2, 10), web + autoscaler(cpuMetric) + quota("requests.cpu: 6500m"), alone, "keep; change 2-27 at 80%", "holds a surge"},
		{"KEDA", scaledValues("500m", 50, 2, 40), web + scaledObject, alone, "change 350m/0 256Mi/384Mi; change 2-40 at 85%", ""},
		{"the request is chosen for settings that have no key", scaledValues("100m", 50, 2, 40), web + fixedScaler, alone, "change 190m/0 256Mi/384Mi; no-values-path 2-67 at 85%", "settings that stay"},
		{"and the settings for a request that has none", scaledValues("1", 100, 2, 20), deployment("web", "{requests: {cpu: 250m, memory: 256Mi}, limits: {memory: 384Mi}}", "") + autoscaler(cpuMetric), alone, "no-values-path 380m/0 256Mi/384Mi; change 2-51 at 85%", ""},
		{"a sidecar gets its share", scaledValues("500m", 50, 8, 40), withLog + autoscaler(cpuMetric), map[string]history.Series{"app": demand, "log": daily(0.4, 0, 1)}, "change 320m/0 256Mi/384Mi; change 8-40 at 85%", ""},
		{"a metric of one container", scaledValues("500m", 50, 2, 40), withLog + autoscaler(containerMetric), map[string]history.Series{"app": demand, "log": daily(0.4, 0, 1)}, "change 350m/0 256Mi/384Mi; change 2-40 at 85%", ""},
		{"an injected sidecar counts", scaledValues("500m", 50, 2, 40), web + autoscaler(cpuMetric), map[string]history.Series{"app": demand, "proxy": daily(2, 0, 1)}, "change 290m/0 256Mi/384Mi; change 2-46 at 85%", ""},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			report := closeLoop(t, test.values, test.templates, 200, test.demands, test.demands)
			row := report.Autoscalers[0]
			scaling := cmp.Or(row.Proposed, &row.Current)
			got := fmt.Sprintf("%s; %s %d-%d at %d%%", summary(report.Containers[0]), row.Status, scaling.MinReplicas, scaling.MaxReplicas, scaling.CPUUtilization)
			if got != test.want {
				t.Errorf("got %q, want %q", got, test.want)
			}
			wantSaid(t, row.Row, test.says)
		})
	}
}

func TestReplayEvidence(t *testing.T) {
	chart := load(t, scaledValues("500m", 80, 2, 8), deployment("web", fromValues("web"), "")+autoscaler(cpuMetric))
	past, overloaded := cluster(chart.Render(), 200, map[string]history.Series{"app": daily(4, 0.05, 1)})
	row := advise(t, chart, past, recommend.Options{}).Autoscalers[0]
	current, proposed := row.Evidence.Current, row.Evidence.Proposed
	if math.Abs(float64(current.MinutesOverloaded)-overloaded*minutes) > 2 || current.PeakReplicas != 8 || proposed.Overloaded > 0.01 {
		t.Errorf("the cluster was overloaded for %.0f minutes; current %+v, proposed %+v", overloaded*minutes, current, proposed)
	}
	if plot := row.Plot; slices.Max(plot.Capacity.Current) != 4 || slices.Max(plot.Capacity.Proposed) < slices.Max(plot.Demand) {
		t.Errorf("capacity peaks at %g and %g", slices.Max(plot.Capacity.Current), slices.Max(plot.Capacity.Proposed))
	}
}

func TestReplicasThatRanAreNotThoseOfTheReplay(t *testing.T) {
	chart := load(t, "web: {}\ntarget: 80\nleast: 1\nmost: 40", deployment("web", fromValues("web"), "")+autoscaler(cpuMetric))
	row := advise(t, chart, webUsed(spread("app", level(2), level(6), 200)), recommend.Options{}).Autoscalers[0]
	if *row.Usage != (recommend.ReplicaUsage{MeanReplicas: 6, PeakReplicas: 6}) || row.Plot.Ran[0] != 6 || row.Evidence.Current.PeakReplicas != 1 {
		t.Errorf("usage %+v, evidence %+v", row.Usage, row.Evidence)
	}
	wantSaid(t, row.Row, "for lack of a CPU request")
}

func TestARequestBelowTheUsageIsExplained(t *testing.T) {
	chart := load(t, scaledValues("2", 60, 2, 3), deployment("web", fromValues("web"), "")+autoscaler(cpuMetric))
	past, _ := cluster(chart.Render(), 200, map[string]history.Series{"app": daily(4, 0.05, 1)})
	wantSaid(t, advise(t, chart, past, recommend.Options{}).Containers[0].Row, "each replica will do less")
}

func TestAPodIsNotGivenMuchMoreWorkThanItHasDone(t *testing.T) {
	// Memory is so dear that one large pod would be cheapest.
	chart := load(t, scaledValues("2", 30, 20, 40), deployment("web", fromValues("web"), "")+autoscaler(cpuMetric))
	past, _ := cluster(chart.Render(), 8000, map[string]history.Series{"app": level(4)})
	report := advise(t, chart, past, recommend.Options{})
	if pods := report.Autoscalers[0].Evidence.Proposed.MeanReplicas; 4/pods > 1.25*0.2 {
		t.Errorf("pods that did 200m each are to do %.0fm: %v", 4000/pods, report.Patch)
	}
}

func TestTheWorkOfASingleReplicaIsNotSplit(t *testing.T) {
	chart := load(t, scaledValues("250m", 50, 2, 40), deployment("web", fromValues("web"), "")+autoscaler(cpuMetric))
	row := advise(t, chart, webUsed(steady("app", 2.3, 200)), recommend.Options{}).Containers[0]
	if cores := row.Proposed.Requests.Cpu().AsApproximateFloat64(); cores < 2.3 {
		t.Errorf("a request of %g cores for a replica that used 2.3", cores)
	}
}

func TestThrottledUsageIsNotTakenForTheDemand(t *testing.T) {
	values := "web: {requests: {cpu: 400m, memory: 256Mi}, limits: {cpu: 400m, memory: 384Mi}}\ntarget: 80\nleast: 2\nmost: 10\n"
	templates := deployment("web", fromValues("web"), "") + autoscaler(cpuMetric)
	app := spread("app", level(3.9), level(10), 200)
	app.Throttled, app.CPULimit = level(0.6), level(0.4)
	report := advise(t, load(t, values, templates), webUsed(app), recommend.Options{})
	wantRows(t, report, "change 400m/600m 256Mi/384Mi")
	if cores := report.Autoscalers[0].Evidence.Proposed.Cores; cores < 1.5*3.9 {
		t.Errorf("%v reserves only %g cores", report.Patch, cores)
	}
	if again := advise(t, load(t, applied(t, values, report), templates), webUsed(app), recommend.Options{}); len(again.Patch) > 0 {
		t.Errorf("after %v, a second run proposes %v", report.Patch, again.Patch)
	}
}

func TestOtherMetrics(t *testing.T) {
	const (
		queue  = "{type: External, external: {metric: {name: queue_depth}, target: {type: AverageValue, averageValue: 30}}}"
		memory = "{type: Resource, resource: {name: memory, target: {type: Utilization, averageUtilization: 50}}}"
	)
	run := func(past *history.History, metrics ...string) *recommend.Report {
		return advise(t, load(t, scaledValues("500m", 80, 4, 40), deployment("web", fromValues("web"), "")+autoscaler(metrics...)), past, recommend.Options{})
	}
	idle := webUsed(spread("app", level(2), level(10), 200))

	t.Run("an external metric alone", func(t *testing.T) {
		report := run(idle, queue)
		wantRows(t, report, "change 230m/0 256Mi/384Mi")
		wantSaid(t, report.Autoscalers[0].Row, "queue_depth is not in the history")
		if row := report.Autoscalers[0]; row.Status != recommend.Keep || row.Evidence != nil {
			t.Errorf("status %s, evidence %v", row.Status, row.Evidence)
		}
	})
	t.Run("beside CPU, it keeps its pods and the bounds", func(t *testing.T) {
		row := run(idle, queue, cpuMetric).Autoscalers[0]
		if row.Evidence.Current.MeanReplicas != 10 || row.Evidence.Proposed.MeanReplicas < 10 || row.Proposed != nil && (row.Proposed.MinReplicas != 4 || row.Proposed.MaxReplicas != 40) {
			t.Errorf("proposed %v, evidence %+v", row.Proposed, row.Evidence)
		}
	})
	t.Run("memory above its target no longer pins the maximum", func(t *testing.T) {
		report := run(webUsed(spread("app", level(2), level(40), 200)), memory, cpuMetric)
		evidence := report.Autoscalers[0].Evidence
		if evidence.Current.PeakReplicas != 40 || evidence.Proposed.MeanReplicas >= 40 {
			t.Errorf("with %v: %+v", report.Patch, evidence)
		}
		wantSaid(t, report.Containers[0].Row, "50% memory target")
	})
}

func TestFixedReplicasWithADailyCycleAreToldOfAnAutoscaler(t *testing.T) {
	chart := load(t, "web: {}", strings.Replace(deployment("web", fromValues("web"), ""), "spec:\n", "spec:\n  replicas: 10\n", 1))
	cycling := series(func(minute int) float64 { return 3 + 2.5*math.Sin(2*math.Pi*float64(minute)/1440) })
	wantSaid(t, advise(t, chart, webUsed(spread("app", cycling, level(10), 200)), recommend.Options{}).Containers[0].Row, "In place of 10 fixed replicas, an HPA of 2 to")
	if notes := advise(t, chart, webUsed(spread("app", level(3), level(10), 200)), recommend.Options{}).Containers[0].Notes; strings.Contains(strings.Join(notes, ""), "HPA") {
		t.Errorf("a level load draws %q", notes)
	}
}

// BenchmarkFiftyAutoscalers advises on 50 autoscaled workloads over 14 days, without a patch.
func BenchmarkFiftyAutoscalers(b *testing.B) {
	templates := deployment("web", fromValues("web"), "") + autoscaler(cpuMetric)
	release := load(b, scaledValues("500m", 60, 2, 100), templates).Render()
	past, all := pastOf(), ""
	past.End = start.AddDate(0, 0, 14)
	for i := range 50 {
		one, _ := cluster(release, 200, map[string]history.Series{"app": daily(3, 0.04*float64(i%6), uint64(i))})
		app := one.Workloads[0].Containers[0]
		for _, series := range []*history.Series{&app.Running, &app.CPUTotal, &app.CPUBusiest, &app.MemoryPeak} {
			*series = slices.Repeat(*series, 5)[:14*1440]
		}
		name := fmt.Sprint("web", i)
		past.Workloads, all = append(past.Workloads, used("Deployment", name, app)), all+strings.ReplaceAll(templates, ": web", ": "+name)
	}
	release = load(b, scaledValues("500m", 60, 2, 100), all).Render()
	for b.Loop() {
		if _, err := recommend.Recommend(nil, release, past, recommend.Options{}); err != nil {
			b.Fatal(err)
		}
	}
}
