package recommend_test

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/util/version"

	"github.com/chartfit/chartfit/recommend"
	"github.com/chartfit/chartfit/recommend/history"
	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/rules/capacity"
)

const requestsMetric = "{type: Pods, pods: {metric: {name: rps}, target: {type: AverageValue, averageValue: 100}}}"

func scaledWeb(metrics ...string) string {
	return deployment("web", fromValues("web"), "") + autoscaler(metrics...)
}

// settled is the CPU request of the first container, and the first autoscaler, after the patch.
func settled(report *recommend.Report) (cores float64, scaling recommend.Scaling) {
	container, scaler := report.Containers[0], report.Autoscalers[0]
	return cmp.Or(container.Proposed, &container.Current).Requests.Cpu().AsApproximateFloat64(), *cmp.Or(scaler.Proposed, &scaler.Current)
}

func appUses(demand history.Series) map[string]history.Series {
	return map[string]history.Series{"app": demand}
}

func TestAMinimumThatNeverBindsIsKept(t *testing.T) {
	report := closeLoop(t, scaledValues("100m", 70, 10, 200), scaledWeb(cpuMetric), 200, appUses(daily(8, 0.02, 1)), appUses(daily(8, 0.02, 2)))
	if _, scaling := settled(report); scaling.MinReplicas != 10 || scaling.CPUUtilization == 70 {
		t.Errorf("got %+v, want another target and the same minimum", scaling)
	}
	wantSaid(t, report.Autoscalers[0].Row, "ever ran so few")
	wantSaid(t, report.Autoscalers[0].Row, "overloaded under 0.5% of the time")
}

func TestWhatThePodsCannotDoBoundsTheTuning(t *testing.T) {
	tuned := func(values, templates string) (float64, recommend.Scaling) {
		chart := load(t, values, templates)
		past, _ := cluster(chart.Render(), 200, appUses(daily(3, 0.02, 1)))
		return settled(advise(t, chart, past, recommend.Options{}))
	}
	large := scaledValues("2", 60, 2, 5)
	if cores, _ := tuned(large, scaledWeb(cpuMetric)); cores >= 2 {
		t.Errorf("pods that may share a node keep %g cores", cores)
	}
	for _, apart := range []string{
		"          ports: [{containerPort: 80, hostPort: 80}]",
		"      affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: zone, labelSelector: {}}]}}",
	} {
		if cores, scaling := tuned(large, deployment("web", fromValues("web"), apart)+autoscaler(cpuMetric)); cores != 2 || scaling.MaxReplicas > 6 {
			t.Errorf("pods that need a node each get %g cores and %+v", cores, scaling)
		}
	}
	guaranteed := "web: {limits: {cpu: 1, memory: 256Mi}, requests: {cpu: 1, memory: 256Mi}}\ntarget: 50\nleast: 2\nmost: 20\n"
	if _, scaling := tuned(guaranteed, scaledWeb(cpuMetric)); scaling.CPUUtilization != 70 {
		t.Errorf("Guaranteed pods get %+v", scaling)
	}
	const budget = "---\napiVersion: policy/v1\nkind: PodDisruptionBudget\nmetadata: {name: web}\nspec: {minAvailable: 80%, selector: {}}\n"
	if _, scaling := tuned(scaledValues("1", 70, 6, 20), scaledWeb(cpuMetric)+budget); scaling.MinReplicas < 5 {
		t.Errorf("no node can be drained under %+v", scaling)
	}
}

func TestFarFewerPodsKeepTheirMemoryLimit(t *testing.T) {
	for least, wantLimit := range map[int]string{2: "288Mi", 10: "1Gi"} {
		values := strings.Replace(scaledValues("1", 70, least, 20), "384Mi", "1Gi", 1)
		chart := load(t, values, scaledWeb(cpuMetric))
		past, _ := cluster(chart.Render(), 200, appUses(series(func(minute int) float64 { return map[bool]float64{true: 5, false: 0.5}[minute%1440 < 600] })))
		report := advise(t, chart, past, recommend.Options{})
		_, scaling := settled(report)
		if limit := report.Containers[0].Proposed.Limits.Memory().String(); limit != wantLimit {
			t.Errorf("from a minimum of %d to %+v, the limit is %s", least, scaling, limit)
		}
	}
}

func TestAPodThatMayHaveOneThreadCanStillScale(t *testing.T) {
	for _, values := range []string{scaledValues("2", 45, 2, 20), scaledValues("1400m", 60, 2, 20)} {
		report := closeLoop(t, values, scaledWeb(cpuMetric), 200, appUses(daily(6, 0.02, 1)), appUses(daily(6, 0.02, 2)))
		const tolerance = 1.1
		if cores, scaling := settled(report); len(report.Patch) == 0 || tolerance*cores*float64(scaling.CPUUtilization)/100 >= 1 {
			t.Errorf("with %v, no pod is added before each uses a whole core", report.Patch)
		}
	}
}

func TestAMinimumThatWasJustRaisedStands(t *testing.T) {
	past, _ := cluster(load(t, scaledValues("500m", 70, 2, 40), scaledWeb(cpuMetric)).Render(), 200, appUses(daily(2, 0.02, 1)))
	report := advise(t, load(t, scaledValues("500m", 70, 20, 40), scaledWeb(cpuMetric)), past, recommend.Options{})
	if _, scaling := settled(report); scaling.MinReplicas != 20 {
		t.Errorf("got %+v", scaling)
	}
	wantSaid(t, report.Autoscalers[0].Row, "raised in the last week")
}

func TestAFarSmallerFullScaleIsSaid(t *testing.T) {
	chart := load(t, scaledValues("2", 70, 4, 10), scaledWeb(cpuMetric))
	past, _ := cluster(chart.Render(), 200, appUses(daily(0.5, 0.02, 1)))
	wantSaid(t, advise(t, chart, past, recommend.Options{}).Autoscalers[0].Row, "down from 20")
}

func TestBurstyLoadIsNamedAndGrowsNoPod(t *testing.T) {
	bursts := appUses(series(func(minute int) float64 { return map[bool]float64{true: 14, false: 1}[minute%40 == 20] }))
	report := closeLoop(t, scaledValues("500m", 70, 2, 200), scaledWeb(cpuMetric), 200, bursts, bursts)
	row := report.Autoscalers[0]
	if cores, _ := settled(report); cores > 0.5 || !row.TooBursty || row.FullScale.Proposed.Cores > 100 || row.FullScale.Current.Cores != 100 {
		t.Errorf("%v reserves %+v at full scale", report.Patch, row.FullScale)
	}
	wantSaid(t, row.Row, "too bursty for an HPA")
}

func TestLargerPodsDoNotMultiplyFullScale(t *testing.T) {
	chart := load(t, scaledValues("250m", 50, 1, 200), scaledWeb(cpuMetric))
	row := advise(t, chart, webUsed(steady("app", 2.3, 200)), recommend.Options{}).Autoscalers[0]
	if full := row.FullScale; full.Current.Cores != 50 || math.Abs(full.Proposed.Cores-50) > 3 {
		t.Errorf("full scale is %+v with %+v", full, row.Proposed)
	}
	wantSaid(t, row.Row, "full scale reserves about what it did")
}

func TestMoreOverloadIsSaid(t *testing.T) {
	spikes := daily(4, 0.02, 1)
	for minute := 200; minute < minutes; minute += 500 {
		spikes[minute] *= 1.6
	}
	report := closeLoop(t, scaledValues("500m", 40, 2, 60), scaledWeb(cpuMetric), 200, appUses(spikes), appUses(spikes))
	wantSaid(t, report.Autoscalers[0].Row, "up from 0")
}

func TestWarmupIsNotDemand(t *testing.T) {
	chart := load(t, scaledValues("1", 60, 3, 12), scaledWeb(cpuMetric))
	past, _ := cluster(chart.Render(), 200, appUses(daily(2, 0.02, 1)))
	app := &past.Workloads[0].Containers[0]
	app.CPUWarmup, app.WarmupWork, app.StartupCPU = level(0), 150, 1.9
	for _, minute := range []int{400, 401, 3000, 3001} {
		app.CPUWarmup[minute] = 8
		app.CPUTotal[minute] += 8
	}
	report := advise(t, chart, past, recommend.Options{})
	row := report.Autoscalers[0]
	if slices.Max(row.Plot.Demand) > 3.3 || row.FullScale.Proposed.Cores > 12 {
		t.Errorf("the demand peaks at %g, and %v is proposed", slices.Max(row.Plot.Demand), report.Patch)
	}
	wantSaid(t, row.Row, "150 core-seconds")
}

func TestTheAppDoesNotLiveOnItsProxysRequest(t *testing.T) {
	chart := load(t, scaledValues("500m", 50, 2, 20), scaledWeb(cpuMetric))
	past, _ := cluster(chart.Render(), 200, map[string]history.Series{"app": daily(2, 0.03, 1), "proxy": daily(0.2, 0, 1)})
	past.Workloads[0].Containers[1].CPURequest = level(0.5)
	report := advise(t, chart, past, recommend.Options{})
	if above := report.Containers[0].Evidence.Proposed.CPUAboveRequest; above > 0.01 {
		t.Errorf("with %v the app is above its request %.0f%% of the time", report.Patch, 100*above)
	}
}

func TestAMemoryTargetThatNeverScalesIn(t *testing.T) {
	const memory = "{type: Resource, resource: {name: memory, target: {type: Utilization, averageUtilization: 70}}}"
	chart := load(t, scaledValues("50m", 80, 2, 10), scaledWeb(memory))
	run := func(replicas history.Series) *recommend.Report {
		return advise(t, chart, webUsed(spread("app", level(0.1), replicas, 0.76*256)), recommend.Options{})
	}
	stuck := run(level(6))
	wantSaid(t, stuck.Autoscalers[0].Row, "never scale in")
	if request := stuck.Containers[0].Proposed.Requests.Memory().Value(); 0.76*256*mebibyte/float64(request) > 0.7*2/3 {
		t.Errorf("a request of %dMi does not let it go back to two replicas", request/mebibyte)
	}
	if row := run(series(func(minute int) float64 { return float64(4 + minute/300%3) })).Autoscalers[0]; strings.Contains(fmt.Sprint(row.Notes), "scale in") {
		t.Errorf("an autoscaler that did scale in draws %q", row.Notes)
	}

	verdicts := recommend.Verdicts(chart.Render(), webUsed(spread("app", level(0.4), level(10), 0.9*256)), recommend.Options{})
	if last := verdicts[len(verdicts)-1]; last.Rule != "hpa-at-maximum" || !strings.Contains(last.Help, "raise the memory request") {
		t.Errorf("lint says %+v", last)
	}
}

func TestPodsAreSizedForWhatARequestsTargetAllows(t *testing.T) {
	chart := load(t, strings.Replace(scaledValues("1", 80, 4, 40), "384Mi", "1Gi", 1), scaledWeb(requestsMetric))
	atMinimum := advise(t, chart, webUsed(spread("app", level(0.4), level(4), 200)), recommend.Options{})
	wantRows(t, atMinimum, "keep")
	wantSaid(t, atMinimum.Containers[0].Row, "hardly left its minimum")

	rush := func(during, otherwise float64) history.Series {
		return series(func(minute int) float64 { return map[bool]float64{true: during, false: otherwise}[minute%1440 < 45] })
	}
	if cores, _ := settled(advise(t, chart, webUsed(spread("app", rush(3.6, 0.4), rush(6, 4), 200)), recommend.Options{})); cores != 0.6 {
		t.Errorf("pods that used 600m at the target get %g cores", cores)
	}
}

func TestMinutesAtZeroCountInMeans(t *testing.T) {
	templates := deployment("web", fromValues("web"), "") + strings.Replace(scaledObject, "type: cpu", "type: redis", 1)
	chart := load(t, scaledValues("1", 5, 0, 20), templates)
	awake := func(minute int) bool { return minute%120 < 60 }
	past := webUsed(during(0.9, 200, awake))
	for _, record := range []history.Series{nil, series(func(minute int) float64 { return map[bool]float64{true: 1}[awake(minute)] })} {
		past.Workloads[0].Replicas = record
		if report := advise(t, chart, past, recommend.Options{}); report.Reserved.Current.Cores != 0.5 || report.Autoscalers[0].Usage.MeanReplicas != 0.5 {
			t.Errorf("it reserves %+v with %+v", report.Reserved.Current, report.Autoscalers[0].Usage)
		}
	}
}

func TestThePolicyBoundsAnAutoscaler(t *testing.T) {
	options := recommend.Options{Policy: recommend.Policy{MinReplicas: 3, MaxTarget: 75, Overrides: []recommend.Override{{Workload: "web", MaxTarget: 62}}}}
	for metric, want := range map[string]int32{cpuMetric: 62, requestsMetric: 0} {
		values := scaledValues("500m", 80, 2, 40)
		past, _ := cluster(load(t, values, scaledWeb(cpuMetric)).Render(), 200, appUses(daily(4, 0.05, 1)))
		report := advise(t, load(t, values, scaledWeb(metric)), past, options)
		if _, scaling := settled(report); scaling.MinReplicas != 3 || scaling.CPUUtilization != want {
			t.Errorf("got %+v", scaling)
		}
		wantSaid(t, report.Autoscalers[0].Row, "the least that the policy allows")
	}
	if err := (recommend.Policy{MaxTarget: 1}).Validate(); err == nil {
		t.Error("a target of 1% is taken")
	}
}

func TestAdviceAgreesWithCapacityOnBusyNodes(t *testing.T) {
	nodes, err := os.ReadFile("../charts-testdata/capacity/cluster-busy.yaml")
	if err != nil {
		t.Fatal(err)
	}
	options, past := withCluster(t, string(nodes)), pastOf(used("Deployment", "api", spread("app", level(71*0.068), level(71), 90)))
	values, templates := scaledValues("100m", 70, 10, 100), strings.ReplaceAll(scaledWeb(cpuMetric), ": web", ": api")
	warnings := func(release *render.Release) []capacity.Answer {
		answers := capacity.NewPlan(release, capacity.Options{Cluster: options.Facts.Cluster}).Report(capacity.Prices{}).Answers
		return slices.DeleteFunc(answers, func(a capacity.Answer) bool {
			return a.Topic != capacity.TopicAutoscaling || a.Severity == capacity.Info
		})
	}
	chart := load(t, values, templates)
	report, want := advise(t, chart, past, options), warnings(chart.Render())[0].Figures
	if cores, scaling := settled(report); cores != want.CPURequest || scaling.CPUUtilization != want.Utilization || scaling.MinReplicas != 10 {
		t.Errorf("recommend advises %v, and capacity %+v", report.Patch, want)
	}
	chart = load(t, applied(t, values, report), templates)
	if again, left := advise(t, chart, past, options), warnings(chart.Render()); len(again.Patch)+len(left) > 0 {
		t.Errorf("after %v, recommend advises %v and capacity %v", report.Patch, again.Patch, left)
	}
}

func TestToleranceCountsOnlyWhereTheServerKeepsIt(t *testing.T) {
	release := load(t, scaledValues("500m", 80, 2, 40), scaledWeb(cpuMetric)+"  behavior: {scaleUp: {tolerance: 0.5}}\n").Render()
	past, _ := cluster(release, 200, appUses(daily(4, 0, 1)))
	for minor, wantOverload := range map[uint]bool{34: false, 35: true} {
		release.KubeVersion = version.MajorMinor(1, minor)
		report, err := recommend.Recommend(nil, release, past, recommend.Options{})
		if err != nil || report.Autoscalers[0].Evidence.Current.MinutesOverloaded > 0 != wantOverload {
			t.Errorf("1.%d: %+v, %v", minor, report.Autoscalers[0].Evidence, err)
		}
	}
}

func TestAnAutoscalerIsNotCutOnHistoryThatHidesItsDemand(t *testing.T) {
	// Twelve pods, the minimum, are busy by day and idle at night.
	perPod := func(day float64) float64 { return 0.22 + 0.18*math.Sin(2*math.Pi*day) }
	app := func(changes ...func(*history.Container)) history.Container {
		c := twoWeeks(perPod, always(200), changes...)
		c.Running = byDay(func(day float64) float64 { return 12 + 0*float64(c.CPUBusiest[int(day*slotsADay+0.5)]) })
		c.CPUTotal = byDay(func(day float64) float64 { return 12 * float64(c.CPUBusiest[int(day*slotsADay+0.5)]) })
		return c
	}
	ended := func(c *history.Container) {
		c.CPUBusiest = byDay(func(day float64) float64 { return stepAt(8, perPod(day), math.NaN())(day) })
		c.MemoryPeak = inBytes(stepAt(8, 200, math.NaN()))
	}
	crashing := func(c *history.Container) { c.Restarts = slices.Repeat([]time.Time{onDay(12)}, 1000) }
	unscraped := used("Deployment", "web", app())
	unscraped.Replicas = byDay(always(30))
	withLog := deployment("web", fromValues("web"), "        - {name: log, image: log, resources: {requests: {cpu: 500m}}}") + autoscaler(cpuMetric)

	for _, test := range []struct {
		name, templates string
		past            history.Workload
		says            string
	}{
		{"whole history", scaledWeb(cpuMetric), used("Deployment", "web", app()), ""},
		{"history that ended", scaledWeb(cpuMetric), used("Deployment", "web", app(ended)), "its history ended days ago"},
		{"a crash loop", scaledWeb(cpuMetric), used("Deployment", "web", app(crashing)), "it has not run for long at a time"},
		{"most pods are not scraped", scaledWeb(cpuMetric), unscraped, "some of its pods have no usage"},
		{"only a sidecar has history", withLog, used("Deployment", "web", app(func(c *history.Container) { c.Name = "log" })), "Container app has too little history"},
	} {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			report := advise(t, load(t, scaledValues("500m", 80, 12, 40), test.templates), fortnightOf(test.past), recommend.Options{})
			cores, scaling := settled(report)
			if isCut := cores < 0.5 || scaling.MinReplicas < 12 || scaling.MaxReplicas < 40 || scaling.CPUUtilization > 80; isCut != (test.says == "") {
				t.Errorf("got %g cores and %+v", cores, scaling)
			}
			wantSaid(t, report.Autoscalers[0].Row, test.says)
		})
	}
}
