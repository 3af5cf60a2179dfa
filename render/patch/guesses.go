package patch

import (
	"path"
	"slices"
	"strings"

	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/render/lazy"
)

var (
	// freeForm maps are printed whole, so a key that is added to one ends up in the manifest.
	freeForm      = lazy.Regexp(`(?i)labels$|annotations$|^env|env$|selector$|^image$|context$|probe$|affinity$`)
	switchOfSizes = lazy.Regexp(`(?i)^(enable|use|set|define|apply)?_?(resources|(resource_?)?(limits|requests))[._]?(enabled?|set)?$`)
	overrideName  = lazy.Regexp(`(?i)merge|overrid|container(spec|extra.*|config)?$`)
)

// guessedCandidates try references such as $worker.resources, whose start is not known, below every
// map that looks like a component: it has an image, bears a target's name, or is read by its template.
func (s *search) guessedCandidates(references []reference, targets []*target) []candidate {
	wanted := needsOf(targets)
	templates := map[string]bool{}
	for _, t := range targets {
		templates[path.Base(t.object.Template)] = true
	}
	var found []candidate
	for _, t := range targets {
		if t.container != nil && !t.isProxy && t.workload.Custom && len(t.changesWithoutKey()) > 0 {
			found = append(found, s.neighbourCandidates(t)...)
		}
	}
	for _, base := range s.components(targets) {
		if container := base.Lookup(s.release.Values); child(container, "name") != nil && child(container, "image") != nil {
			found = append(found, s.candidateFor(base.Child("resources"), blockRole, wanted)) // it may be printed whole
		}
		for _, ref := range references {
			if !ref.absolute && base.HasPrefix(ref.scope) && (ref.helper || templates[ref.file]) {
				found = append(found, s.candidateFor(base.Child(ref.path...), ref.role, wanted))
			}
		}
	}
	return found
}

func (s *search) components(targets []*target) []render.Path {
	var names strings.Builder
	read := map[string]bool{}
	for _, t := range targets {
		names.WriteString(normalizeName(t.object.Name) + " " + normalizeName(t.id().container) + " ")
		if len(t.changesWithoutKey()) == 0 {
			continue
		}
		for _, key := range inputsAt(t.object.Actions(), func(render.Path) bool { return true }) {
			for depth := range key {
				read[key[:depth].String()] = true
			}
		}
	}
	named := func(name any) bool {
		text, _ := name.(string)
		return normalizeName(text) != "" && strings.Contains(names.String(), normalizeName(text))
	}
	var bases []render.Path
	for _, member := range s.release.Charts {
		if member.Enabled && !member.Library {
			bases = append(bases, member.Scope)
		}
	}
	s.walkValues(func(key render.Path, value any) {
		table, ok := value.(map[string]any)
		if !ok || slices.ContainsFunc(key, freeForm().MatchString) {
			return
		}
		if table["image"] != nil || named(table["name"]) || named(key[len(key)-1]) || (read[key.String()] && !holdsOnlyMaps(table)) {
			bases = append(bases, slices.Clone(key))
		}
	})
	return bases
}

// holdsOnlyMaps is true of a map of components, to which a new key would add one.
func holdsOnlyMaps(table map[string]any) bool {
	for _, value := range table {
		if _, ok := value.(map[string]any); !ok {
			return false
		}
	}
	return true
}

var separators = strings.NewReplacer("-", "", "_", "", ".", "")

func normalizeName(name string) string { return separators.Replace(strings.ToLower(name)) }

// metricsCandidates are the empty lists that could replace an autoscaler's default CPU target.
func (s *search) metricsCandidates() []candidate {
	var found []candidate
	s.walkValues(func(key render.Path, value any) {
		list, isList := value.([]any)
		if isList && len(list) == 0 && strings.HasSuffix(strings.ToLower(key[len(key)-1]), "metrics") && slices.ContainsFunc(key, scalingPath().MatchString) {
			found = append(found, single(s.newKey(&valuesKey{path: s.fromRoot(key), scaling: true, metrics: true})))
		}
	})
	return found
}

// overrideCandidates are the maps that a chart may merge into a container as they are.
func (s *search) overrideCandidates() []candidate {
	var found []candidate
	s.walkValues(func(key render.Path, value any) {
		if _, isMap := value.(map[string]any); isMap && overrideName().MatchString(key[len(key)-1]) && !slices.ContainsFunc(key, freeForm().MatchString) {
			found = append(found, s.block(key.Child("resources")))
		}
	})
	return found
}

// resourceSwitches are the keys such as resources.enabled or useResources that are off.
func (s *search) resourceSwitches() []render.Path {
	var found []render.Path
	s.walkValues(func(key render.Path, value any) {
		if on, isSwitch := value.(bool); isSwitch && !on &&
			(switchOfSizes().MatchString(key[len(key)-1]) || switchOfSizes().MatchString(strings.Join(key[max(0, len(key)-2):], "."))) {
			found = append(found, s.fromRoot(key))
		}
	})
	return found
}

// neighbourCandidates are the resources of a map that is printed whole, such as a custom resource's
// spec: the key of any field in it shows which map that is.
func (s *search) neighbourCandidates(t *target) []candidate {
	var found []candidate
	block := t.container.ResourcesPath
	parent, name := block[:len(block)-1], block[len(block)-1]
	for _, field := range members(t.object.Node(parent)) {
		if key := t.object.Origin(parent.Child(field.step)).Key; len(key) > 1 && key[len(key)-1] == field.step && field.step != name {
			found = append(found, s.block(key[:len(key)-1].Child(name)))
		}
	}
	return found
}
