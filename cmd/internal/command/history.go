package command

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"time"

	"github.com/prometheus/common/model"

	"github.com/chartfit/chartfit/cmd/internal/worker"
	"github.com/chartfit/chartfit/recommend/history"
	"github.com/chartfit/chartfit/rules"
)

// readHistory returns the usage of the target's workloads, from a server or a recording. If the
// chart does not render, it says why and returns errFindings.
func (s *session) readHistory(t target) (*history.History, error) {
	source, err := s.historySource(t, true)
	if err != nil {
		return nil, err
	}
	listed, err := runJob(s, workloadsJob, t, t)
	if err != nil {
		return nil, err
	}
	if len(listed.Errors) > 0 {
		return nil, s.refuse(t, listed.Errors)
	}
	return s.loadHistory(source, listed.Targets)
}

// lintHistory is readHistory for a command that can do without. It returns nil if no history was
// asked for, or if the chart does not render, which lint itself reports.
func (s *session) lintHistory(t target) (*history.History, error) {
	source, err := s.historySource(t, false)
	if err != nil {
		return nil, err
	}
	if source.Recording == "" && source.Prometheus == "" {
		if s.flags.IsSet("window") || s.flags.IsSet("until") || s.flags.IsSet("selector") {
			s.noticef("%s: --window, --until and --selector do nothing without --prometheus or --history", t)
		}
		return nil, nil
	}
	listed, err := workloadsJob.Run(s.ctx, s.pool, t)
	if _, stopped := errors.AsType[*worker.StoppedError](err); stopped || len(listed.Errors) > 0 {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	usage, err := s.loadHistory(source, listed.Targets)
	if err != nil {
		return nil, err
	}
	for _, wanted := range listed.Targets {
		if !slices.ContainsFunc(usage.Workloads, func(w history.Workload) bool { return w.Workload == wanted.Workload }) {
			s.noticef("%s: %s", t, usage.Explain(wanted))
		}
	}
	return usage, nil
}

type workloadsResult struct {
	Targets []history.Target
	Errors  []rules.Finding
}

var workloadsJob = worker.Define("workloads", func(t target) (workloadsResult, error) {
	release, err := t.release()
	if err != nil {
		return workloadsResult{}, err
	}
	return workloadsResult{Targets: history.Targets(release), Errors: renderErrors(release)}, nil
})

func (s *session) loadHistory(source historySource, targets []history.Target) (*history.History, error) {
	options, err := s.historyOptions(source)
	if err != nil {
		return nil, err
	}
	var usage *history.History
	if source.Recording != "" {
		usage, err = s.openRecording(source.Recording, targets, options)
	} else {
		usage, err = s.queryPrometheus(source.Prometheus, targets, options)
	}
	if err != nil {
		return nil, err
	}
	for _, note := range usage.Notes {
		s.noticef("%s", note)
	}
	return usage, nil
}

func (s *session) queryPrometheus(url string, targets []history.Target, options history.Options) (*history.History, error) {
	server, err := s.prometheusServer(url)
	if err != nil {
		return nil, err
	}
	const parts = 100
	progress := s.startProgress("Reading history: part", parts)
	defer progress.clear()
	options.Progress = func(share float64) {
		for progress.done < int(share*parts) {
			progress.step()
		}
	}
	return history.Read(s.ctx, server, targets, options)
}

func (s *session) openRecording(path string, targets []history.Target, options history.Options) (*history.History, error) {
	if err := checkLink(path, s.repository); err != nil {
		return nil, fmt.Errorf("cannot read the recording %s: %w", path, err)
	}
	recorded, err := decodeFile(path)
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, fmt.Errorf("cannot read the recording %s: %w", path, cause.Err)
	}
	if err == nil {
		err = s.checkRecordingFits(recorded, options)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return recorded.For(targets), nil
}

func decodeFile(path string) (*history.History, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return history.Decode(file)
}

// checkRecordingFits refuses flags that ask for part of a recording. Its percentiles are over all
// replicas' samples, which it no longer has, so no part gives the answer that the server would.
// The configuration's window and selector are for the server, and do not count here.
func (s *session) checkRecordingFits(recorded *history.History, options history.Options) error {
	if s.flags.IsSet("selector") && !recorded.HasSelector(options.Selector) {
		return fmt.Errorf("a recording keeps no labels, and this one was made with %s: record again with this --selector",
			cmp.Or(recorded.Selector, "no selector"))
	}
	length := recorded.End.Sub(recorded.Start)
	window, until := length, recorded.End
	if !options.Until.IsZero() {
		until = options.Until
	}
	if s.flags.IsSet("window") {
		window = options.Window
	}
	holds := "the recording holds " + describeWindow(recorded)
	// The reader rounds the end down and the length up, each by less than a step.
	if until.Before(recorded.End) || until.Add(-window).Sub(recorded.Start) >= 2*recorded.Step {
		return fmt.Errorf("%s and can only be used whole: drop --window and --until, or record again with them", holds)
	}
	if window >= length+recorded.Step {
		s.noticef("%s, which is less than --window asks for", holds)
	}
	return nil
}

// describeWindow counts in days, as --window usually does.
func describeWindow(h *history.History) string {
	const day = 24 * time.Hour
	length, text := h.End.Sub(h.Start), ""
	if length >= day {
		text = fmt.Sprintf("%dd", length/day)
	}
	if length%day > 0 {
		text += model.Duration(length % day).String()
	}
	return fmt.Sprintf("the %s until %s", text, h.End.Format(time.RFC3339))
}
