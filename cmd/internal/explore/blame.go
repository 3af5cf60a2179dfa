package explore

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/chartfit/chartfit/cmd/internal/explore/internal/sample"
	"github.com/chartfit/chartfit/cmd/internal/explore/internal/survey"
	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/rules"
)

// valueRules are the rules that judge the amounts and options that a user chose. What they say of our choice helps nobody.
var valueRules = []string{
	"configmap-no-rollout", "cronjob-pileup", "heap-above-limit", "hpa-conflict", "hpa-request-missing", "hpa-target-unreachable",
	"job-ttl-missing", "limit-overcommit", "memory-limit-missing", "memory-volume-above-limit", "pdb-blocks-eviction", "request-above-limit",
	"request-missing", "value-duplicate", "value-unused", "values-schema",
}

// misplacements are the rules that can show a valid value to be printed at the wrong depth, or in the wrong form.
var misplacements = []string{"field-unknown", "field-wrong-type", "value-printed-raw"}

// contentRules are the rules that look into a ConfigMap's entries, which any sample may have replaced.
var contentRules = []string{"configmap-file-invalid", "configmap-key-missing"}

// templateRules lists the rules whose findings can be a template's fault, whatever the values.
func templateRules() (ids []string) {
	for _, rule := range rules.All() {
		if !rule.NeedsCluster && !rule.MostlyNeedsCluster && !rule.NeedsHistory && !slices.Contains(valueRules, rule.ID) {
			ids = append(ids, rule.ID)
		}
	}
	return ids
}

func isMisplacement(f rules.Finding) bool { return slices.Contains(misplacements, f.Rule) }

// isAboutSample reports whether a finding objects to what we made up. Before the settings are narrowed,
// a sample that is only a part of the field may have nothing to do with it.
func isAboutSample(f rules.Finding, release *render.Release, settings []setting, narrowed bool) bool {
	if f.Rule == "name-duplicate" && (f.Key != nil || hasOwnNameKeys(f.Object, release)) {
		return true // a user of two parts gives each its own name
	}
	text := ""
	if object := release.Find(f.Object); object != nil && object.Node(f.Field) != nil {
		text = object.Node(f.Field).Value
	}
	return slices.ContainsFunc(settings, func(s setting) bool {
		table, _ := s.Value.(map[string]any)
		switch {
		case s.key.Input != survey.Value:
			return false
		case s.Value == true:
			// Some charts write false for a text that is not set.
			return f.Rule == "field-wrong-type" && slices.Equal(f.Key, s.key.Path) && !holdsAnyText(f.Field)
		case s.Value == "":
			return narrowed && !isMisplacement(f) // the chart needs what we took away
		case !s.madeUp:
			return !isMisplacement(f) && s.Value != false && slices.Equal(f.Key, s.key.Path)
		case narrowed && slices.Contains(contentRules, f.Rule):
			return true
		case f.Rule == "field-duplicate" && len(f.Field) > 0 && table[f.Field[len(f.Field)-1]] != nil:
			return true
		case f.Rule == "field-wrong-type" && table[text] != nil:
			return true // the map's keys are meant to be numbers, such as ports
		case narrowed && f.Rule == "name-duplicate" && strings.Contains(f.Object.Name, sample.Name(s.key)) && sharesSample(s, settings):
			return true
		case f.Rule == "value-printed-raw" && f.Key.HasPrefix(s.key.Path) && strings.Contains(strings.TrimSpace(text), "\n"):
			return true // a script may well take Go's brackets apart
		case s.Typed && isMisplacement(f):
			return false
		}
		name := sample.Name(s.key)
		isShown := f.Key.HasPrefix(s.key.Path) || strings.Contains(text, name) || strings.Contains(f.Field.String(), name)
		if survey.ShapeOf(s.Value)&(survey.Map|survey.List) != 0 {
			// The values themselves say that the key holds a map or a list.
			return isShown && (f.Rule != "value-printed-raw" || !slices.Equal(f.Key, s.key.Path) || survey.ShapeOf(s.key.Given) != survey.ShapeOf(s.Value))
		}
		return isShown && f.Rule != "field-unknown" && (narrowed || text == fmt.Sprint(s.Value))
	})
}

// hasOwnNameKeys reports whether the objects of one name take it from different keys, as two Ingresses do from their hosts.
func hasOwnNameKeys(id render.ObjectID, release *render.Release) bool {
	var keys []render.Path
	for _, object := range release.Objects {
		if object.ObjectID == id {
			keys = append(keys, object.Origin(render.Path{"metadata", "name"}).Key)
		}
	}
	return len(keys) > 1 && keys[0] != nil && keys[1] != nil && !slices.Equal(keys[0], keys[1])
}

// sharesSample reports whether another key got the same sample, as the nameOverride of two components does.
func sharesSample(s setting, settings []setting) bool {
	return slices.ContainsFunc(settings, func(other setting) bool { return other.key != s.key && reflect.DeepEqual(other.Value, s.Value) })
}

// holdsAnyText reports whether a field is one that passes a setting on to a program.
func holdsAnyText(field render.Path) bool {
	return len(field) > 1 && (field[len(field)-1] == "value" || slices.Contains([]string{"data", "stringData", "labels", "annotations", "args"}, field[len(field)-2]))
}

// isChartsFault reports whether a template stopped through a fault of its own.
func isChartsFault(stop render.Stop, cause []setting) bool {
	isGuess := func(s setting) bool {
		return s.madeUp && (!s.Typed || survey.ShapeOf(s.Value) != survey.ShapeOf(s.key.Given)) || s.Value == "" || !isOffered(s.key)
	}
	if slices.ContainsFunc(cause, func(s setting) bool { return s.IsFreeText }) {
		return false
	}
	return stop.Cause == render.BadText || stop.Cause == render.BadValue && !slices.ContainsFunc(cause, isGuess)
}

// betterSample looks for a sample of another shape with which the files render well, where the shape was in doubt.
func (e *explorer) betterSample(cause []setting, files []*survey.File) (setting, bool) {
	for _, s := range cause {
		for shape := survey.Map; shape <= survey.Number; shape <<= 1 {
			if s.OtherShapes&shape == 0 {
				continue
			}
			other := setting{s.key, e.samples.As(s.key, shape), true}
			draft := e.draft(replaced(cause, other), files)
			if draft != nil && len(draft.Stops()) == 0 && !slices.ContainsFunc(e.check(draft, misplacements, true), func(f rules.Finding) bool {
				return isMisplacement(f) && e.isNew(f)
			}) {
				return other, true
			}
		}
	}
	return setting{}, false
}

// lacksCompanion reports whether a fault goes away once the values are set that a user would set along with its cause.
func (e *explorer) lacksCompanion(cause []setting, withCollections bool, test faultTest) bool {
	s := e.newSolver(slices.Concat(e.usualAPIs(), cause)...)
	s.bans = e.bans
	enableParents(s)
	e.addCompanions(s, withCollections)
	fuller := s.effective()
	return len(fuller) > len(cause) && !test(fuller)
}
