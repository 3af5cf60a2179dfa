package run

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/prometheus/common/model"

	"github.com/chartfit/chartfit/cmd/internal/estate"
	"github.com/chartfit/chartfit/cmd/internal/run/job"
	"github.com/chartfit/chartfit/recommend/history"
	"github.com/chartfit/chartfit/render"
)

// HistoryOptions are what the command line says about every source of history.
type HistoryOptions struct {
	// Login is used for every server, and has no URL. HasLogin is true if it holds credentials.
	Login    history.Server
	HasLogin bool
	// Service names the cluster's metrics store, under --live. Proxy reaches it, once it is found.
	Service string
	Proxy   http.RoundTripper
	// Until is zero for now.
	Until time.Time
	// Missing is the error for a release that has no source, where a command needs one.
	Missing error
}

func (o HistoryOptions) optionsOf(source estate.HistorySource) (history.Options, error) {
	options := history.Options{Selector: source.Selector, Until: o.Until}
	if source.Window != "" {
		window, err := model.ParseDuration(source.Window)
		if options.Window = time.Duration(window); err != nil || window <= 0 {
			return options, fmt.Errorf("the window %q is not a duration in whole units, such as 14d, 36h or 1d12h", source.Window)
		}
	}
	return options, nil
}

func (o HistoryOptions) serverOf(source estate.HistorySource) (history.Server, error) {
	server := o.Login
	switch server.URL = source.Prometheus; {
	case o.Proxy != nil: // the kubeconfig is then the only login
		return history.Server{URL: server.URL, Headers: server.Headers, Timeout: server.Timeout, Proxy: o.Proxy}, nil
	case source.FromRepository && o.HasLogin:
		return server, errors.New("credentials are never sent to a URL from the configuration file: give the URL with --prometheus or $CHARTFIT_PROMETHEUS_URL")
	}
	return server, nil
}

// releaseUsage is the history of one release, or why there is none.
type releaseUsage struct {
	*history.History
	targets []history.Target
	err     error
}

// readHistory fills r.usage for the subjects that have a source. It reads each source once.
func (r *Runner) readHistory(subjects []job.Subject) error {
	unrendered := slices.DeleteFunc(slices.Clone(subjects), func(s job.Subject) bool { return s.Skipped == "" })
	subjects = slices.DeleteFunc(slices.Clone(subjects), func(s job.Subject) bool {
		_, known := r.usage[s.Key]
		return known || s.Skipped != "" || !s.History.IsSet()
	})
	usage := make([]releaseUsage, len(subjects))
	err := r.Each("listed", len(subjects), func(i int) error {
		listed, err := Do(r, job.Workloads, subjects[i].Release, subjects[i])
		usage[i] = releaseUsage{targets: listed.Targets, err: err}
		return nil
	})
	if err != nil {
		return err
	}
	var sources []estate.HistorySource
	readers := map[estate.HistorySource][]job.Subject{}
	for i, s := range subjects {
		if r.usage[s.Key] = usage[i]; usage[i].err != nil {
			unrendered = append(unrendered, s)
			continue
		}
		if readers[s.History] == nil {
			sources = append(sources, s.History)
		}
		readers[s.History] = append(readers[s.History], s)
	}
	for _, source := range sources {
		r.readSource(source, readers[source], unrendered)
	}
	return r.ctx.Err()
}

// readSource reads a source for all its readers. A recording may have a part for each environment. Where two
// environments have the same workload in the same part, neither gets any history.
func (r *Runner) readSource(source estate.HistorySource, readers, unrendered []job.Subject) {
	parts, readErr := r.open(source, readers)
	type claim struct {
		part     string
		workload render.ObjectID
	}
	claims, partOf := map[claim][]job.Subject{}, map[string]string{}
	for _, s := range readers {
		u := r.usage[s.Key]
		if u.err = readErr; u.err == nil {
			partOf[s.Key], u.err = partFor(parts, s.Environment, source.Recording)
		}
		if u.err == nil {
			u.History = parts[partOf[s.Key]].For(u.targets)
			for _, target := range u.targets {
				c := claim{partOf[s.Key], target.Workload}
				claims[c] = append(claims[c], s)
			}
		}
		r.usage[s.Key] = u
	}
	for _, s := range readers {
		u, part := r.usage[s.Key], partOf[s.Key]
		if u.err != nil {
			continue
		}
		for _, note := range u.Notes {
			r.options.Notice(note)
		}
		// A release of the same name that is skipped, or does not render, most likely has the same workloads.
		var namesakes []job.Subject
		for _, other := range unrendered {
			if part == "" && other.History == source && other.Name == s.Name && other.Namespace == s.Namespace {
				namesakes = append(namesakes, other)
			}
		}
		for _, workload := range u.Workloads {
			rivals := slices.Concat(claims[claim{part, workload.Workload}], namesakes)
			if at := slices.IndexFunc(rivals, func(other job.Subject) bool { return other.Environment != s.Environment }); at >= 0 {
				r.usage[s.Key] = releaseUsage{err: ambiguousError{s.Environment, rivals[at].Environment, workload.Workload}}
				break
			}
		}
	}
}

// ambiguousError is about usage that two environments would each take for their own.
type ambiguousError struct {
	environment, other string
	workload           render.ObjectID
}

func (e ambiguousError) Error() string {
	return fmt.Sprintf("the environments %q and %q both have %s in the namespace %s, and the history cannot tell whose it is: pick one with --env, or give each its own `history`",
		e.environment, e.other, e.workload, e.workload.Namespace)
}

// open returns a source's history by environment.
func (r *Runner) open(source estate.HistorySource, readers []job.Subject) (map[string]*history.History, error) {
	options, err := r.options.History.optionsOf(source)
	if err != nil {
		return nil, err
	}
	if source.Recording != "" {
		return r.openRecording(source.Recording, options)
	}
	server, err := r.options.History.serverOf(source)
	if err != nil {
		return nil, err
	}
	var targets []history.Target
	for _, s := range readers {
		targets = append(targets, r.usage[s.Key].targets...)
	}
	const steps = 100
	progress, done := r.options.Progress("Reading history: part", steps), 0
	defer progress.Clear()
	options.Progress = func(share float64) {
		for ; done < int(share*steps); done++ {
			progress.Step()
		}
	}
	all, err := history.Read(r.ctx, server, targets, options)
	return map[string]*history.History{"": all}, err
}

// readOptionalHistory is for a command that can do without. A release that does not render gets none, and the command says why.
func (r *Runner) readOptionalHistory(subjects []job.Subject) error {
	if err := r.readHistory(subjects); err != nil {
		return err
	}
	given := r.Query().History.Given
	for _, s := range subjects {
		u := r.usage[s.Key]
		switch {
		case !s.Selected || s.Skipped != "":
		case !s.History.IsSet() && (given.Window != "" || given.Selector != "" || !r.options.History.Until.IsZero()):
			r.Noticef("--window, --until and --selector do nothing without --prometheus or --history")
		case errors.As(u.err, new(ambiguousError)):
			r.Noticef("%s is checked without history: %v", s, u.err)
		case u.err != nil && u.targets != nil && !errors.As(u.err, new(*RefusedError)):
			return u.err
		case u.History != nil:
			for _, wanted := range u.targets {
				if !slices.ContainsFunc(u.Workloads, func(w history.Workload) bool { return w.Workload == wanted.Workload }) {
					r.Noticef("%s: %s", s, u.Explain(wanted))
				}
			}
		}
	}
	return nil
}

// readRequiredHistory returns the selected releases. It fails if none has a source.
func (r *Runner) readRequiredHistory() ([]job.Subject, error) {
	if !slices.ContainsFunc(r.Releases, func(release estate.Release) bool { return release.History.IsSet() }) {
		return nil, r.options.History.Missing
	}
	subjects, err := r.Subjects(r.Releases)
	if err != nil {
		return nil, err
	}
	for _, s := range subjects {
		if !s.History.IsSet() {
			r.usage[s.Key] = releaseUsage{err: r.options.History.Missing}
		}
	}
	return subjects, r.readHistory(subjects)
}
