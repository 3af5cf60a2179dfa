package rules

import "github.com/chartfit/chartfit/render"

func init() {
	register(Rule{
		ID:       "hpa-replicas-set",
		Severity: Warning,
		Summary:  "a workload sets replicas although an autoscaler steers it",
		Explanation: "Each upgrade puts the chart's number back, whatever the load: Helm 3 resets it and pods are dropped " +
			"until the autoscaler recovers, and Helm 4 fails with a conflict. Print `replicas` only while autoscaling is off.\n\n" +
			"The rule is quiet where an Argo CD Application's `ignoreDifferences` covers the field.",
		Bad:   "spec:\n  replicas: {{ .Values.replicaCount }}",
		Good:  "spec:\n  {{- if not .Values.autoscaling.enabled }}\n  replicas: {{ .Values.replicaCount }}\n  {{- end }}",
		check: checkReplicasLeftUnset,
	})
}

func checkReplicasLeftUnset(p *pass) {
	advice := "each upgrade resets the count under Helm 3, and fails with a conflict under Helm 4; print replicas only while autoscaling is off"
	if p.ArgoCD != nil {
		advice = "Argo CD puts the count back at each sync; print replicas only while autoscaling is off, or add /spec/replicas to ignoreDifferences"
	}
	reported := map[*render.Workload]bool{}
	for _, scaler := range p.Autoscalers {
		workload := scaler.Target
		if workload == nil || workload.Replicas == nil || reported[workload] || workload.MayDiffer(workload.ReplicasPath) {
			continue
		}
		reported[workload] = true
		// The field should not be there, so the template is at fault whichever value it prints.
		origin := workload.NameOrigin(workload.ReplicasPath)
		p.report(p.from(origin, workload.Object, workload.ReplicasPath, "replicas is set to %d although %s scales it", *workload.Replicas, scaler.ObjectID).
			related(scaler.Origin(render.Path{"spec", "scaleTargetRef"})).
			help("%s", advice))
	}
}
