package job

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/chartfit/chartfit/cmd/internal/estate/declared"
	"github.com/chartfit/chartfit/cmd/internal/secret"
	"github.com/chartfit/chartfit/cmd/internal/worker"
	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/rules"
)

// replaceEncrypted does for the files of -f and of the configuration what the readers of deployment tools do for theirs.
func (s *Subject) replaceEncrypted() error {
	encrypted := map[string][]byte{}
	for _, layer := range s.Render.Layers {
		data, known := s.Render.Contents[layer.File]
		if info, err := os.Stat(layer.File); !known && layer.Values == "" && err == nil && info.Mode().IsRegular() && info.Size() < 8<<20 {
			data, _ = os.ReadFile(layer.File) // the render reports a file that cannot be read
		}
		if layer.Values == "" && declared.HoldsCiphertext(string(data)) {
			encrypted[layer.File] = data
		}
	}
	if len(encrypted) == 0 {
		return nil
	}
	repository := declared.Repository{Root: s.Root, Contents: encrypted, Limits: s.Render.Limits, ValuesSources: s.ValuesSources}
	release := declared.Release{Environment: s.Environment, Render: s.Render, Placeholders: slices.Clone(s.Placeholders)}
	if repository.ReplaceEncrypted(&release); release.Skipped != "" {
		return errors.New(release.Skipped)
	}
	s.Render, s.Placeholders = release.Render, release.Placeholders
	return nil
}

// placeholders tells what in a render rests on values from outside git.
//
// Where the keys are known, it renders again with other values in their place: what comes out the
// same each time does not rest on them. Where they are not, only what the release's own files set is sure.
type placeholders struct {
	chart   *render.Chart
	release *render.Release
	// sources are all of them, and unseen those whose keys are not known.
	sources, unseen []string
	// selector is one that decides where the release is installed, if any.
	selector string
	keys     []render.Path
	others   []*render.Release
}

// placeholdersIn is nil for a release whose values are all known.
func (s Subject) placeholdersIn(chart *render.Chart, release *render.Release) *placeholders {
	if len(s.Placeholders) == 0 || chart == nil {
		return nil
	}
	p := &placeholders{chart: chart, release: release}
	for _, placeholder := range s.Placeholders {
		if p.sources = append(p.sources, placeholder.Source); placeholder.Whole {
			p.unseen = append(p.unseen, placeholder.Source)
		}
		if placeholder.Selects {
			p.selector = placeholder.Source
		}
		for _, guess := range placeholder.Guesses {
			if fmt.Sprint(guess.Key.Lookup(release.Values)) == guess.Value { // else a later layer sets it
				p.keys = append(p.keys, guess.Key)
			}
		}
	}
	declared.Scalars(release.Values, func(key render.Path, value any) {
		if text, _ := value.(string); strings.Contains(text, declared.PlaceholderText) {
			p.keys = append(p.keys, key)
		}
	})
	return p
}

// sourceNames says what the placeholders stand for.
func (p *placeholders) sourceNames() []string {
	if p == nil {
		return nil
	}
	return p.sources
}

// alternatives renders the release with the placeholders as other text, and as nothing.
func (p *placeholders) alternatives() []*render.Release {
	if p.others != nil || len(p.keys) == 0 {
		return p.others
	}
	for _, other := range []struct {
		text   string
		number int
	}{{"7", 7000}, {"", 0}} {
		overlay := map[string]any{}
		for _, key := range p.keys {
			var value any = other.number
			switch was := key.Lookup(p.release.Values).(type) {
			case bool:
				value = !was
			case string:
				if value = declared.ReplacePlaceholders(was, other.text); value == was {
					value = other.text
				}
			}
			overlay, _ = replaced(overlay, p.release.Values, key, value).(map[string]any)
		}
		p.others = append(p.others, p.chart.Probe(overlay))
	}
	return p.others
}

// replaced adds a value to an overlay. A list on the way is copied from the values, since an overlay replaces it whole.
func replaced(overlay, values any, key render.Path, value any) any {
	if len(key) == 0 {
		return value
	}
	step := key[:1]
	if list, ok := values.([]any); ok {
		if own, ok := overlay.([]any); ok {
			list = own
		}
		list = slices.Clone(list)
		i, _ := strconv.Atoi(key[0]) // the key was found in these values
		list[i] = replaced(list[i], step.Lookup(values), key[1:], value)
		return list
	}
	table := map[string]any{}
	if own, ok := overlay.(map[string]any); ok {
		maps.Copy(table, own)
	}
	table[key[0]] = replaced(table[key[0]], step.Lookup(values), key[1:], value)
	return table
}

func (p *placeholders) isPlaceholder(key render.Path) bool {
	return len(key) > 0 && slices.ContainsFunc(p.keys, key.HasPrefix)
}

// isWritten reports whether one of the release's own layers gives a key a value.
func (p *placeholders) isWritten(key render.Path) bool {
	if value := key.Lookup(p.release.Values); value == nil || value == "" {
		return false
	}
	return slices.ContainsFunc(p.release.ValuesFiles, func(source *render.Source) bool {
		_, node := key.Find(source.Document())
		return node != nil
	})
}

// skip is the error for a render that may have failed only for want of the real values. It is nil for any other.
func (p *placeholders) skip() error {
	if p == nil || len(p.release.Failures) == 0 || slices.ContainsFunc(p.release.Failures, p.isSure) {
		return nil
	}
	first := p.release.Failures[0]
	message, _, _ := strings.Cut(secret.In(p.release).Message(first.Message), "\n")
	const gist = "without its values from outside git it does not render"
	return &worker.SkippedError{
		Gist: gist, Reason: fmt.Sprintf("%s: %s (%s:%d); %s", gist, message, first.Location.File, first.Location.Line, declared.SupplyHint(p.sources...)),
	}
}

// isSure reports whether a failure would come with the real values too.
func (p *placeholders) isSure(failure render.Failure) bool {
	switch failure.Kind {
	case render.FailedSchema:
		_, isBlock := failure.Key.Lookup(p.release.Values).(map[string]any) // it may lack a key that the schema requires
		holdsPlaceholder := slices.ContainsFunc(p.keys, func(key render.Path) bool { return key.HasPrefix(failure.Key) })
		return failure.InSchema || !p.isPlaceholder(failure.Key) && !holdsPlaceholder && (len(p.unseen) == 0 || !isBlock && p.isWritten(failure.Key))
	case render.FailedExecution, render.FailedYAML:
		// A chart that checks a value may well refuse every stand-in.
		return len(p.unseen) == 0 && !(failure.Raised && p.isReadAt(failure.Location)) && !slices.ContainsFunc(p.alternatives(), func(other *render.Release) bool {
			return len(other.Failures) == 0 || other.Failures[0].Message != failure.Message
		})
	}
	return true
}

// isReadAt reports whether the template of a place names a key that is a placeholder.
func (p *placeholders) isReadAt(at render.Location) bool {
	for _, member := range p.release.Charts {
		for _, template := range member.Templates {
			if template.Path == at.File {
				return slices.ContainsFunc(p.keys, func(key render.Path) bool {
					return slices.ContainsFunc(key, func(step string) bool { return strings.Contains(template.Text, step) })
				})
			}
		}
	}
	return true
}

// sure keeps the findings that do not rest on a placeholder.
func (p *placeholders) sure(findings []rules.Finding, facts rules.Facts) []rules.Finding {
	if p == nil {
		return findings
	}
	findings = slices.DeleteFunc(findings, func(f rules.Finding) bool {
		if rule, _ := rules.Lookup(f.Rule); rule.NeedsHistory || rule.AddsUp {
			return p.unsureSizes() != nil || len(p.unseen) > 0 && !p.restsOnGit(f)
		}
		return p.isPlaceholder(f.Key) || len(p.unseen) > 0 && !p.restsOnGit(f)
	})
	if len(findings) == 0 {
		return nil
	}
	// An object's name may hold a placeholder, so it does not count.
	identify := func(f rules.Finding) string {
		return fmt.Sprint(f.Rule, f.Severity, f.Object.Kind, f.Container, f.Location.File, f.Location.Line, f.Message)
	}
	facts.Verdicts = nil
	for _, other := range p.alternatives() {
		if len(other.Failures) > 0 {
			continue
		}
		again := map[string]bool{}
		for _, f := range rules.Check(other, facts) {
			again[identify(f)] = true
		}
		findings = slices.DeleteFunc(findings, func(f rules.Finding) bool {
			rule, _ := rules.Lookup(f.Rule)
			return !again[identify(f)] && !rule.NeedsHistory && !rule.AddsUp && !rule.StopsRender
		})
	}
	return findings
}

// dropUnsureFixes keeps --fix from fixing what rests on a placeholder. The findings stay, since a proof must see every new error.
func (p *placeholders) dropUnsureFixes(findings []rules.Finding, facts rules.Facts) {
	if p == nil || !slices.ContainsFunc(findings, func(f rules.Finding) bool { return len(f.Fixes) > 0 }) {
		return
	}
	sure := p.sure(slices.Clone(findings), facts)
	for i, f := range findings {
		if !slices.ContainsFunc(sure, func(other rules.Finding) bool { return other.Rule == f.Rule && other.Location == f.Location }) {
			findings[i].Fixes = nil
		}
	}
}

// notes tell the reader of a report that it has not seen all the values.
func (p *placeholders) notes() []string {
	if p == nil || len(p.unseen) == 0 {
		return nil
	}
	return []string{"Values from outside git may change these numbers; " + declared.SupplyHint(p.unseen...) + "."}
}

// restsOnGit is false for a finding about a chart's default, or about what is absent: an unseen source may set either.
func (p *placeholders) restsOnGit(f rules.Finding) bool {
	object := p.release.Find(f.Object)
	switch rule, _ := rules.Lookup(f.Rule); {
	case rule.StopsRender:
		return true
	case len(f.Key) > 0:
		return p.isWritten(f.Key) && (object == nil || len(f.Field) == 0 || object.Value(f.Field) != nil)
	case object == nil:
		return len(p.release.Objects) > 0
	}
	// What an action has computed may come from any value.
	return !strings.Contains(f.Location.Text, "{{")
}

// unsureSizes is the error for a release whose pods, resources or autoscalers depend on a placeholder.
func (p *placeholders) unsureSizes() error {
	if p == nil {
		return nil
	}
	sizes := sizesOf(p.release)
	differs := func(other *render.Release) bool { return len(other.Failures) == 0 && sizesOf(other) != sizes }
	if !strings.Contains(sizes, declared.PlaceholderText) && !slices.ContainsFunc(p.alternatives(), differs) {
		return nil
	}
	return &worker.SkippedError{Reason: "its resources or replicas depend on values from outside git; " + declared.SupplyHint(p.sources...)}
}

// sizesOf is equal for two renders that reserve and scale alike.
func sizesOf(release *render.Release) string {
	var text strings.Builder
	fields := sizeFields(release)
	for _, workload := range release.Workloads {
		fields[workload.Object] = append(fields[workload.Object], workload.ReplicasPath)
	}
	for _, object := range release.Objects {
		for _, field := range fields[object] {
			if field != nil {
				fmt.Fprintln(&text, object.Template, field, object.Value(field))
			}
		}
	}
	return text.String()
}

// unsureEdit says why a patch may not be written: the release may stand for several, or the patch sets
// a block that the release's files do not have, and an unseen source may.
func (p *placeholders) unsureEdit(layout Layout) string {
	if p != nil && p.selector != "" && len(layout.Keys) > 0 {
		return "values from outside git decide where it is installed, so the edit may reach installations that have no history here; " + declared.SupplyHint(p.selector)
	}
	if p == nil || len(p.unseen) == 0 {
		return ""
	}
	for _, key := range layout.Keys {
		block := max(1, len(key.Key)-2) // as `resources` is for resources.requests.cpu
		if !slices.ContainsFunc(key.In, func(in Presence) bool { return in.Steps >= block }) {
			return fmt.Sprintf("none of its files sets %s, so it may be set outside git; %s", key.Key[:block], declared.SupplyHint(p.unseen...))
		}
	}
	return ""
}
