package run

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/chartfit/chartfit/cmd/internal/estate"
	"github.com/chartfit/chartfit/cmd/internal/report"
	"github.com/chartfit/chartfit/cmd/internal/safefile"
	"github.com/chartfit/chartfit/recommend/history"
)

// Record saves the history of all selected releases in one file, and says what it holds.
func (r *Runner) Record(path string) (summary string, err error) {
	repository := safefile.Confine(path, r.Repository)
	// A long read should not end in a refusal that was certain from the start.
	if err := checkRecordingPath(path, repository); err != nil {
		return "", err
	}
	if r.options.History.Until.IsZero() {
		r.options.History.Until = time.Now() // so that the parts of an environment can be joined
	}
	parts, err := r.recordedParts()
	if err != nil {
		return "", err
	}
	var fullest *history.History
	found, missing := 0, 0
	for _, name := range slices.Sorted(maps.Keys(parts)) {
		part := parts[name]
		if found, missing = found+len(part.Workloads), missing+len(part.Missing); fullest == nil || len(part.Workloads) > len(fullest.Workloads) {
			fullest = part
		}
	}
	if found == 0 {
		what := "any release"
		if len(r.Releases) == 1 {
			what = r.Releases[0].String()
		}
		return "", fmt.Errorf("no workload of %s has any usage, so %s was not written", what, path)
	}
	var recording bytes.Buffer
	if err := history.EncodeParts(&recording, parts); err != nil {
		return "", err
	}
	return fmt.Sprintf("Recorded %d of %s to %s (%d KiB): %s, with usage in %.0f%% of that time.", found, report.Plural(found+missing, "workload"),
		path, (recording.Len()+1023)/1024, describeWindow(fullest), 100*fullest.Coverage()), safefile.Write(path, recording.Bytes(), repository)
}

// recordedParts joins the releases' histories by environment.
func (r *Runner) recordedParts() (map[string]*history.History, error) {
	subjects, err := r.readRequiredHistory()
	if err != nil {
		return nil, err
	}
	var failed []Failure
	byEnvironment := map[string][]*history.History{}
	for _, s := range subjects {
		u := r.usage[s.Key]
		if u.History == nil {
			failed = append(failed, Failure{s.Release, u.err})
			continue
		}
		for _, missing := range u.Missing {
			r.options.Notice(u.Explain(missing))
		}
		byEnvironment[s.Environment] = append(byEnvironment[s.Environment], u.History)
	}
	if len(byEnvironment) == 0 {
		return nil, firstCause(failed)
	}
	for _, failure := range failed {
		r.Noticef("%s is not recorded: %s", failure.Release, failure.Reason())
	}
	parts := map[string]*history.History{}
	for name, histories := range byEnvironment {
		if parts[name], err = history.Join(histories[0], histories[1:]...); err != nil {
			return nil, fmt.Errorf("the releases of %s cannot share a recording: %w", cmp.Or(name, "this run"), err)
		}
	}
	return parts, nil
}

// checkRecordingPath also keeps a slip such as --to values.yaml from destroying that file.
func checkRecordingPath(path, repository string) error {
	if path == "" || estate.IsPipe(path) {
		return errors.New("record needs --to FILE")
	}
	if _, err := safefile.Resolve(path, repository); err != nil {
		return err
	}
	if info, err := os.Stat(path); err == nil && info.Size() > 0 {
		if _, err := decodeFile(path); errors.Is(err, history.ErrNotRecording) {
			return fmt.Errorf("%s exists and is not a recording: remove it, or choose another --to", path)
		}
	}
	return nil
}
