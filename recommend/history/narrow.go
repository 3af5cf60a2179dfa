package history

import (
	"errors"
	"slices"

	"github.com/chartfit/chartfit/render"
)

func (t Target) same(other Target) bool {
	return t.Workload == other.Workload && t.controller() == other.controller()
}

// For narrows a history to the targets, such as one release's. The workloads that it leaves out belong
// to other releases. They become Others only if a target was never looked for, and so may be one of them.
func (h *History) For(targets []Target) *History {
	narrowed := *h
	narrowed.Workloads, narrowed.Missing, narrowed.Others = nil, nil, nil
	var leftOut []render.ObjectID
	for _, workload := range h.Workloads {
		if i := slices.IndexFunc(targets, workload.isUsageOf); i >= 0 {
			if workload.same(targets[i]) {
				workload.Target = targets[i]
			}
			narrowed.Workloads = append(narrowed.Workloads, workload)
			continue
		}
		leftOut = append(leftOut, workload.controller())
		if namespace := workload.controller().Namespace; !slices.Contains(narrowed.Namespaces, namespace) {
			narrowed.Namespaces = append(slices.Clip(narrowed.Namespaces), namespace)
		}
	}
	for _, target := range targets {
		switch {
		case slices.ContainsFunc(narrowed.Workloads, func(w Workload) bool { return w.isUsageOf(target) }):
		case slices.ContainsFunc(h.Missing, target.same):
			narrowed.Missing = append(narrowed.Missing, target)
			narrowed.Others = append(narrowed.Others, mostLike(target.controller(), h.Others)...)
		default:
			narrowed.Others = append(narrowed.Others, mostLike(target.controller(), slices.Concat(h.Others, leftOut))...)
		}
	}
	slices.SortFunc(narrowed.Others, compareIDs)
	narrowed.Others = slices.Compact(narrowed.Others)
	return &narrowed
}

// Join makes one history of several from one source, such as those of its namespaces.
func Join(first *History, more ...*History) (*History, error) {
	joined := *first
	for _, h := range more {
		if !h.Start.Equal(first.Start) || !h.End.Equal(first.End) || h.Step != first.Step || h.Selector != first.Selector {
			return nil, errors.New("histories with different windows or selectors cannot be joined")
		}
		joined.Workloads = union(joined.Workloads, h.Workloads, func(w Workload) Target { return w.Target })
		joined.Missing = union(joined.Missing, h.Missing, itself)
		joined.Others = union(joined.Others, h.Others, itself)
		joined.Namespaces = union(joined.Namespaces, h.Namespaces, itself)
		joined.Notes = union(joined.Notes, h.Notes, itself)
		joined.Excluded = union(joined.Excluded, h.Excluded, itself)
		joined.Synthetic = joined.Synthetic || h.Synthetic
	}
	return &joined, nil
}

// union is a new slice with the first item of each key.
func union[T any, K comparable](a, b []T, key func(T) K) []T {
	seen := map[K]bool{}
	return slices.DeleteFunc(slices.Concat(a, b), func(item T) bool {
		again := seen[key(item)]
		seen[key(item)] = true
		return again
	})
}

func itself[T any](item T) T { return item }
