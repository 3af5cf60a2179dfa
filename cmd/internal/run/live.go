package run

import (
	"cmp"
	"errors"
	"slices"

	"github.com/chartfit/chartfit/cmd/internal/estate"
	"github.com/chartfit/chartfit/cmd/internal/live"
	"github.com/chartfit/chartfit/cmd/internal/run/job"
	"github.com/chartfit/chartfit/render"
)

// settleLive answers the lookups of the selected releases. Where a stored chart no longer renders what Helm
// installed, the stored manifests take its place.
func (r *Runner) settleLive() error {
	if err := r.Pull(r.Releases); err != nil {
		return err
	}
	subjects, err := r.Subjects(r.Releases)
	if err != nil {
		return err
	}
	trials, err := r.answerLookups(subjects, func(job.Subject) bool { return true })
	if err != nil {
		return err
	}
	for i, s := range subjects {
		r.SetLookup(i, s.Render.Lookup)
		if why := trials[i].Unlike; s.Installation != nil && why != "" && !r.Query().GivesValues() {
			r.Releases[i] = r.Releases[i].WithoutChart(why)
		}
	}
	return nil
}

// answerOthersLookups does the same for the wanted subjects that run in the live cluster and are not selected.
func (r *Runner) answerOthersLookups(subjects []job.Subject, wanted func(estate.Release) bool) error {
	if r.Query().Live == nil {
		return nil
	}
	_, err := r.answerLookups(subjects, func(s job.Subject) bool {
		_, inCluster := r.selectedBeside[s.Key]
		return inCluster && !s.Selected && wanted(s.Release)
	})
	return err
}

// answerLookups renders the wanted subjects, and gives each the cluster's objects that its templates look up.
// It returns what the last render of each showed.
func (r *Runner) answerLookups(subjects []job.Subject, wanted func(job.Subject) bool) ([]job.TrialResult, error) {
	// What a template finds may lead it to look up more.
	const mostRounds = 5
	var pending []int
	for i, s := range subjects {
		// Argo CD renders with no cluster.
		if wanted(s) && s.Skipped == "" && s.Chart.Kind != estate.Manifests && s.Render.ArgoCD == nil {
			subjects[i].Render.Lookup, pending = []map[string]any{}, append(pending, i)
		}
	}
	trials, asked := make([]job.TrialResult, len(subjects)), make([][]render.LookupCall, len(subjects))
	for round := 0; round < mostRounds && len(pending) > 0; round++ {
		if err := r.Each("rendered", len(pending), func(n int) (err error) {
			i := pending[n]
			if trials[i], err = Do(r, job.Trial, subjects[i].Release, subjects[i]); errors.As(err, new(*RefusedError)) {
				trials[i].Unlike, err = "its chart does not render again: "+err.Error(), nil
			}
			return err
		}); err != nil {
			return nil, err
		}
		var again []int
		for _, i := range pending {
			known := len(subjects[i].Render.Lookup)
			for _, call := range trials[i].Lookups {
				if slices.Contains(asked[i], call) {
					continue
				}
				found, err := r.lookUp(call)
				if err != nil {
					return nil, err
				}
				asked[i], subjects[i].Render.Lookup = append(asked[i], call), withObjects(subjects[i].Render.Lookup, found)
			}
			if len(subjects[i].Render.Lookup) > known {
				again = append(again, i)
			}
		}
		pending = again
	}
	return trials, nil
}

// lookUp asks the cluster each question once.
func (r *Runner) lookUp(call render.LookupCall) (objects []map[string]any, err error) {
	if _, answered := r.lookups[call]; !answered {
		r.lookups[call], err = r.Query().Live.Cluster.Lookup(call)
	}
	return r.lookups[call], err
}

// withObjects adds the objects that a list does not hold yet.
func withObjects(list, more []map[string]any) []map[string]any {
	uid := func(object map[string]any) any { return render.Path{"metadata", "uid"}.Lookup(object) }
	held := map[any]bool{}
	for _, object := range list {
		held[uid(object)] = true
	}
	return append(list, slices.DeleteFunc(slices.Clone(more), func(object map[string]any) bool { return uid(object) != nil && held[uid(object)] })...)
}

// runningIn lists the workloads that a namespace has. It is nil without --live, and for a release that is only what runs.
func (r *Runner) runningIn(release estate.Release) ([]job.Running, error) {
	query, namespace := r.Query().Live, release.InstalledIn()
	if query == nil || !release.Selected || release.Installation != nil && release.Installation.Chart == "" {
		return nil, nil
	}
	if r.running[namespace] == nil {
		workloads, err := query.Cluster.Workloads(namespace)
		if err != nil {
			return nil, err
		}
		r.running[namespace] = []job.Running{}
		for _, w := range workloads {
			r.running[namespace] = append(r.running[namespace], job.Running{ObjectID: w.ObjectID, Replicas: w.Replicas, Resources: w.Resources})
		}
	}
	return r.running[namespace], nil
}

// findStore makes the cluster's own metrics store the source of history, unless the command line names one.
func (o *HistoryOptions) findStore(query *estate.Query, evenEmpty bool) (err error) {
	history := &query.History
	if history.Given.IsSet() || o.Service == "" && (!history.Required || history.DefaultURL != "") {
		return nil
	}
	cluster := query.Live.Cluster
	history.Given.Prometheus, o.Proxy, err = cluster.FindStore(live.StoreQuery{
		Named: o.Service, Near: cmp.Or(query.Render.Namespace, cluster.Namespace), Headers: o.Login.Headers, At: o.Until, EvenEmpty: evenEmpty,
	})
	return err
}
