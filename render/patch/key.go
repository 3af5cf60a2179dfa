package patch

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/render/lazy"
)

// valuesKey is a key that holds one number, or might.
type valuesKey struct {
	path render.Path
	// textDepth is not 0 if path[:textDepth] is a string of YAML, inside which the rest of path lies.
	textDepth int
	// current is what the key holds now: a string, a number or nil.
	current any
	// unit is the suffix of its quantity, such as "Mi". It is empty for a bare number.
	unit string
	// quoted is true if a bare number is written as a string.
	quoted bool
	// scaling is true for a replica count or a percentage.
	scaling bool
	// metrics is true for an autoscaler's empty list of metrics. Its number is that of a new CPU target.
	metrics bool
	// defaultLost is true if current is a default that a template put there, which goes once a key beside it is set.
	defaultLost bool
	// needsSwitch is a switch, such as resources.enabled, that is off and has to be on for the key to count.
	needsSwitch render.Path
	// order sorts sentinels, so that a chart's own check of a request against its limit passes.
	order int
	// sentinel is the number that probes put here, in its unit.
	sentinel int
}

var (
	quantityText = lazy.Regexp(`^(\d*\.?\d+)([mkMGT]|[KMGT]i)?$`)
	upperName    = lazy.Regexp(`(?i)limit|max`)
)

// keyAt returns the key at a path, or nil if no number can stand there. unit is for a key that has no value.
func (s *search) keyAt(key render.Path, unit string, scaling bool) *valuesKey {
	value, ok := lookupSettable(s.release.Values, key)
	if !ok {
		return nil
	}
	return s.newKey(&valuesKey{path: s.fromRoot(key), current: value, unit: unit, scaling: scaling})
}

func (s *search) newKey(k *valuesKey) *valuesKey {
	name := fmt.Sprint(k.textDepth, k.path)
	if known := s.keys[name]; known != nil {
		return known
	}
	switch current := k.current.(type) {
	case map[string]any, []any, bool:
		return nil
	case nil:
	case string:
		if parts := quantityText().FindStringSubmatch(current); parts != nil {
			k.unit, k.quoted = parts[2], true
		} else if current != "" && !isTemplate(current) && !startsWithDigit(current) {
			return nil
		}
	default:
		k.unit = ""
	}
	k.order = btoi(slices.ContainsFunc(k.path[max(0, len(k.path)-2):], upperName().MatchString))
	s.keys[name] = k
	return k
}

// lookupSettable looks a key up, and reports whether it can be set without replacing a value above it.
func lookupSettable(value any, key render.Path) (any, bool) {
	for _, step := range key {
		if !canHold(value, step) {
			return nil, false
		}
		value = child(value, step)
	}
	return value, true
}

func canHold(value any, step string) bool {
	switch value := value.(type) {
	case nil, map[string]any:
		return true
	case []any:
		_, err := strconv.Atoi(step)
		return child(value, step) != nil || (len(value) == 0 && err != nil)
	}
	return value == ""
}

// fromRoot maps a subchart's copy of a global to the root's, which overrides it.
func (s *search) fromRoot(key render.Path) render.Path {
	if at := slices.Index(key, "global"); at > 0 {
		if slices.ContainsFunc(s.release.Charts, func(m *render.Member) bool { return slices.Equal(m.Scope, key[:at]) }) {
			key = key[at:]
		}
	}
	return slices.Clone(key)
}

func isTemplate(value any) bool {
	text, _ := value.(string)
	return strings.Contains(text, "{{")
}

func startsWithDigit(text string) bool { return text != "" && text[0] >= '0' && text[0] <= '9' }

// overlayPath is the path that an overlay sets for the key.
func (k *valuesKey) overlayPath() render.Path {
	if k.textDepth > 0 {
		return k.path[:k.textDepth]
	}
	return k.path
}

func (k *valuesKey) isUnset() bool { return k.current == nil || k.current == "" }

// number is the key's present value in its own unit.
func (k *valuesKey) number() (float64, bool) {
	n, err := strconv.ParseFloat(strings.TrimSuffix(plainText(k.current), k.unit), 64)
	return n, err == nil
}

// spell writes a number in the key's own unit and type.
func (k *valuesKey) spell(n float64) any {
	const printedAsExponent = 1e6 // Helm prints this number as 1e+06
	switch {
	case k.unit != "" || k.quoted || n >= printedAsExponent:
		return strconv.FormatFloat(n, 'f', -1, 64) + k.unit
	case n == math.Trunc(n):
		return int64(n)
	}
	return n
}

func (k *valuesKey) sentinelText() string { return strconv.Itoa(k.sentinel) + k.unit }

// holds reports whether the key has that value already.
func (k *valuesKey) holds(value any) bool {
	return !k.defaultLost && k.needsSwitch == nil && k.current != nil && parseAmount(plainText(k.current)).same(parseAmount(plainText(value)))
}

func plainText(value any) string {
	if n, ok := value.(float64); ok {
		return strconv.FormatFloat(n, 'f', -1, 64)
	}
	return fmt.Sprint(value)
}
