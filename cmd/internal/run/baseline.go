package run

import (
	"errors"

	"github.com/chartfit/chartfit/cmd/internal/baseline"
	"github.com/chartfit/chartfit/cmd/internal/report"
	"github.com/chartfit/chartfit/cmd/internal/verdict"
	"github.com/chartfit/chartfit/cmd/internal/workdir"
)

// Baseline holds the findings that do not fail a run. Its Path is empty if there is none.
type Baseline struct {
	Path    string
	entries []baseline.Entry
	update  bool
}

// OpenBaseline reads the baseline at a path, or else the configuration's. With update, ApplyBaseline will rewrite it.
func (r *Runner) OpenBaseline(path string, update bool) (b Baseline, err error) {
	if b.Path, b.update = path, update; path == "" && r.Config.Baseline != "" {
		b.Path, err = r.Config.Locate(r.Config.Baseline)
		b.Path = workdir.Relative(b.Path)
	}
	switch {
	case err != nil:
	case b.Path != "":
		b.entries, err = baseline.Read(b.Path, r.Repository, update)
	case update:
		err = errors.New("--update-baseline needs --baseline FILE, or baseline in the configuration")
	}
	return b, err
}

// ApplyBaseline takes the known findings out of a verdict. After an update that is all of them.
func (r *Runner) ApplyBaseline(b Baseline, result *verdict.Verdict) error {
	if b.update {
		b.entries = result.UpdatedBaseline(b.entries)
		if err := baseline.Write(b.Path, r.Repository, b.entries); err != nil {
			return err
		}
		r.Noticef("%s now holds %s", b.Path, report.Plural(len(b.entries), "finding"))
	}
	if fixed := result.ApplyBaseline(b.entries); fixed > 0 {
		r.Noticef("%s holds %s that this run did not find; drop them with --update-baseline", b.Path, report.Plural(fixed, "finding"))
	}
	return nil
}
