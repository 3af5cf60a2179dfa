package rules

import (
	"slices"

	batchv1 "k8s.io/api/batch/v1"

	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/render/lazy"
)

func init() {
	register(Rule{
		ID:       "job-immutable",
		Severity: Note,
		Summary:  "a Job with a fixed name is still there at the next upgrade, which cannot change it",
		Explanation: "While the finished Job exists, any upgrade that gives it a new image, label or setting fails with " +
			"\"field is immutable\". Make it a hook, which Helm creates anew each time, or put `.Release.Revision` in its name.\n\n" +
			"A `ttlSecondsAfterFinished` of up to ten minutes also counts, as does Argo CD's `Replace=true`.",
		Bad:   "kind: Job\nmetadata:\n  name: migrate\nspec:",
		Good:  "kind: Job\nmetadata:\n  name: migrate-{{ .Release.Revision }}\nspec:",
		check: checkJobsReplaceable,
	})
}

var recreatingAnnotation = lazy.Regexp(`Replace=true|Force=true|fluxcd\.io/force`)

func checkJobsReplaceable(p *pass) {
	const shortTTL = 600
	name := render.Path{"metadata", "name"}
	for _, workload := range p.Workloads {
		job, ok := workload.Typed.(*batchv1.Job)
		if !ok || len(p.Charts) == 0 || job.Name == "" || len(workload.Hooks) > 0 || isArgoHook(workload.Object) || recreatingAnnotation().MatchString(workload.Text) {
			continue
		}
		if ttl := job.Spec.TTLSecondsAfterFinished; ttl != nil && *ttl <= shortTTL || nameVaries(workload.Object) {
			continue
		}
		if slices.ContainsFunc(workload.Actions(), func(action render.Action) bool { return action.Field().HasPrefix(render.Path{"spec", "template"}) }) {
			p.report(p.atName(workload.Object, name, "an upgrade that changes this Job's pod fails while the Job exists").
				help("a Job's pod template is immutable; make the Job a hook, or put .Release.Revision in its name"))
		}
	}
}
