package render

import (
	"slices"
	"strconv"
	"strings"
)

// Path leads to a field of an object or to a key of the values. A list index is its decimal number.
type Path []string

// Child returns a new path with the steps added.
func (p Path) Child(steps ...string) Path { return slices.Concat(p, steps) }

// Index returns a new path to an item of the list at p.
func (p Path) Index(i int) Path { return p.Child(strconv.Itoa(i)) }

// HasPrefix reports whether p is prefix or lies below it.
func (p Path) HasPrefix(prefix Path) bool {
	return len(p) >= len(prefix) && slices.Equal(p[:len(prefix)], prefix)
}

// Lookup returns what p leads to in the values, or nil.
func (p Path) Lookup(values any) any {
	for _, step := range p {
		table, _ := values.(map[string]any)
		list, _ := values.([]any)
		values = table[step]
		if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(list) {
			values = list[i]
		}
	}
	return values
}

// String spells the path as --set takes it, such as `containers[0].limits.nvidia\.com/gpu`.
func (p Path) String() string {
	var text strings.Builder
	for i, step := range p {
		if _, err := strconv.ParseUint(step, 10, 16); err == nil && i > 0 {
			text.WriteString("[" + step + "]")
			continue
		}
		if i > 0 {
			text.WriteByte('.')
		}
		text.WriteString(strings.ReplaceAll(step, ".", `\.`))
	}
	return text.String()
}
