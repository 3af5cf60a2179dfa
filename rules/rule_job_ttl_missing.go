package rules

import (
	"slices"
	"strings"
	"text/template/parse"

	batchv1 "k8s.io/api/batch/v1"

	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/render/lazy"
)

func init() {
	register(Rule{
		ID:       "job-ttl-missing",
		Severity: Warning,
		Summary:  "nothing cleans up a Job and its pods",
		Explanation: "Finished pods hold no CPU or memory, but count towards `count/pods` quotas and slow the control plane. " +
			"Set `ttlSecondsAfterFinished`, or give a hook the deletion policy `hook-succeeded`.\n\nOutside a hook, a TTL has a " +
			"price: the next upgrade finds the Job gone and runs it again. " +
			"Argo CD's deletion policy counts too. A hook with a fixed name replaces its last run, so that is only a note.",
		Bad:   "kind: Job\nmetadata:\n  name: migrate\nspec:\n  template:",
		Good:  "kind: Job\nmetadata:\n  name: migrate\nspec:\n  ttlSecondsAfterFinished: 3600\n  template:",
		check: checkJobCleanup,
	})
}

func checkJobCleanup(p *pass) {
	for _, workload := range p.Workloads {
		job, ok := workload.Typed.(*batchv1.Job)
		ttl := workload.JobPath.Child("ttlSecondsAfterFinished")
		if !ok || workload.IsTest() || job.Spec.TTLSecondsAfterFinished != nil || faultHides(workload.Object, ttl) {
			continue
		}
		hook, policies := len(workload.Hooks) > 0, workload.HookDeletePolicies
		if !hook {
			policies = nil // they mean nothing there
		}
		if job.Annotations["argocd.argoproj.io/hook"] != "" {
			hook = true
			policies = slices.Concat(policies, strings.Fields(strings.ReplaceAll(job.Annotations["argocd.argoproj.io/hook-delete-policy"], ",", " ")))
		}
		if slices.Contains(policies, "hook-succeeded") || slices.Contains(policies, "HookSucceeded") {
			continue
		}
		const hookAdvice = "add hook-succeeded to the annotation helm.sh/hook-delete-policy, or set ttlSecondsAfterFinished"
		switch {
		case !hook:
			p.report(p.at(workload.Object, ttl, "nothing deletes this Job or its pods once it has finished").
				help("set ttlSecondsAfterFinished; outside a hook the next upgrade then runs the Job again, " +
					"so if it must not, make it a hook with helm.sh/hook-delete-policy: hook-succeeded"))
		case job.Name == "" || nameVaries(workload.Object):
			p.report(p.at(workload.Object, ttl, "this hook's name changes from run to run, so finished Jobs pile up").help(hookAdvice))
		case len(policies) == 0:
			p.report(p.at(workload.Object, ttl, "this hook's Job and pods stay until its next run").help(hookAdvice).as(Note))
		}
	}
}

var varyingAction = lazy.Regexp(`\.Release\.Revision|\b(rand[A-Z]\w+|uuidv4|now|(sha\d+|adler32)sum)\b|\.Chart\.(App)?Version|\.tag\b`)

// nameVaries reports whether an object's name holds something that is new in each revision or version.
func nameVaries(object *render.Object) bool {
	varies := func(pipe *parse.PipeNode) bool { return varyingAction().MatchString(pipe.String()) }
	return slices.ContainsFunc(object.Actions(), func(action render.Action) bool {
		return slices.Equal(action.Field(), render.Path{"metadata", "name"}) && slices.ContainsFunc(action.Upstream(), varies)
	})
}
