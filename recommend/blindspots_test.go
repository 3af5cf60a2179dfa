package recommend_test

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"sigs.k8s.io/yaml"

	"github.com/chartfit/chartfit/recommend"
	"github.com/chartfit/chartfit/recommend/history"
	"github.com/chartfit/chartfit/render"
)

const large = "web: {requests: {cpu: 1, memory: 4Gi}, limits: {memory: 4Gi}}"

func vpa(more string) string {
	return "---\napiVersion: autoscaling.k8s.io/v1\nkind: VerticalPodAutoscaler\nmetadata: {name: web}\nspec: {targetRef: {apiVersion: apps/v1, kind: Deployment, name: web}, " + more + "}\n"
}

func said(report *recommend.Report) string {
	var text strings.Builder
	for _, row := range report.Containers {
		fmt.Fprintln(&text, row.Reasons, row.Notes, row.Risks, row.TemplateEdit)
	}
	fmt.Fprintln(&text, report.Notes, report.Missing)
	return text.String()
}

func TestWhatTheHistoryCannotShow(t *testing.T) {
	type change = func(*history.Container)
	web := func(containers ...history.Container) *history.History {
		return fortnightOf(used("Deployment", "web", containers...))
	}
	calm := func(changes ...change) *history.History { return web(twoWeeks(always(0.2), always(800), changes...)) }
	killsUnseen := func(c *history.Container) { c.KillsVisible = false }
	cached := func(rss float64) change {
		return func(c *history.Container) {
			c.MemoryRSS, c.MemoryCache = inBytes(always(rss)), inBytes(always(4090-rss))
		}
	}
	full := func(day float64) float64 { return 3900 + 190*ripple(day) }
	limited := func(c *history.Container) { c.MemoryLimit = inBytes(always(4096)) }
	nightly := func(days float64) *history.History {
		job := used("CronJob", "report", twoWeeks(func(day float64) float64 { return stepAt(0.01, 1, math.NaN())(math.Mod(day, 1)) }, always(math.NaN()),
			func(c *history.Container) {
				for slot, cores := range c.CPUBusiest {
					c.MemoryPeak[slot] = 400 * mebibyte * cores
				}
			}))
		job.Runs = 40
		past := fortnightOf(job)
		past.Step, past.End = time.Duration(days/14*float64(longSlot)), onDay(days)
		return past
	}
	nodes := func(kind string, hot int) *history.History {
		return fortnightOf(used(kind, "web", twoWeeks(always(0.9), always(700), func(c *history.Container) {
			for n := range 10 {
				pod := history.PodUsage{Name: fmt.Sprint("web-", n), Node: fmt.Sprint("node-", n), Start: start, End: onDay(14), CPUP95: 0.04, MemoryP99: 90 * mebibyte}
				if n < hot {
					pod.CPUP95, pod.MemoryP99 = 0.9, 700*mebibyte
				}
				c.Pods = append(c.Pods, pod)
			}
		})))
	}
	proxy := func(name string) history.Container {
		return twoWeeks(always(0.05), always(60), func(c *history.Container) {
			c.Name, c.CPURequest, c.MemoryRequest, c.MemoryLimit = name, byDay(always(0.5)), inBytes(always(512)), inBytes(always(1024))
		})
	}
	const hook = "name: setup, annotations: {helm.sh/hook: pre-upgrade}"
	plain := webWith("")
	const guaranteed = "web: {requests: {cpu: 2, memory: 4Gi}, limits: {cpu: 2, memory: 4Gi}}"
	const unlimited = "web: {requests: {cpu: 1, memory: 4Gi}}"
	const liveness = "livenessProbe: {tcpSocket: {port: 80}, initialDelaySeconds: 30}"
	withSpec := func(template, spec string) string { return template + "      " + spec + "\n" }
	withReplicas := func(template string) string { return strings.Replace(template, "spec:\n", "spec:\n  replicas: 2\n", 1) }
	running := func(pods func(float64) float64) change {
		return func(c *history.Container) {
			c.Running, c.CPUTotal = byDay(pods), byDay(func(day float64) float64 { return 0.2 * pods(day) })
		}
	}
	byDayAndNight := func(byDay, byNight float64) func(float64) float64 {
		return func(day float64) float64 { return stepAt(0.5, byDay, byNight)(math.Mod(day, 1)) }
	}
	atStarts := func(value float64) func(float64) float64 {
		return func(day float64) float64 { return stepAt(0.005, value, math.NaN())(math.Mod(day, 1)) }
	}
	stored := withSpec(webWith("volumeMounts: [{name: data, mountPath: /data}]"), "volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]")
	started := func(c *history.Container) { c.StartupCPU = 0.2 }
	ranWith := func(cores, since float64, before *history.Resources) change {
		return func(c *history.Container) {
			c.Ran = &history.Ran{Resources: history.Resources{CPURequest: cores, MemoryRequest: 4096 * mebibyte, MemoryLimit: 4096 * mebibyte}, Replicas: 1, Since: onDay(since), Before: before}
		}
	}
	lessCPU := &history.Resources{CPURequest: 0.3, MemoryRequest: 4096 * mebibyte, MemoryLimit: 4096 * mebibyte}
	withInit := web(twoWeeks(always(0.2), always(800)), twoWeeks(atStarts(0.2), atStarts(40), func(c *history.Container) { c.Name = "fetch" }))

	tests := []struct {
		name, values, templates string
		past                    *history.History
		policy                  string
		// want are the rows, with "; " between them. Confidence is that of the first.
		want       string
		confidence recommend.Confidence
		says       string
	}{
		{name: "plain waste is cut, and that is sure", past: calm(), want: "change 230m/0 928Mi/960Mi", confidence: recommend.High},

		{name: "a cache's size holds the limit", values: large + "\nsize: 3gb", templates: webWith("args: [--maxmemory, {{ .Values.size }}]"), past: calm(),
			want: "change 230m/0 1152Mi/4Gi", confidence: recommend.High, says: "With --maxmemory 928mb in the key size ("},
		{name: "and raises one that is too low for it", templates: webWith("args: [-c, shared_buffers=4GB]"), past: calm(), want: "change 230m/0 1536Mi/6Gi"},
		{name: "a setting of the user's", templates: webWith("args: [--block-cache=2048]"), policy: "memorySettings: [{name: block-cache, unit: 1Mi}]", past: calm(),
			want: "change 230m/0 928Mi/2560Mi"},
		{name: "a default heap still holds the peak", values: "web: {requests: {cpu: 1, memory: 4Gi}, limits: {memory: 16Gi}}", templates: webWith("command: [java]"), past: calm(),
			want: "change 230m/0 928Mi/3200Mi", says: "With -XX:MaxRAMPercentage=75, it could be 1088Mi"},
		{name: "so does MongoDB's default cache", values: "web: {}", templates: webWith("command: [mongod]"), past: calm(), want: "change 230m/0 928Mi/2624Mi"},
		{name: "also under a first limit", values: "web: {}", templates: webWith("command: [java]"), past: calm(), want: "change 230m/0 928Mi/3200Mi"},
		{name: "and Node.js's", templates: webWith("command: [node, dist/main]"), past: calm(), want: "change 230m/0 928Mi/1600Mi"},
		{name: "a threshold stays well above the peak", templates: webWith("args: [vm_memory_high_watermark.relative=0.6]"), past: calm(), want: "change 230m/0 928Mi/2016Mi"},
		{name: "two bounds on the whole program do not add up", templates: webWith("args: [GOMEMLIMIT=1GiB, limit_mib=1024]"), past: calm(), want: "change 230m/0 928Mi/1664Mi"},
		{name: "direct memory comes on top of the heap", templates: webWith("args: [-Xmx512m, '-XX:MaxDirectMemorySize=1g']"), past: calm(), want: "change 230m/0 928Mi/1984Mi"},
		{name: "a volume in memory holds a limit, and raises none", past: calm(), want: "change 230m/0 1Gi/4Gi", says: "it may yet fill the 8Gi of volume shm",
			templates: withSpec(webWith("volumeMounts: [{name: shm, mountPath: /dev/shm}]"), "volumes: [{name: shm, emptyDir: {medium: Memory, sizeLimit: 8Gi}}]")},
		{name: "a heap in a Secret of the release holds the limit", past: calm(), want: "change 230m/0 928Mi/2560Mi", says: "held up by -Xmx2g",
			templates: webWith("envFrom: [{secretRef: {name: s}}]") + "\n---\n{apiVersion: v1, kind: Secret, metadata: {name: s}, stringData: {JAVA_OPTS: -Xmx2g}}"},
		{name: "a setting that cannot be read keeps the limit", templates: webWith("env: [{name: JAVA_OPTS, valueFrom: {secretKeyRef: {name: s, key: k}}}]"),
			past: web(twoWeeks(always(0.2), always(300))), want: "change 230m/0 1Gi/4Gi", says: "the variable JAVA_OPTS comes from a Secret"},
		{name: "and so does one that only looks like memory", templates: webWith("args: [--index-cache-size=3GB]"), past: calm(),
			want: "change 230m/0 1Gi/4Gi", says: "--index-cache-size=3GB may be memory"},
		{name: "unless it is small", templates: webWith("args: [--index-cache-size=250MB]"), past: calm(), want: "change 230m/0 928Mi/960Mi"},

		{name: "a raise of this week stands", past: calm(ranWith(1, 12, lessCPU)), want: "change 1/0 928Mi/960Mi", says: "it was raised on 2026-01-13"},
		{name: "and so does one that is not yet deployed", past: calm(ranWith(0.3, 0, nil)), want: "change 1/0 928Mi/960Mi", says: "raised since the last deploy"},
		{name: "an older one does not", past: calm(ranWith(1, 6, lessCPU)), want: "change 230m/0 928Mi/960Mi"},

		{name: "a Guaranteed pod's waste is cut", values: guaranteed, past: calm(), want: "change 230m/230m 960Mi/960Mi"},
		{name: "but not below a daily burst", values: guaranteed, want: "change 1/1 960Mi/960Mi", says: "holds its bursts to 1000m",
			past: web(twoWeeks(func(day float64) float64 { return stepAt(0.005, 1, 0.2)(math.Mod(day, 1)) }, always(800)))},
		{name: "nor below the work of a replica that is away", values: guaranteed, templates: withReplicas(plain), past: calm(running(always(2))),
			want: "change 400m/400m 960Mi/960Mi", says: "while another replica is away"},
		{name: "nor before a start under its probe is seen", values: guaranteed, templates: webWith(liveness), past: calm(), want: "change 2/2 960Mi/960Mi", says: "Restart one pod"},
		{name: "and then as far as the probe allows", values: guaranteed, templates: webWith(liveness), want: "change 800m/800m 960Mi/960Mi", says: "within the 60 s",
			past: calm(func(c *history.Container) { c.StartupCPU, c.WarmupWork = 0.6, 24 })},
		{name: "a long start that is not seen keeps the memory limit", templates: webWith("startupProbe: {tcpSocket: {port: 80}, failureThreshold: 90}"), past: calm(),
			want: "change 230m/0 1Gi/4Gi"},
		{name: "and so does one with stored data", templates: stored, past: calm(), want: "change 230m/0 1Gi/4Gi", says: "stored data to load"},
		{name: "whose first limit has room for a start", values: "web: {}", templates: stored, past: calm(), want: "change 230m/0 928Mi/2432Mi", says: "three times the peak"},
		{name: "until it is seen", templates: stored, past: calm(started), want: "change 230m/0 928Mi/960Mi"},
		{name: "an init container keeps its own limit", values: large + "\ninit: {requests: {cpu: 230m, memory: 256Mi}, limits: {memory: 1Gi}}", past: withInit,
			templates: withSpec(plain, "initContainers: [{name: fetch, image: fetch, resources: {{ toJson .Values.init }}}]"), want: "keep; change 230m/0 928Mi/960Mi"},
		{name: "and does not hold back the app's", templates: withSpec(plain, "initContainers: [{name: fetch, image: fetch, resources: {{ toJson .Values.web }}}]"),
			past: withInit, want: "change 230m/0 928Mi/960Mi; change 230m/0 928Mi/960Mi"},

		{name: "replicas that the release does not set may be an autoscaler's", past: calm(running(always(3))), want: "keep", says: "an autoscaler outside it"},
		{name: "and so may those that pass its count daily", templates: withReplicas(plain), past: calm(running(byDayAndNight(5, 2))), want: "keep"},
		{name: "fewer at night are not", templates: withReplicas(plain), past: calm(running(byDayAndNight(2, 1))), want: "change 230m/0 928Mi/960Mi"},
		{name: "a new workload keeps its limit for a week", past: web(twoWeeks(stepAt(11, math.NaN(), 0.2), stepAt(11, math.NaN(), 200))),
			want: "change 230m/0 1Gi/4Gi", says: "not yet run for a week"},
		{name: "growth under a daily cycle gets room", values: "web: {}", want: "change 230m/0 1152Mi/1312Mi", says: "more for growth",
			past: web(twoWeeks(always(0.2), func(day float64) float64 { return 700 + 20*day + 20*math.Sin(2*math.Pi*day) }))},

		{name: "page cache raises nothing", past: web(twoWeeks(always(0.2), full, cached(400))), want: "change 230m/0 4Gi/4Gi", says: "not raised: it has enough once its page cache is left out"},
		{name: "a store keeps its limit for a cache that is not active", templates: stored, past: calm(started, limited, cached(780)), want: "change 230m/0 1Gi/4Gi", says: "page cache fills it"},
		{name: "and what only writes logs does not", past: calm(limited, cached(780)), want: "change 230m/0 928Mi/960Mi"},
		{name: "memory that is really used gets room", past: web(twoWeeks(always(0.2), full, cached(4000))), want: "change 230m/0 4Gi/4736Mi"},
		{name: "without RSS, what survives at its limit is cache", past: web(twoWeeks(always(0.2), full, limited)), want: "change 230m/0 4Gi/4Gi", confidence: recommend.Medium},
		{name: "a soft limit that is filled", templates: webWith(neverCollect), past: web(twoWeeks(always(0.2), full)), want: "change 230m/0 4Gi/4Gi", says: "its heap would grow"},
		{name: "a soft limit that is pressed on", templates: webWith(softLimit), past: web(twoWeeks(always(0.2), full)), want: "change 230m/0 4Gi/4736Mi"},

		{name: "a young, heavier revision cuts nothing", past: web(twoWeeks(stepAt(13.9, 0.2, 0.5), stepAt(13.9, 300, 900), revisedOn(13.9))),
			want: "keep", confidence: recommend.Medium, says: "a whole day of the revision that began on 2026-01-14 21:36 UTC"},
		{name: "a young one that is no heavier does", past: calm(revisedOn(13.9)), want: "change 230m/0 928Mi/960Mi", confidence: recommend.High},
		{name: "a week's revision sets the requests, and the old peak the limit", past: web(twoWeeks(stepAt(6, 0.8, 0.2), stepAt(6, 800, 300), revisedOn(6))),
			want: "change 230m/0 360Mi/960Mi", says: "in the running revision"},
		{name: "unless it has all but stopped working", past: web(twoWeeks(stepAt(6, 0.2, 0.004), stepAt(6, 800, 90), revisedOn(6))),
			want: "change 230m/0 928Mi/960Mi", confidence: recommend.Medium},
		{name: "a step up is no swing", values: "web: {}", past: web(twoWeeks(always(0.2), stepAt(12, 300, 800))), want: "change 230m/0 928Mi/960Mi", confidence: recommend.Medium},
		{name: "growing CPU", values: "web: {}", past: web(twoWeeks(func(day float64) float64 { return 0.3 + 0.02*day }, always(800))), want: "change 760m/0 928Mi/960Mi", says: "in a week"},
		{name: "one step is no growth", values: "web: {}", past: web(twoWeeks(stepAt(7, 0.1, 0.2), always(800))), want: "change 230m/0 928Mi/960Mi"},

		{name: "a Job keeps its limits", templates: cronJob, past: nightly(14), want: "change 1/0 1Gi/4Gi", says: "35 days"},
		{name: "until a month is seen", templates: cronJob, past: nightly(42), want: "change 1/0 480Mi/496Mi"},
		{name: "but a migration always does", templates: strings.Replace(cronJob, "image: app", "image: flyway", 1), past: nightly(42), want: "change 1/0 1Gi/4Gi"},
		{name: "a hook on a service's key holds back only its limits", templates: plain + workloadOf("Job", hook, ""), past: calm(),
			want: "change 230m/0 928Mi/4Gi; change 230m/0 928Mi/4Gi", says: "Job/setup is a hook"},
		{name: "a monthly CronJob is not looked for under other names", templates: strings.Replace(cronJob, "0 0 * * *", "0 0 28 * *", 1), past: fortnightOf(),
			want: "no-data", says: "had no run in the window"},

		{name: "a VPA owns its numbers", templates: plain + vpa("resourcePolicy: {containerPolicies: [{containerName: '*', maxAllowed: {memory: 512Mi}}]}"), past: calm(),
			want: "keep", says: "maxAllowed.memory of 512Mi is below the 928Mi that it needs"},
		{name: "or some of them", templates: plain + vpa("resourcePolicy: {containerPolicies: [{containerName: app, controlledResources: [memory]}]}"), past: calm(),
			want: "change 230m/0 4Gi/4Gi"},
		{name: "or none", templates: plain + vpa("updatePolicy: {updateMode: 'Off'}"), past: calm(), want: "change 230m/0 928Mi/960Mi"},
		{name: "Istio's annotations are patched", values: large + "\nannotations: {sidecar.istio.io/proxyCPU: 500m, sidecar.istio.io/proxyMemory: 512Mi}",
			past: web(twoWeeks(always(0.2), always(800)), proxy("istio-proxy")), want: "change 230m/0 928Mi/960Mi; change 65m/0 256Mi/0"},
		{name: "and Linkerd's", values: large + "\nannotations: {config.linkerd.io/proxy-cpu-request: '1', config.linkerd.io/proxy-memory-limit: 1Gi}",
			past: web(twoWeeks(always(0.2), always(800)), proxy("linkerd-proxy")), want: "change 230m/0 928Mi/960Mi; change 65m/0 0/512Mi"},

		{name: "one busy node sets only a DaemonSet's limit", values: "web: {requests: {cpu: 200m, memory: 128Mi}, limits: {memory: 256Mi}}",
			templates: workloadOf("DaemonSet", "name: web", ""), past: nodes("DaemonSet", 1), want: "change 55m/0 128Mi/848Mi", says: "web-0 on node node-0 uses 900m"},
		{name: "four of ten are no outliers", values: "web: {}", templates: workloadOf("DaemonSet", "name: web", ""), past: nodes("DaemonSet", 4), want: "change 960m/0 816Mi/848Mi"},
		{name: "any replica may become the primary", values: "web: {}", templates: workloadOf("StatefulSet", "name: web", ""), past: nodes("StatefulSet", 1),
			want: "change 960m/0 816Mi/848Mi", says: "All are sized for the busiest"},

		{name: "unseen kills lower the confidence", past: calm(killsUnseen), want: "change 230m/0 928Mi/960Mi", confidence: recommend.Medium, says: "cannot show OOM kills"},
		{name: "and keep the limit of what restarted", past: calm(killsUnseen, func(c *history.Container) { c.Restarts = []time.Time{onDay(3)} }),
			want: "change 230m/0 1Gi/4Gi", says: "perhaps OOM-killed"},
		{name: "but hold back no first limit", values: "web: {}", past: calm(killsUnseen, func(c *history.Container) { c.Restarts = []time.Time{onDay(3)} }),
			want: "change 230m/0 928Mi/960Mi"},
		{name: "an hour of memory cuts none", past: web(twoWeeks(always(0.2), stepAt(13.95, math.NaN(), 100))), want: "change 230m/0 4Gi/4Gi", confidence: recommend.Low},
		{name: "history that ended cuts nothing", past: web(twoWeeks(stepAt(8, 0.2, math.NaN()), stepAt(8, 100, math.NaN()))), want: "keep", confidence: recommend.Low},
		{name: "a standby keeps its limit", past: web(twoWeeks(always(0.001), always(10))), want: "change 10m/0 1Gi/4Gi", says: "idle throughout"},
		{name: "a crash loop cuts nothing", past: calm(func(c *history.Container) { c.Restarts = slices.Repeat([]time.Time{onDay(1)}, 500) }), want: "keep", confidence: recommend.Low},
		{name: "also where the history holds only its last restarts", want: "keep", confidence: recommend.Low, templates: strings.Replace(withReplicas(plain), "replicas: 2", "replicas: 10", 1),
			past: calm(running(always(10)), func(c *history.Container) { c.Restarts = slices.Repeat([]time.Time{onDay(12)}, 1000) })},
		{name: "its first limit has room", values: "web: {}", want: "change 230m/0 928Mi/2432Mi", says: "three times the peak",
			past: calm(func(c *history.Container) { c.Restarts = slices.Repeat([]time.Time{onDay(1)}, 500) })},
		{name: "one that never gets past its start gets none", values: unlimited, want: "keep",
			past: calm(running(always(0.1)), func(c *history.Container) { c.Restarts = slices.Repeat([]time.Time{onDay(1)}, 1000) })},
		{name: "nor does history that ended", values: unlimited, past: web(twoWeeks(stepAt(8, 0.2, math.NaN()), stepAt(8, 100, math.NaN()))), want: "keep"},
		{name: "nor a standby", values: unlimited, past: web(twoWeeks(always(0.001), always(10))), want: "change 10m/0 24Mi/0"},
		{name: "nor a young, heavier revision", values: unlimited, past: web(twoWeeks(stepAt(13.9, 0.2, 0.5), stepAt(13.9, 300, 900), revisedOn(13.9))), want: "keep"},
		{name: "nor fewer replicas than ran", values: unlimited, templates: withReplicas(plain), past: calm(running(always(6))), want: "change 650m/0 928Mi/0"},
		{name: "memory that reads zero was not measured", past: web(twoWeeks(always(0.2), always(0))), want: "change 230m/0 4Gi/4Gi", confidence: recommend.Low, says: "reads zero"},
		{name: "nor was an RSS of zero", past: web(twoWeeks(always(0.2), full, func(c *history.Container) { c.MemoryRSS = inBytes(always(0)) })), want: "change 230m/0 4Gi/4736Mi"},
		{name: "load that was drained may return", past: web(twoWeeks(stepAt(0.6, 0.7, 0.01), always(800))), want: "change 1/0 928Mi/960Mi", says: "kept it at 700m for hours"},
		{name: "a leak that deploys hide keeps its limit", past: web(twoWeeks(always(0.2), func(day float64) float64 { return 200 + 300*math.Mod(day, 1) })),
			want: "change 230m/0 1Gi/4Gi", says: "Likely leak"},
		{name: "a revision that was rolled back raises nothing", want: "change 230m/0 1Gi/4Gi", says: "was rolled back",
			past: web(twoWeeks(always(0.2), func(day float64) float64 { return stepAt(9.25, stepAt(9, 800, 4000)(day), 800)(day) }, func(c *history.Container) {
				c.Revisions = []history.Revision{{Image: "a", Start: start, End: onDay(9)}, {Image: "b", Start: onDay(9), End: onDay(9.25)}, {Image: "a", Start: onDay(9.25), End: onDay(14)}}
			}))},
		{name: "a heap flag that is far too high is the one to lower", templates: webWith("args: [-Xmx64g]"), past: calm(), want: "change 230m/0 1Gi/4Gi", says: "With -Xmx928m"},
		{name: "a sample that cannot be true", past: calm(func(c *history.Container) { c.MemoryPeak[99], c.MemoryPeak[500] = 1<<50, math.MaxInt64 }),
			want: "change 230m/0 928Mi/960Mi", says: "no container can have used"},
		{name: "a lone spike can be excluded", past: calm(func(c *history.Container) { c.MemoryPeak[slotsADay] = 3000 * mebibyte }),
			want: "change 230m/0 1Gi/4Gi", says: "--exclude 2026-01-01T23:50:00Z/2026-01-02T00:20:00Z"},
		{name: "and then sets nothing", past: calm(func(c *history.Container) { c.MemoryPeak[slotsADay] = 3000 * mebibyte }),
			policy: `overrides: [{container: app, exclude: [{from: "2026-01-01T23:50:00Z", to: "2026-01-02T00:20:00Z"}]}]`, want: "change 230m/0 928Mi/960Mi"},
		{name: "fewer replicas do the work of those that ran", templates: withReplicas(plain), past: calm(running(always(6))), want: "change 650m/0 1Gi/4Gi"},
		{name: "in a StatefulSet too", templates: withReplicas(workloadOf("StatefulSet", "name: web", "")), want: "change 650m/0 1Gi/4Gi",
			past: fortnightOf(used("StatefulSet", "web", twoWeeks(always(0.2), always(800), running(always(6)))))},
		{name: "a placeholder is named", values: "web: {requests: {cpu: '${CPU}'}}", past: calm(), want: "no-values-path 230m/0 928Mi/960Mi", says: `"${CPU}", which is not a quantity`},

		{name: "only raises", values: "web: {requests: {cpu: 100m, memory: 4Gi}}", policy: "only: raises", past: calm(), want: "change 230m/0 4Gi/0"},
		{name: "only cuts", values: "web: {requests: {cpu: 100m, memory: 4Gi}}", policy: "only: cuts", past: calm(), want: "change 100m/0 928Mi/0"},
		{name: "confidence too low for the patch", policy: "minConfidence: high", past: calm(killsUnseen), want: "keep", says: "usage alone gives 230m"},
		{name: "growth", policy: "growth: 2", past: calm(), want: "change 440m/0 928Mi/960Mi"},
		{name: "overrides for other releases", policy: "overrides: [{release: other, keep: true}, {environment: prod, keep: true}]", past: calm(), want: "change 230m/0 928Mi/960Mi"},
		{name: "and for this environment", policy: "overrides: [{environment: 'stag*', keep: true}]", past: calm(), want: "keep"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			options := recommend.Options{Environment: "staging"}
			if err := yaml.UnmarshalStrict([]byte(test.policy), &options.Policy); err != nil {
				t.Fatal(err)
			}
			values, templates := cmp.Or(test.values, large), cmp.Or(test.templates, plain)
			report := advise(t, load(t, values, templates), test.past, options)
			wantRows(t, report, strings.Split(test.want, "; ")...)
			if got := report.Containers[0].Confidence; test.confidence != "" && got != test.confidence {
				t.Errorf("confidence is %s, not %s: %s", got, test.confidence, said(report))
			}
			if !strings.Contains(said(report), test.says) {
				t.Errorf("the report does not say %q: %s", test.says, said(report))
			}
			if again := advise(t, load(t, applied(t, values, report), templates), test.past, options); len(again.Patch) > 0 {
				t.Errorf("after %v, a second run proposes %v", report.Patch, again.Patch)
			}
		})
	}
}

func TestTheLastResizeIsJudgedAndItsThrottlingRelieved(t *testing.T) {
	app := twoWeeks(always(0.17), always(280), revisedOn(12), func(c *history.Container) {
		c.Throttled, c.CPULimit, c.Restarts = byDay(stepAt(12, 0, 0.1)), byDay(stepAt(12, 2, 0.3)), []time.Time{onDay(13)}
		c.Ran = &history.Ran{
			Resources: history.Resources{CPURequest: 0.2, CPULimit: 0.3, MemoryRequest: 352 * mebibyte, MemoryLimit: 400 * mebibyte},
			Replicas:  1, Since: onDay(12), Before: &history.Resources{CPURequest: 1, CPULimit: 2},
		}
	})
	values := "web: {requests: {cpu: 200m, memory: 352Mi}, limits: {cpu: 300m, memory: 400Mi}}"
	report := advise(t, load(t, values, webWith("")), fortnightOf(used("Deployment", "web", app)), recommend.Options{})
	wantRows(t, report, "change 200m/2 352Mi/400Mi")
	row := report.Containers[0]
	before, after := row.LastResize.Before, row.LastResize.After
	if before.Throttled != 0 || after.Throttled != 0.1 || after.Restarts != 1 || after.Hours != 48 || before.Reserved.Cores != 1 || after.Reserved.Cores != 0.2 {
		t.Errorf("before %+v, after %+v", before, after)
	}
	if row.Ran.Drifted || !slices.Equal(row.Plot.Revisions, []recommend.Revision{{Time: onDay(12), Name: "app:2"}}) || row.Risks[0].Kind != recommend.RiskThrottling {
		t.Errorf("ran %+v, revisions %v, risks %v", row.Ran, row.Plot.Revisions, row.Risks)
	}
}

func TestNoHistoryGivesNoVerdicts(t *testing.T) {
	if verdicts := recommend.Verdicts(&render.Release{}, nil, recommend.Options{}); verdicts != nil {
		t.Error(verdicts)
	}
}
