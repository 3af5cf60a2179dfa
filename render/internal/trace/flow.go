package trace

import "text/template/parse"

// maxSteps bounds how many actions are followed back from one that prints.
const maxSteps = 200

// Sources returns the values that can have flowed into the action, nearest first: through
// variables, helpers' arguments and helpers' output.
func (h *Hit) Sources() []Input {
	inputs, _ := h.flow()
	return inputs
}

// Upstream returns the action's pipeline, and those whose results can have flowed into it.
func (h *Hit) Upstream() (pipes []*parse.PipeNode) {
	_, hits := h.flow()
	for _, hit := range hits {
		if pipe := hit.site().pipe; pipe != nil {
			pipes = append(pipes, pipe)
		}
	}
	return pipes
}

func (h *Hit) flow() (inputs []Input, hits []*Hit) {
	r := h.recorder
	hits, seen := []*Hit{h}, map[int]bool{h.event: true}
	items := map[*Hit]*string{} // for a range, the key of the round that it was reached from
	follow := func(next *Hit, item *string) {
		if next != nil && !seen[next.event] && len(seen) < maxSteps {
			seen[next.event], items[next] = true, item
			hits = append(hits, next)
		}
	}
	for n := 0; n < len(hits); n++ {
		at := hits[n]
		if entry, ok := at.entry(items[at]); ok {
			inputs = append(inputs, entry)
			continue
		}
		for _, o := range at.operands(at.site().pipe, nil) {
			_, isContext := member(o.Value, "Capabilities")
			if o.inValues {
				inputs = append(inputs, o.Input)
			} else if o.root != "" && !isContext {
				follow(at.binder(o.root))
			}
		}
		if h.calledBy(at) {
			continue // its helper's other actions printed other fields
		}
		for i := at.event - 1; i >= r.events[at.event].first; i = r.events[i].first - 1 {
			if r.events[i].site.kind == printSite {
				follow(r.hit(i, at), nil)
			}
		}
	}
	return inputs, hits
}

// entry is the values map that a range goes over, cut down to one round's key, since the other entries played no part.
func (h *Hit) entry(key *string) (Input, bool) {
	if key == nil {
		return Input{}, false
	}
	collection, ok := h.evaluate(h.site().pipe)
	table, isMap := asMap(collection.Value)
	return Input{collection.Key, map[string]any{*key: table[*key]}, true}, ok && isMap && collection.inValues
}

func (h *Hit) calledBy(other *Hit) bool {
	return h.Caller != nil && (h.Caller.event == other.event || h.Caller.calledBy(other))
}
