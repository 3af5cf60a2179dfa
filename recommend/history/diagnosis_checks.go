package history

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

// exporter is what makes a metric.
type exporter int

const (
	cadvisor exporter = iota
	// containerState is kube-state-metrics, or OpenTelemetry's k8s_cluster receiver.
	containerState
	kubeStateMetrics
)

type wantedMetric struct {
	id, subject string
	from        exporter
	// names are today's, and then an older one.
	names []string
	loss  string
	// onlyWhen is set for a metric that a cluster may have no reason to report. impliedBy is the id of what shows that it has one.
	onlyWhen, impliedBy string
	// otelFix switches on what OpenTelemetry has, and leaves off.
	otelFix string
}

var wantedMetrics = []wantedMetric{
	{id: "cpu", subject: "CPU", names: []string{cpuMetric}, loss: "There is no advice."},
	{id: "memory", subject: "memory", names: []string{memoryMetric}, loss: "There is no advice."},
	{id: "rss", subject: "RSS", names: []string{rssMetric}, loss: "Page cache counts as needed memory, so a container that reads many files is sized too large."},
	{id: "page-cache", subject: "page cache", names: []string{"container_memory_cache"}, loss: "Shared memory cannot be told from cache that the kernel would drop."},
	{id: "start-times", subject: "start times", names: []string{"container_start_time_seconds"}, loss: "CPU that is used before the first scrape is missed, so a short Job may show none."},
	{
		id: "cpu-periods", subject: "CPU periods", names: []string{"container_cpu_cfs_periods_total"}, onlyWhen: "a container has a CPU limit", impliedBy: "cpu-limits",
		loss: "A CPU limit that throttles is not noticed, and not raised.",
	},
	{
		id: "throttling", subject: "throttling", names: []string{"container_cpu_cfs_throttled_periods_total"}, onlyWhen: "a container has a CPU limit", impliedBy: "cpu-limits",
		loss: "A CPU limit that throttles is not noticed, and not raised.",
	},
	{
		id: "restarts", subject: "restarts", from: containerState, names: []string{restartsMetric},
		loss: "OOM kills cannot be seen, so a limit that kills is not raised. A container that restarted keeps its memory limit.",
	},
	{
		id: "restart-reasons", subject: "restart reasons", from: containerState, names: []string{lastReasonMetric}, onlyWhen: "a container has restarted", impliedBy: "restarted",
		loss:    "An OOM kill cannot be told from a crash, so a container that restarted keeps its memory limit.",
		otelFix: "In the k8s_cluster receiver, enable k8s.container.status.last_terminated_reason under resource_attributes, and make it a label.",
	},
	{
		id: "exit-reasons", subject: "exit reasons", from: containerState, names: []string{exitReasonMetric}, onlyWhen: "a pod has finished", impliedBy: "job-owners",
		loss:    "A Job's OOM kills cannot be seen, so a limit that kills it is not raised.",
		otelFix: "In the k8s_cluster receiver, enable k8s.container.status.reason under metrics.",
	},
	{
		id: "requests", subject: "requests", from: containerState, names: []string{"kube_pod_container_resource_requests", "kube_pod_container_resource_requests_cpu_cores"},
		loss: "What the pods really had is unknown, so drift goes unseen, and so does an injected sidecar's share of an autoscaler.",
	},
	{
		id: "limits", subject: "limits", from: containerState, names: []string{"kube_pod_container_resource_limits", "kube_pod_container_resource_limits_memory_bytes"},
		onlyWhen: "a container has a limit", loss: "The limit that killed or throttled a container is unknown.",
	},
	{
		id: "autoscalers", subject: "autoscalers", from: containerState, names: []string{replicasMetric, "kube_hpa_status_current_replicas"},
		onlyWhen: "the cluster has an HPA", loss: "Running pods are counted in place of the HPA's own record.",
	},
	{id: "pod-owners", subject: "pod owners", from: kubeStateMetrics, names: []string{"kube_pod_owner"}, loss: ownersLoss},
	{id: "replicaset-owners", subject: "ReplicaSet owners", from: kubeStateMetrics, names: []string{"kube_replicaset_owner"}, onlyWhen: "there is a Deployment", loss: ownersLoss},
	{id: "job-owners", subject: "Job owners", from: kubeStateMetrics, names: []string{"kube_job_owner"}, onlyWhen: "there is a Job", loss: ownersLoss},
	{id: "creation-times", subject: "creation times", from: kubeStateMetrics, names: []string{"kube_pod_created"}, loss: delayLoss},
	{id: "ready-times", subject: "ready times", from: kubeStateMetrics, names: []string{"kube_pod_status_ready_time"}, loss: delayLoss},
}

const (
	ownersLoss = "Pods are matched to workloads by their names, and those that fit two are left out."
	delayLoss  = "An autoscaler's replay assumes how long a pod takes to start."
)

// namesUnder leaves only the name that OpenTelemetry has a metric for, if that naming is in use and has one.
func (w wantedMetric) namesUnder(n naming) []string {
	if at := slices.IndexFunc(w.names, func(name string) bool { return n.metric(name) != name }); at >= 0 {
		return w.names[at : at+1]
	}
	return w.names
}

func (e *diagnoser) scopeOf(wanted wantedMetric) scope {
	switch {
	case wanted.from == cadvisor:
		return e.usage.with(containersOnly...)
	case wanted.from == kubeStateMetrics:
		return e.kube
	case wanted.otelFix != "":
		return e.state.with(matcher{"reason", "!=", ""})
	}
	return e.state
}

// mostOfTheTime is the coverage from which a metric counts as whole.
const mostOfTheTime = 0.9

// judge gives a metric's check its status. seen holds when each metric was seen, by its id.
func (e *diagnoser) judge(check *Check, wanted wantedMetric, seen map[string][]int64) {
	isSeen := func(id string) bool { return len(seen[id]) > 0 }
	hasKube := isSeen("pod-owners") || isSeen("creation-times") || !e.state.otelMetrics && (isSeen("restarts") || isSeen("requests"))
	hasExporter := wanted.from == cadvisor && !e.usage.otelMetrics || wanted.from != cadvisor && hasKube || wanted.from == containerState && e.state.otelMetrics
	switch {
	case check.Coverage >= mostOfTheTime, wanted.onlyWhen != "" && isSeen(wanted.id):
		check.Status = CheckOK
		return
	case isSeen(wanted.id):
		check.Status, check.Loss = CheckPartial, wanted.loss
		check.Fix = "If it is new, the gap closes as it fills the window. Otherwise see why its exporter was not scraped."
		return
	case wanted.onlyWhen != "" && hasExporter && !isSeen(wanted.impliedBy) && (wanted.otelFix == "" || isSeen("restarts")):
		check.Status, check.Loss = CheckUnseen, wanted.loss+" That matters only if "+wanted.onlyWhen+"."
	default:
		check.Status, check.Loss = CheckMissing, wanted.loss
	}
	switch {
	case wanted.from == containerState && e.state.otelMetrics && wanted.otelFix != "":
		check.Fix = wanted.otelFix
	case wanted.from == containerState && e.state.otelMetrics:
		check.Fix = "Keep the k8s_cluster receiver's default metrics switched on."
	case wanted.from == cadvisor && e.usage.otelMetrics && otelMetrics[wanted.names[0]].name != "":
		check.Fix = "Keep the kubeletstats receiver's default metrics switched on."
	case wanted.from == cadvisor && e.usage.otelMetrics:
		check.Fix = "The kubeletstats receiver has no such metric. Scrape the kubelet's /metrics/cadvisor as well, with the prometheus receiver."
	case wanted.from == cadvisor:
		check.Fix = "Stop dropping it from the scrape of cAdvisor. " + keepLists("kubelet.serviceMonitor.cAdvisorMetricRelabelings", "cadvisor", "cadvisor")
	case hasKube:
		check.Fix = "Stop dropping it from kube-state-metrics, which has ready times from version 2.8. " +
			keepLists("kube-state-metrics.metricAllowlist", "kube-state-metrics", "kubestate") + " GKE's managed package has a fixed list, so there run your own."
	default:
		check.Fix = "Install kube-state-metrics and scrape it; in kube-prometheus-stack, that is kubeStateMetrics.enabled."
		if e.usage.otelMetrics && wanted.from == containerState {
			check.Fix = "Add the k8s_cluster receiver to a collector, or scrape kube-state-metrics."
		}
		if len(e.selector) > 0 {
			check.Fix += " If it is there, it lacks a label of the selector."
		}
	}
}

func keepLists(stack, grafana, azure string) string {
	return fmt.Sprintf("The list is %s in kube-prometheus-stack, clusterMetrics.%s.metricsTuning.includeMetrics in Grafana's k8s-monitoring, "+
		"and %s under default-targets-metrics-keep-list in Azure's ama-metrics-settings-configmap.", stack, grafana, azure)
}

// explainNoUsage tells a store that has no usage from one whose usage lacks its labels.
func (e *diagnoser) explainNoUsage(ctx context.Context, d *Diagnosis) error {
	check := Check{ID: "cpu", Subject: "CPU", Name: cpuMetric, Status: CheckMissing, Loss: "There is no advice."}
	var unlabelled string
	var err error
	if !e.hasUsage {
		unlabelled, err = e.findUnlabelled(ctx, span{e.end - hour, e.end})
	}
	switch {
	case e.hasUsage:
		check.Name, check.Fix = e.usage.metric(cpuMetric), "Other namespaces have it, so check --namespace."
	case unlabelled == cpuMetric:
		check.ID, check.Subject, check.Name = "container-label", "container names", "container"
		check.Fix = "cAdvisor leaves that label empty under cri-dockerd. Scrape the kubelet's /metrics/resource as well (kubelet.serviceMonitor.resource " +
			"in kube-prometheus-stack), or move the nodes to containerd. Otherwise, see whether a relabelling drops it."
	case unlabelled != "":
		check.ID, check.Subject, check.Name = "container-label", "container names", "k8s.container.name"
		check.Fix = "Make labels of k8s.namespace.name, k8s.pod.name and k8s.container.name: with otlp.promote_resource_attributes in Prometheus, " +
			"or resource_to_telemetry_conversion.enabled in the collector's exporter."
	default:
		check.Fix = "Scrape the kubelet's /metrics/cadvisor (kubelet.serviceMonitor.cAdvisor in kube-prometheus-stack), or send the container metrics of " +
			"OpenTelemetry's kubeletstats receiver. If that is done, check --until, --selector and the tenant."
	}
	d.Checks = []Check{check}
	return err
}

func (e *diagnoser) checkLength(d *Diagnosis, ran []int64) Check {
	check := Check{ID: "length", Subject: "history", Status: CheckOK}
	check.Coverage = min(1, float64(int64(len(ran))*e.every)/d.End.Sub(d.Start).Seconds())
	check.Found = fmt.Sprintf("%.0f%% of the window", 100*check.Coverage)
	if check.Coverage < mostOfTheTime {
		check.Status, check.Loss = CheckPartial, "Peaks outside the history are not seen. With less than a week, the advice has less confidence."
		check.Fix = "Keep raw samples for the whole window: prometheus.prometheusSpec.retention in kube-prometheus-stack, -retentionPeriod in VictoriaMetrics, " +
			"or --retention.resolution-raw in Thanos, whose downsampled history is not read."
	}
	return check
}

func (e *diagnoser) checkLabels(series []map[string]string) []Check {
	check := func(id, subject, name string, value func(map[string]string) string, loss, fix string) Check {
		c := Check{ID: id, Subject: subject, Name: e.usage.label(name, ""), Status: CheckOK, Found: "label"}
		if !slices.ContainsFunc(series, func(labels map[string]string) bool { return value(labels) != "" }) {
			c.Status, c.Found, c.Loss, c.Fix = CheckMissing, "", loss, fix
		}
		return c
	}
	fixes := []string{
		"Stop dropping it from the scrape of cAdvisor. victoria-metrics-k8s-stack drops id in kubelet.vmScrape.spec.metricRelabelConfigs.",
		"Relabel __meta_kubernetes_node_name or __meta_kubernetes_endpoint_node_name to node in the scrape of cAdvisor.",
	}
	if e.usage.otelMetrics {
		fixes = slices.Repeat([]string{"Add it with the k8sattributes processor, and make it a label. container.id also needs extra_metadata_labels in the kubeletstats receiver."}, 2)
	}
	return []Check{
		check("instance-label", "instances", "id", instanceID, "A restart shows only where the CPU counter falls, and start times cannot be used.", fixes[0]),
		check("image-label", "images", "image", func(labels map[string]string) string { return labels["image"] },
			"A new version of a StatefulSet, DaemonSet or Job is not noticed, so its usage is mixed with the old one's.", fixes[0]),
		check("node-label", "nodes", "node", nodeOf, "A DaemonSet's usage is not compared node by node.", fixes[1]),
	}
}

func (e *diagnoser) checkTiming(samples []cpuSeries) Check {
	check := Check{ID: "timestamps", Subject: "timestamps", Status: CheckOK, Found: "no sign of lag"}
	if slices.ContainsFunc(samples, func(series cpuSeries) bool { return lagShare(series.Samples) > 0 }) {
		check.Status, check.Found = CheckPartial, "the scraper's"
		check.Loss = "Values are up to 20 seconds older than their stamps. chartfit corrects most of that, but CPU may still read up to 10% high."
		check.Fix = "Set honorTimestamps: true on the scrape of cAdvisor; in victoria-metrics-k8s-stack, that is under kubelet.vmScrape.spec."
		if e.usage.otelMetrics {
			check.Fix = "The kubeletstats receiver has no setting for that. Scrape the kubelet's /metrics/cadvisor as well, with the prometheus receiver."
		}
	}
	return check
}

func (e *diagnoser) checkClusters(labels [][]label, samples []cpuSeries) Check {
	check := Check{ID: "clusters", Subject: "clusters", Status: CheckPartial, Loss: "A workload that runs in several clusters gets no advice until one is chosen."}
	if name, values := e.pooledBy(labels); name != "" {
		check.Name, check.Found = name, listOf(values, 4)
		check.Fix = fmt.Sprintf("Give --selector '%s=%s', or history.selector in the configuration.", name, values[len(values)-1])
		return check
	}
	byReplica := map[string][]cpuSeries{}
	for _, series := range samples {
		key := strings.Join([]string{series.Labels["namespace"], series.Labels["pod"], series.Labels["container"]}, "/")
		byReplica[key] = append(byReplica[key], series)
		if err := e.refuseDuplicatePod(byReplica[key]); err != nil {
			check.Found, check.Fix = "several", "The "+err.Error()+"."
			check.Loss = "A workload that runs in several clusters is sized for all of them together, or gets no advice."
			return check
		}
	}
	return Check{ID: check.ID, Subject: check.Subject, Status: CheckOK, Found: "no sign of several"}
}
