package patch_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	"github.com/chartfit/chartfit/render/patch"
)

// TestMain seeds the property tests. Flags on the command line come later, and win.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "500", "rapid.nofailfile": "true", "rapid.shrinktime": "2s"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

var keyNames = []string{"resources", "requests", "cpu", "memory", "web", "größe"}

// writer draws a values file in the many ways that people write one.
type writer struct {
	t                   *rapid.T
	step                string
	anchors, mapAnchors []string
	serial              int
}

func pick[T any](t *rapid.T, choices ...T) T { return rapid.SampledFrom(choices).Draw(t, "choice") }

func (w *writer) oneIn(n int) bool { return rapid.IntRange(1, n).Draw(w.t, "chance") == n }

func (w *writer) comment(before string) string {
	if !w.oneIn(4) {
		return ""
	}
	w.serial++
	return fmt.Sprintf("%s# note %d: {", before, w.serial)
}

func (w *writer) scalar() string {
	return pick(w.t, "100m", "1", "0.5", `"2Gi"`, `'it''s'`, `"a \" # b"`, "two words", "yes", "~", "!!str 3", "日本語", "{}", "[]")
}

// anchored may put an anchor on what draw writes. Aliases can use it only afterwards.
func (w *writer) anchored(isMap bool, draw func() string) string {
	text := draw()
	if !w.oneIn(3) {
		return text
	}
	w.serial++
	name := fmt.Sprint("a", w.serial)
	w.anchors = append(w.anchors, name)
	if isMap {
		w.mapAnchors = append(w.mapAnchors, name)
	}
	return " &" + name + text
}

func (w *writer) keys() []string {
	return rapid.SliceOfNDistinct(rapid.SampledFrom(keyNames), 1, 3, rapid.ID).Draw(w.t, "keys")
}

func (w *writer) flow(depth int, margin string) string {
	if depth == 0 || w.oneIn(2) {
		return w.anchored(false, func() string { return " " + w.scalar() })
	}
	if len(w.anchors) > 0 && w.oneIn(5) {
		return " *" + pick(w.t, w.anchors...)
	}
	return w.anchored(true, func() string {
		var members []string
		gap := pick(w.t, "", " ", "\n"+margin+" ")
		for _, key := range w.keys() {
			members = append(members, key+":"+w.flow(depth-1, margin))
		}
		return " {" + gap + strings.Join(members, ","+gap) + pick(w.t, "", ",") + gap + "}"
	})
}

func (w *writer) value(depth int, margin string) string {
	inner := margin + w.step
	switch shape := rapid.IntRange(0, 9).Draw(w.t, "shape"); {
	case shape == 1:
		return w.comment(" ") + "\n"
	case shape == 2 && len(w.anchors) > 0:
		return " *" + pick(w.t, w.anchors...) + w.comment(" ") + "\n"
	case shape == 3:
		return pick(w.t, " |", " |-", " >", " |+") + w.comment(" ") + "\n" + inner + "cpu: 1\n\n" + inner + "# text\n"
	case shape == 4:
		return " folded\n" + inner + "over lines\n"
	case shape == 5 && depth > 0:
		dash := pick(w.t, margin, inner)
		return "\n" + dash + "- " + strings.TrimLeft(w.mapping(depth-1, dash+"  "), " ") + dash + "- " + w.scalar() + "\n"
	case shape > 5 && depth > 0:
		return w.anchored(true, func() string { return w.comment(" ") + "\n" + w.mapping(depth-1, inner) })
	}
	return w.flow(depth, margin) + w.comment("  ") + "\n"
}

func (w *writer) mapping(depth int, margin string) string {
	var text strings.Builder
	if len(w.mapAnchors) > 0 && w.oneIn(3) {
		text.WriteString(margin + "<<: *" + pick(w.t, w.mapAnchors...) + "\n")
	}
	for _, key := range w.keys() {
		text.WriteString(margin + pick(w.t, key, `"`+key+`"`) + ":" + w.value(depth, margin))
		if w.oneIn(3) {
			text.WriteString(w.comment(margin) + "\n")
		}
	}
	return text.String()
}

func drawFile(t *rapid.T) string {
	w := &writer{t: t, step: pick(t, "  ", "    ", " ")}
	text := pick(t, "", "---\n", "# head\n\n") + w.mapping(3, "")
	if w.oneIn(8) {
		indented, _ := json.MarshalIndent(read(t, text), "", w.step)
		text = string(indented) + "\n"
	}
	if w.oneIn(5) {
		text = strings.TrimSuffix(text, "\n")
	}
	return pick(t, "", "\ufeff") + strings.ReplaceAll(text, "\n", pick(t, "\n", "\r\n"))
}

// drawOverlay changes and adds leaves, as Find does: a list is repeated whole, and no collection is dropped.
func drawOverlay(t *rapid.T, base map[string]any, depth int) map[string]any {
	overlay := map[string]any{}
	for _, key := range rapid.SliceOfNDistinct(rapid.SampledFrom(keyNames), 1, 3, rapid.ID).Draw(t, "changed") {
		switch old := base[key].(type) {
		case map[string]any:
			overlay[key] = drawOverlay(t, old, depth-1)
		case []any:
			list := slices.Clone(old)
			if len(list) > 0 {
				first, _ := list[0].(map[string]any)
				list[0] = laidOver(first, drawOverlay(t, first, depth-1))
			}
			overlay[key] = list
		default:
			overlay[key] = pick[any](t, "250m", "2", 3.0, "no", "a: b", "cpu: 2\n\n# text\n")
			if depth > 0 && pick(t, false, true) {
				overlay[key] = drawOverlay(t, nil, depth-1)
			}
		}
	}
	return overlay
}

func laidOver(base, overlay map[string]any) map[string]any {
	result := map[string]any{}
	maps.Copy(result, base)
	for key, value := range overlay {
		if table, ok := value.(map[string]any); ok {
			below, _ := base[key].(map[string]any)
			value = laidOver(below, table)
		}
		result[key] = value
	}
	return result
}

func read(t *rapid.T, text string) map[string]any {
	var parsed map[string]any
	if err := yaml.Unmarshal([]byte(text), &parsed); err != nil {
		t.Fatalf("%v in:\n%s", err, text)
	}
	return parsed
}

var notes = regexp.MustCompile(`# note \d+: \{`)

func TestMergeProperties(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		file := drawFile(t)
		overlay := drawOverlay(t, read(t, file), 2)
		edited, err := patch.Merge([]byte(file), overlay)
		after := string(edited)
		check := func(holds bool, property string) {
			if !holds {
				t.Fatalf("%s\noverlay: %q\nbefore:\n%s\nafter:\n%s", property, overlay, file, after)
			}
		}
		check(err == nil, fmt.Sprint(err))
		check(cmp.Equal(laidOver(read(t, file), overlay), read(t, after)), "the values must differ by the overlay alone")
		check(slices.Equal(notes.FindAllString(file, -1), notes.FindAllString(after, -1)), "comments must stay, in order")
		check(strings.HasPrefix(file, "\ufeff") == strings.HasPrefix(after, "\ufeff"), "the BOM must stay")
		check(!strings.Contains(file, "\r") || strings.Count(after, "\r\n") == strings.Count(after, "\n"), "line ends must stay")
		check(!json.Valid([]byte(file)) || json.Valid(edited), "JSON must stay JSON")
		again, err := patch.Merge(edited, overlay)
		check(err == nil && string(again) == after, "a second run must change nothing")
	})
}

// Changing one scalar that has no anchor above it must touch that scalar's bytes alone.
func TestMergeTouchesOnlyTheValue(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w := &writer{t: t, step: "  "}
		quote := pick(t, "", `"`, "'")
		form := pick(t, "own:\n  cpu:  %s  # why\n", "own: {cpu: %s}\n", "own:\n  cpu:\n    %s\n")
		head, tail := w.mapping(2, ""), "last:"+w.value(2, "")
		got, err := patch.Merge([]byte(head+fmt.Sprintf(form, quote+"1m"+quote)+tail), map[string]any{"own": map[string]any{"cpu": "25m"}})
		if want := head + fmt.Sprintf(form, quote+"25m"+quote) + tail; err != nil || string(got) != want {
			t.Fatalf("%v\n%s", err, cmp.Diff(want, string(got)))
		}
	})
}
