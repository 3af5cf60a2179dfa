package advice

import (
	"fmt"
	"slices"
	"strings"

	"github.com/chartfit/chartfit/cmd/internal/report"
	"github.com/chartfit/chartfit/recommend"
	"github.com/chartfit/chartfit/rules/capacity"
)

// page is a report put into words, so that text, Markdown and HTML all say the same.
type page struct {
	Title, Window string
	Summary       []string
	Sections      []section
	// Missing explain the workloads that have no history.
	Missing     []string
	SideEffects []string
	Notes       []string
	// Patch is YAML, or empty if nothing changes.
	Patch string
}

// section is one container or autoscaler.
type section struct {
	Title  string
	Status recommend.Status
	// Basis says how much history stands behind it.
	Basis string
	// Risks say what is going wrong now.
	Risks    []string
	Settings []setting
	Facts    []fact
	Evidence []measure
	Charts   []chart
	Notes    []string
	Edit     *recommend.TemplateEdit
	// busiest is true where what is observed is the busiest replica.
	busiest bool
}

// ObservedHeading says whose usage the table shows.
func (s section) ObservedHeading() string {
	if s.busiest {
		return "Busiest replica"
	}
	return "Observed"
}

type setting struct {
	Name, Current, Observed string
	// Proposed is empty for a number that stays.
	Proposed, Why string
}

// measure is how the current and the proposed settings fare on the history.
type measure struct {
	Name, Current string
	// Proposed is empty where nothing is proposed.
	Proposed string
	// Trend is "better" or "worse" where the proposal changes a risk, and otherwise empty.
	Trend string
}

const better, worse = "better", "worse"

var statusWords = map[recommend.Status]string{
	recommend.Change: "change", recommend.Keep: "keep", recommend.NoData: "no data",
	recommend.TooLittleData: "too little data", recommend.NoValuesPath: "change by hand",
}

// StatusText is the status in words.
func (s section) StatusText() string { return statusWords[s.Status] }

func notesOf(row recommend.Row) []string {
	notes := slices.Clone(row.Notes)
	if len(row.SharedWith) > 0 {
		notes = append(notes, "Its values keys also set "+strings.Join(row.SharedWith, "; ")+".")
	}
	return notes
}

func newPage(advice *recommend.Report) (page, error) {
	p := page{
		Title: fmt.Sprintf("Release %s in namespace %s", advice.Release, advice.Namespace),
		Notes: advice.Notes,
	}
	source := "history"
	if advice.Synthetic {
		source = "synthetic history"
	}
	window := advice.End.Sub(advice.Start)
	span := capacity.FormatDuration(window) + " of " + source
	if data := advice.DataEnd.Sub(advice.DataStart); data > 0 && data < window*9/10 {
		span = fmt.Sprintf("%s of %s in a window of %s", capacity.FormatDuration(data), source, capacity.FormatDuration(window))
	}
	p.Window = fmt.Sprintf("%s until %s, profile %s", span, report.Time(advice.End), advice.Profile)
	placed := make([]bool, len(advice.Autoscalers))
	for i, row := range advice.Containers {
		p.Sections = append(p.Sections, containerSection(advice, row))
		if i+1 < len(advice.Containers) && advice.Containers[i+1].ObjectID == row.ObjectID {
			continue
		}
		for j, scaler := range advice.Autoscalers {
			if scaler.Target != nil && *scaler.Target == row.ObjectID && !placed[j] {
				p.Sections, placed[j] = append(p.Sections, autoscalerSection(scaler)), true
			}
		}
	}
	for j, scaler := range advice.Autoscalers {
		if !placed[j] {
			p.Sections = append(p.Sections, autoscalerSection(scaler))
		}
	}
	for _, missing := range advice.Missing {
		p.Missing = append(p.Missing, missing.Hint)
	}
	for _, effect := range advice.SideEffects {
		p.SideEffects = append(p.SideEffects, sideEffect(effect))
	}
	p.Summary = summary(advice, p.Sections)
	if len(advice.Patch) == 0 {
		return p, nil
	}
	var patch strings.Builder
	err := writeValues(&patch, advice)
	p.Patch = patch.String()
	return p, err
}

func sideEffect(effect recommend.SideEffect) string {
	if effect.Variable != "" {
		effect.Field = effect.Variable + " (" + effect.Field + ")"
	}
	if effect.Before == "" && effect.After == "" {
		return fmt.Sprintf("%s, %s", effect.Object, effect.Field)
	}
	return fmt.Sprintf("%s, %s: %s → %s", effect.Object, effect.Field, orNone(effect.Before), orNone(effect.After))
}

func summary(advice *recommend.Report, sections []section) []string {
	if len(sections) == 0 {
		return []string{"The release has no workloads."}
	}
	counts := map[recommend.Status]int{}
	for _, s := range sections {
		counts[s.Status]++
	}
	var parts []string
	for _, status := range []struct {
		recommend.Status
		words string
	}{
		{recommend.Change, "to change"}, {recommend.NoValuesPath, "to change by hand"}, {recommend.Keep, "to keep"},
		{recommend.TooLittleData, "with too little data"}, {recommend.NoData, "with no data"},
	} {
		if n := counts[status.Status]; n > 0 {
			parts = append(parts, fmt.Sprint(n, " ", status.words))
		}
	}
	subjects := report.Plural(len(advice.Containers), "container")
	if len(advice.Autoscalers) > 0 {
		subjects += " and " + report.Plural(len(advice.Autoscalers), "autoscaler")
	}
	return append([]string{subjects + ": " + strings.Join(parts, ", ") + "."}, reservedLines(advice.Reserved)...)
}

func reservedLines(reserved recommend.Comparison[recommend.Reserved]) []string {
	now, then := reserved.Current, reserved.Proposed
	if now == then {
		return nil
	}
	return []string{fmt.Sprintf("Reserved on average: %s, %s.", shift(now.Cores, then.Cores, "cores"), shift(now.GiB, then.GiB, "GiB"))}
}

func shift(from, to float64, unit string) string {
	if amount(from) == amount(to) {
		return amount(from) + " " + unit + " as before"
	}
	text := fmt.Sprintf("%s → %s %s", amount(from), amount(to), unit)
	if from > 0 {
		text += fmt.Sprintf(" (%+.0f%%)", 100*(to/from-1))
	}
	return text
}

// EditIntro says why an edit by hand is needed and where, ahead of its snippet.
func (s section) EditIntro() string {
	if s.Edit.Flag != "" {
		return fmt.Sprintf("Not in the patch: %s. Pass instead:", s.Edit.Reason)
	}
	return fmt.Sprintf("Not in the patch: %s. At %s:%d, write:", s.Edit.Reason, s.Edit.File, s.Edit.Line)
}

func (m measure) String() string {
	if m.Proposed == "" {
		return m.Name + " " + m.Current
	}
	if m.Trend == worse {
		return m.Name + " " + m.Current + " → " + m.Proposed + " (worse)"
	}
	return m.Name + " " + m.Current + " → " + m.Proposed
}
