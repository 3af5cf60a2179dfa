package argo

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/chartfit/chartfit/cmd/internal/estate/declared"
	"github.com/chartfit/chartfit/render"
)

// Nothing records what a template takes from .Files or from an ApplicationSet's parameters. So it is run again
// on a copy of that input with numbered marks in it. Where a mark comes out shows which part went to which key.
const (
	// markPrefix and a number make a key that is added to a map, or the text that replaces a scalar.
	markPrefix = "chartfit-mark-"
	// winnerKey is added to every map alike, so that of two merged maps it names the one that wins.
	winnerKey = markPrefix + "winner"
)

// mark is a part of some input.
type mark struct {
	origin origin
	field  render.Path
	value  any
	// input is the same for the marks of one call to marks.insert.
	input int
}

type marks struct {
	all    []mark
	inputs int
}

// insert returns a copy of a value with a mark in each map and, if asked, for each string and number.
func (m *marks) insert(from origin, field render.Path, value any, scalars bool) any {
	m.inputs++
	var visit func(field render.Path, value any) any
	visit = func(field render.Path, value any) any {
		name := func() string {
			m.all = append(m.all, mark{from, field, value, m.inputs})
			return markPrefix + strconv.Itoa(len(m.all)-1)
		}
		switch value := value.(type) {
		case map[string]any:
			own := name()
			marked := map[string]any{own: own, winnerKey: own}
			for key, below := range value {
				marked[key] = visit(field.Child(key), below)
			}
			return marked
		case []any:
			marked := make([]any, len(value))
			for i, item := range value {
				marked[i] = visit(field.Index(i), item)
			}
			return marked
		case string, int, float64:
			if scalars && value != "" {
				return name()
			}
		}
		return value
	}
	return visit(field, value)
}

func (m *marks) named(name any) (mark, bool) {
	text, _ := name.(string)
	number, isMark := strings.CutPrefix(strings.TrimSpace(text), markPrefix)
	if i, err := strconv.Atoi(number); isMark && err == nil && i >= 0 && i < len(m.all) {
		return m.all[i], true
	}
	return mark{}, false
}

// foundMark is a mark and the values key at which it came out.
type foundMark struct {
	mark
	to render.Path
}

// findMarks finds the outermost marks in what the second run printed. Of merged maps, the one that wins comes last.
func (m *marks) findMarks(probed any, at render.Path, found []foundMark) []foundMark {
	add := func(mark mark) {
		if !slices.ContainsFunc(found, func(outer foundMark) bool {
			return outer.input == mark.input && at.HasPrefix(outer.to) && slices.Equal(mark.field, outer.field.Child(at[len(outer.to):]...))
		}) {
			found = append(found, foundMark{mark, at})
		}
	}
	table, isMap := probed.(map[string]any)
	if mark, ok := m.named(probed); ok && !isMap {
		add(mark)
	}
	names := slices.Sorted(maps.Keys(table))
	for _, name := range names {
		if mark, ok := m.named(name); ok && table[winnerKey] != name {
			add(mark)
		}
	}
	if mark, ok := m.named(table[winnerKey]); ok {
		add(mark)
	}
	for _, name := range names {
		if !strings.HasPrefix(name, markPrefix) {
			found = m.findMarks(table[name], at.Child(name), found)
		}
	}
	return found
}

// split gives each leaf to the last mark whose input holds its value, and returns the other leaves too.
// probed is what the second run printed for key.
func (m *marks) split(probed any, key render.Path, values map[string]any) (layers []render.ValuesLayer, rest map[string]any) {
	found := m.findMarks(probed, key, nil)
	rest, owned := map[string]any{}, make([]map[string]any, len(found))
	for i := range owned {
		owned[i] = map[string]any{}
	}
	declared.Leaves(values, func(key render.Path, value any) {
		for i, a := range slices.Backward(found) {
			if !key.HasPrefix(a.to) {
				continue
			}
			if held, ok := key[len(a.to):].Get(a.value); ok && same(held, value) {
				declared.Set(owned[i], key, value)
				return
			}
		}
		declared.Set(rest, key, value)
	})
	for i, a := range found {
		if _, isMap := a.value.(map[string]any); isMap || len(owned[i]) > 0 {
			layers = append(layers, a.origin.split(valuesField{field: a.field, key: a.to}, owned[i])...)
		}
	}
	return layers, rest
}
