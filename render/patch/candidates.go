package patch

import (
	"cmp"
	"slices"
	"strings"

	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/render/internal/valuetree"
	"github.com/chartfit/chartfit/render/lazy"
)

// candidate is a set of keys that a probe sets together: a resources block, or one key.
type candidate []*valuesKey

var (
	blockName   = lazy.Regexp(`(?i)resources$|^resources?([A-Z_-].*)?$`)
	sizeName    = lazy.Regexp(`(?i)cpu|mem(ory|[^a-z]|$|lim|req|mb|mi|gb|gi)`)
	switchName  = lazy.Regexp(`(?i)enabled?$|preset$|percent|utilization|target|threshold|name$|policy$|port$|replica`)
	scalingName = lazy.Regexp(`(?i)^m(in|ax)(imum)?$|m(in|ax).?(replica|pod|instance)|replicas?.?m(in|ax)|target|utili[sz]ation|cpu|memory|^value$`)
	scalingPath = lazy.Regexp(`(?i)autoscal|hpa|keda|scaledobject|scaling|m(in|ax).?replica|utili[sz]ation`)
)

// block is the candidate for a key that may hold requests and limits.
func (s *search) block(key render.Path) candidate {
	var keys candidate
	for _, size := range sizeSlots {
		keys = append(keys, s.sizeKey(key.Child(size.group, size.name))...)
	}
	return keys
}

// side is the candidate for a key that may hold either the requests or the limits.
func (s *search) side(key render.Path) candidate {
	return slices.Concat(s.sizeKey(key.Child(cpu)), s.sizeKey(key.Child(memory)))
}

func (s *search) sizeKey(key render.Path) candidate {
	return single(s.keyAt(key, usualUnits[key[len(key)-1]], false))
}

var usualUnits = map[string]string{cpu: "m", memory: "Mi"}

func single(k *valuesKey) candidate {
	if k == nil {
		return nil
	}
	return candidate{k}
}

// roleByName guesses from a key's name what it holds.
func roleByName(key render.Path) role {
	if len(key) == 0 {
		return noRole
	}
	name := key[len(key)-1]
	parent := strings.Join(key[max(0, len(key)-2):], ".")
	switch {
	case scalingName().MatchString(name) && slices.ContainsFunc(key, scalingPath().MatchString) && !slices.ContainsFunc(key, blockName().MatchString):
		return scalingRole
	case switchName().MatchString(name):
		return noRole
	case sizeName().MatchString(parent):
		return sizeRole
	case blockName().MatchString(name):
		return blockRole
	case name == requests || name == limits:
		return sideRole
	}
	return noRole
}

// candidateFor turns a key into what a probe should set, if anything is wanted of that role.
func (s *search) candidateFor(key render.Path, r role, wanted needs) candidate {
	switch {
	case len(key) == 0:
	case r == scalingRole && wanted.scaling:
		return single(s.keyAt(key, "", true))
	case r == sizeRole && wanted.sizes:
		return s.sizeKey(key)
	case r == blockRole && wanted.sizes:
		return s.block(key)
	case r == sideRole && wanted.sizes:
		return s.side(key)
	}
	return nil
}

// needs says which kinds of key are still sought.
type needs struct{ sizes, scaling bool }

func needsOf(targets []*target) needs {
	return needs{
		sizes:   slices.ContainsFunc(targets, func(t *target) bool { return t.container != nil }),
		scaling: slices.ContainsFunc(targets, func(t *target) bool { return t.autoscaler != nil }),
	}
}

// walkValues visits the values of the charts that are switched on.
func (s *search) walkValues(visit func(key render.Path, value any)) {
	var off []render.Path
	for _, member := range s.release.Charts {
		if !member.Enabled && len(member.Scope) > 0 {
			off = append(off, member.Scope)
		}
	}
	valuetree.Walk(s.release.Values, nil, func(key render.Path, value any) {
		if len(key) > 0 && !slices.ContainsFunc(off, key.HasPrefix) {
			visit(key, value)
		}
	})
}

// namedCandidates are the keys whose names suggest a size or a replica count, in the values or in the templates.
func (s *search) namedCandidates(references []reference, wanted needs) []candidate {
	var found []candidate
	s.walkValues(func(key render.Path, value any) {
		if !mayNameSizeOrScaling(key[max(0, len(key)-2):]) {
			return
		}
		r := roleByName(key)
		found = append(found, s.candidateFor(key, r, wanted))
		if text, ok := value.(string); ok && r != noRole && isTemplate(text) {
			for _, named := range s.keysInText(key, text) {
				found = append(found, s.candidateFor(named, cmp.Or(roleByName(named), r), wanted))
			}
		}
	})
	for _, ref := range references {
		if ref.absolute {
			found = append(found, s.candidateFor(ref.scope.Child(ref.path...), ref.role, wanted))
		}
	}
	return found
}

// mayNameSizeOrScaling is a quick test, so that most keys never meet the slow regular expressions.
func mayNameSizeOrScaling(texts []string) bool {
	return slices.ContainsFunc(texts, func(text string) bool {
		text = strings.ToLower(text)
		return slices.ContainsFunc(keyNameParts, func(word string) bool { return strings.Contains(text, word) })
	})
}

var keyNameParts = []string{"resource", "cpu", "mem", "request", "limit", "min", "max", "target", "utili", "metadata"}

// tracedCandidates are the keys that the templates read while they printed the targets' fields.
func (s *search) tracedCandidates(targets []*target) []candidate {
	var found []candidate
	all := needs{sizes: true, scaling: true}
	for _, t := range targets {
		leaf := sizeRole
		if t.autoscaler != nil {
			leaf = scalingRole
		}
		actions := t.object.Actions()
		for _, wanted := range t.changesWithoutKey() {
			field := t.field(wanted)
			if t.object.Node(field) != nil {
				found = append(found, s.candidateFor(t.object.Origin(field).Key, leaf, all))
			}
			for _, key := range inputsAt(actions, func(at render.Path) bool { return slices.Equal(at, field) }) {
				if c := s.candidateFor(key, leaf, all); c != nil {
					found = append(found, c)
					s.hints[place{t, wanted}] = append(s.hints[place{t, wanted}], c[0])
				}
			}
		}
		if t.container != nil && !t.isProxy {
			if key := t.object.Origin(t.container.ResourcesPath).Key; roleByName(key) == blockRole {
				found = append(found, s.block(key))
			}
			for _, key := range inputsAt(actions, func(at render.Path) bool { return at.HasPrefix(t.container.ResourcesPath) }) {
				if roleByName(key) != sizeRole && !switchName().MatchString(key[len(key)-1]) {
					found = append(found, s.block(key), s.side(key))
				}
			}
		}
	}
	return found
}

func inputsAt(actions []render.Action, matches func(field render.Path) bool) []render.Path {
	var keys []render.Path
	for _, action := range actions {
		if !matches(action.Field()) {
			continue
		}
		for _, input := range action.Inputs() {
			if len(input.Key) > 0 {
				keys = append(keys, input.Key)
			}
		}
	}
	return keys
}
