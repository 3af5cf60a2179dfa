package patch

import (
	"slices"

	"github.com/chartfit/chartfit/render"
)

// queues hand out things by name. Namesakes come in their order.
type queues[K comparable, V any] map[K][]*V

func queueBy[K comparable, V any](things []*V, name func(*V) K) queues[K, V] {
	q := make(queues[K, V], len(things))
	for _, thing := range things {
		q[name(thing)] = append(q[name(thing)], thing)
	}
	return q
}

// take returns nil if none of that name is left.
func (q queues[K, V]) take(name K) *V {
	left := q[name]
	if len(left) == 0 {
		return nil
	}
	q[name] = left[1:]
	return left[0]
}

// pairObjects finds each object of before in after: by name, or else by template, since a Job's name
// may hold a hash of the values.
func pairObjects(before, after *render.Release) map[*render.Object]*render.Object {
	twins := make(map[*render.Object]*render.Object, len(before.Objects))
	taken := map[*render.Object]bool{}
	for _, identity := range []func(*render.Object) render.ObjectID{
		func(o *render.Object) render.ObjectID { return o.ObjectID },
		func(o *render.Object) render.ObjectID { return render.ObjectID{Kind: o.Kind, Name: o.Template} },
	} {
		free := queueBy(slices.DeleteFunc(slices.Clone(after.Objects), func(o *render.Object) bool { return taken[o] }), identity)
		for _, object := range before.Objects {
			if twins[object] == nil {
				twins[object] = free.take(identity(object))
				taken[twins[object]] = true
			}
		}
	}
	return twins
}

// pairTargets finds each target in another render. One that is gone has no entry.
func (s *search) pairTargets(other *render.Release) map[*target]*target {
	type holder struct {
		object    *render.Object
		container string
	}
	objects := pairObjects(s.release, other)
	free := queueBy(targetsOf(other), func(t *target) holder { return holder{t.object, t.id().container} })
	twins := make(map[*target]*target, len(s.targets))
	for _, t := range s.targets {
		if twin := free.take(holder{objects[t.object], t.id().container}); twin != nil {
			twins[t] = twin
		}
	}
	return twins
}

// view reads every target in another render.
func (s *search) view(other *render.Release) map[*target]reading {
	view := make(map[*target]reading, len(s.targets))
	for t, twin := range s.pairTargets(other) {
		view[t] = twin.now
	}
	return view
}
