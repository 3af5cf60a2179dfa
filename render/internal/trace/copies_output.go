package trace

import (
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/chartfit/chartfit/render/internal/yamlnode"
)

// helperOutput is what one call of a helper printed, read as YAML.
type helperOutput struct {
	*stream
	top   *yaml.Node
	lines []int
}

type helperCall struct {
	event int
	name  string
}

func (r *Recorder) helperOutput(call helperCall) *helperOutput {
	if known := r.outputs[call]; known != nil {
		return known
	}
	// One pipeline may call several helpers.
	pieces, texts := r.outermost(r.events[call.event].first, call.event)
	first, last := len(pieces), len(pieces)
	for i, p := range pieces {
		if call.name == "" || r.events[p.event].site.tree.Name == call.name {
			first, last = min(first, i), i+1
		}
	}
	text := strings.Join(texts[first:last], "")
	output := &helperOutput{stream: align(text, pieces[first:last], texts[first:last]), lines: []int{0}}
	for line := range strings.Lines(text) {
		output.lines = append(output.lines, output.lines[len(output.lines)-1]+len(line))
	}
	const limit = 64 << 20
	if top, _ := yamlnode.Parse(text); !strings.Contains(text, "*") || !yamlnode.ExceedsSize(top, limit) {
		output.top = top
	}
	r.outputs[call] = output
	return output
}

// offset counts a column as a byte: what stands before a node on its line is nearly always ASCII.
func (o *helperOutput) offset(node *yaml.Node) int {
	return o.lines[min(node.Line, len(o.lines))-1] + node.Column - 1
}

// output looks in what a helper printed for the action that printed the part at path.
func (t *tracer) output(caller *Hit, helper string, path []string) bool {
	r := caller.recorder
	output := r.helperOutput(helperCall{caller.event, helper})
	// starts[i] is where the key or item for path[i] begins, in the node parents[i].
	var parents []*yaml.Node
	var starts []int
	node := output.top
	for _, step := range path {
		key, child := yamlnode.Child(node, step)
		if child == nil {
			break
		}
		if key == nil {
			key = child
		}
		parents, starts, node = append(parents, node), append(starts, output.offset(key)), child
	}
	start, end := 0, len(output.text)
	switch missing := path[len(starts):]; {
	case len(missing) > 0 && (!t.IsAbsent || node == nil):
		return false
	case len(missing) > 0 && t.guard(caller, output, missing):
		return true
	case t.IsName:
		start, end = starts[len(starts)-1], starts[len(starts)-1]+1
	case len(path) > 0:
		start, end = output.offset(node), output.offset(node)+max(1, len(node.Value))
	}
	for _, p := range output.touching(start, end) {
		if r.events[p.event].site.kind != printSite || p.end <= start || p.start >= end {
			continue
		}
		hit := r.hit(p.event, caller)
		if t.expression(hit, hit.site().pipe, output.pathFrom(p.start, path, parents, starts)) {
			return true
		}
	}
	return false
}

// pathFrom leaves out the steps that were printed before an offset, and the items before it in a list.
func (o *helperOutput) pathFrom(offset int, path []string, parents []*yaml.Node, starts []int) []string {
	depth := slices.IndexFunc(starts, func(start int) bool { return start >= offset })
	if depth < 0 {
		return path[len(starts):]
	}
	if parents[depth].Kind != yaml.SequenceNode {
		return path[depth:]
	}
	// An item's dash stands before its content: in `- {{ . }}` the action prints the item, not the list.
	if !strings.Contains(o.text[offset:min(starts[depth], len(o.text))], "-") && parents[depth].Style&yaml.FlowStyle == 0 {
		return path[depth+1:]
	}
	index, _ := strconv.Atoi(path[depth])
	index -= slices.IndexFunc(parents[depth].Content, func(item *yaml.Node) bool { return o.offset(item) >= offset })
	return slices.Concat([]string{strconv.Itoa(index)}, path[depth+1:])
}

// guard follows the condition that kept a helper from printing a key.
func (t *tracer) guard(caller *Hit, output *helperOutput, missing []string) bool {
	defer func(outer bool) { t.inGuard = outer }(t.inGuard)
	t.inGuard = true
	return slices.ContainsFunc(output.pieces, func(p piece) bool {
		site := caller.recorder.events[p.event].site
		return site.guards == missing[0] && t.expression(caller.recorder.hit(p.event, caller), site.pipe, missing[1:])
	})
}
