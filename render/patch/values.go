package patch

import (
	"strconv"

	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/render/internal/valuetree"
)

// child steps into a map or a list of values.
func child(value any, step string) any { return render.Path{step}.Lookup(value) }

// put returns overlay with key set. Helm replaces lists whole, so a list on the way is copied from base.
func put(overlay, base any, key render.Path, value any) any {
	if len(key) == 0 {
		return value
	}
	if list, ok := base.([]any); ok && len(list) > 0 {
		copied, ok := overlay.([]any)
		if !ok {
			copied = valuetree.Copy(list)
		}
		if i, err := strconv.Atoi(key[0]); err == nil && i >= 0 && i < len(copied) {
			copied[i] = put(copied[i], list[i], key[1:], value)
		}
		return copied
	}
	table, ok := overlay.(map[string]any)
	if !ok {
		table = map[string]any{}
	}
	table[key[0]] = put(table[key[0]], child(base, key[0]), key[1:], value)
	return table
}

// setting is a value for a key.
type setting struct {
	key   *valuesKey
	value any
}

func (s *search) overlay(settings []setting) map[string]any {
	overlay := map[string]any{}
	if s.trialSwitch != nil {
		put(overlay, s.release.Values, s.trialSwitch, true)
	}
	for _, set := range settings {
		if set.key.needsSwitch != nil {
			put(overlay, s.release.Values, set.key.needsSwitch, true)
		}
		if set.key.metrics {
			target := map[string]any{"type": "Utilization", "averageUtilization": set.value}
			set.value = []any{map[string]any{"type": "Resource", "resource": map[string]any{"name": cpu, "target": target}}}
		}
		if set.key.textDepth == 0 {
			put(overlay, s.release.Values, set.key.path, set.value)
		}
	}
	s.overlayTexts(overlay, settings)
	return overlay
}
