package run

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/prometheus/common/model"

	"github.com/chartfit/chartfit/cmd/internal/safefile"
	"github.com/chartfit/chartfit/recommend/history"
)

func (r *Runner) openRecording(path string, options history.Options) (map[string]*history.History, error) {
	if err := safefile.CheckLink(path, r.Repository); err != nil {
		return nil, fmt.Errorf("cannot read the recording %s: %w", path, err)
	}
	parts, err := decodeFile(path)
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, fmt.Errorf("cannot read the recording %s: %w", path, cause.Err)
	}
	for _, name := range slices.Sorted(maps.Keys(parts)) {
		err = cmp.Or(err, r.checkRecordingFits(parts[name], options))
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return parts, nil
}

func decodeFile(path string) (map[string]*history.History, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return history.DecodeParts(file)
}

// partFor names the part of a recording that holds an environment's usage.
func partFor(parts map[string]*history.History, environment, path string) (string, error) {
	names := slices.Sorted(maps.Keys(parts))
	switch {
	case parts[environment] != nil:
		return environment, nil
	case parts[""] != nil || environment == "" && len(names) == 1:
		return names[0], nil
	}
	return "", fmt.Errorf("%s holds the history of %s, and none of the environment %q", path, strings.Join(names, ", "), environment)
}

// checkRecordingFits refuses flags that ask for part of a recording. Its percentiles are over all
// replicas' samples, which it no longer has, so no part gives the answer that the server would.
// The configuration's window and selector are for the server, and do not count here.
func (r *Runner) checkRecordingFits(recorded *history.History, options history.Options) error {
	given := r.Query().History.Given
	if given.Selector != "" && !recorded.HasSelector(options.Selector) {
		return fmt.Errorf("a recording keeps no labels, and this one was made with %s: record again with this --selector",
			cmp.Or(recorded.Selector, "no selector"))
	}
	length := recorded.End.Sub(recorded.Start)
	window, until := length, recorded.End
	if !options.Until.IsZero() {
		until = options.Until
	}
	if given.Window != "" {
		window = options.Window
	}
	holds := "the recording holds " + describeWindow(recorded)
	// The reader rounds the end down and the length up, each by less than a step.
	if until.Before(recorded.End) || until.Add(-window).Sub(recorded.Start) >= 2*recorded.Step {
		return fmt.Errorf("%s and can only be used whole: drop --window and --until, or record again with them", holds)
	}
	if window >= length+recorded.Step {
		r.Noticef("%s, which is less than --window asks for", holds)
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
