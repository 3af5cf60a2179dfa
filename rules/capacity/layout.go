package capacity

import (
	"cmp"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// layout is the release's pods placed on the nodes, beside the pods that are not its own.
type layout struct {
	nodes []*node
	free  []vector
	// placed counts pods by unit, then node.
	placed [][]int64
}

func (p *Plan) layoutAtRest() *layout {
	if p.settled == nil {
		p.settled = p.arrange(p.atRest())
	}
	return p.settled
}

// arrange places DaemonSets, then the pods that already have a node, then the others, hardest to place first.
func (p *Plan) arrange(state scenario) *layout {
	l := &layout{nodes: p.nodes}
	position := map[string]int{}
	for i, n := range p.nodes {
		free := maps.Clone(n.allocatable)
		for _, pod := range n.pods {
			if p.own[pod] == nil {
				free.add(footprint(podRequests(pod)), -1)
			}
		}
		l.free, position[n.Name] = append(l.free, free), i
	}
	var others []*unit
	for _, u := range p.units {
		l.placed = append(l.placed, make([]int64, len(p.nodes)))
		if !u.isDaemonSet() {
			others = append(others, u)
			continue
		}
		for i, room := range l.capacity(u, u.requests) {
			l.put(u, i, min(room, 1))
		}
	}
	for _, u := range others {
		room, wanted := l.room(u, u.requests), state[u.index].running
		for _, pod := range u.running {
			if i, known := position[pod.Spec.NodeName]; known && wanted > 0 && l.placed[u.index][i] < room[i] {
				l.put(u, i, 1)
				wanted--
			}
		}
	}
	choices := make([]int64, len(p.units))
	for _, u := range others {
		choices[u.index] = sum(l.capacity(u, u.requests))
	}
	slices.SortStableFunc(others, func(a, b *unit) int { return cmp.Compare(choices[a.index], choices[b.index]) })
	for _, u := range others {
		l.spread(u, state[u.index].running-sum(l.placed[u.index]))
	}
	return l
}

func (l *layout) put(u *unit, node int, pods int64) {
	if pods > 0 {
		l.placed[u.index][node] += pods
		l.free[node].add(footprint(u.requests), -pods)
	}
}

// spread gives each pod to the node with the most room for it, as the scheduler tends to.
func (l *layout) spread(u *unit, pods int64) {
	spare := l.capacity(u, u.requests)
	for i := range spare {
		spare[i] -= l.placed[u.index][i]
	}
	for level := slices.Max(spare); level > 0 && pods > 0; level-- {
		for i := range spare {
			if spare[i] == level && pods > 0 {
				l.put(u, i, 1)
				spare[i]--
				pods--
			}
		}
	}
}

// left is what a node has of a resource without the unit's own pods.
func (l *layout) left(u *unit, node int, name corev1.ResourceName) float64 {
	each := u.requests[name]
	if name == corev1.ResourcePods {
		each = milliPerUnit
	}
	return l.free[node][name] + float64(l.placed[u.index][node])*each
}

// room is how many pods with these requests each node could hold in place of the unit's own, by size alone.
func (l *layout) room(u *unit, requests vector) []int64 {
	room, needs := make([]int64, len(l.nodes)), footprint(requests)
	for _, i := range u.eligible() {
		room[i] = unlimited
		for name, each := range needs {
			room[i] = min(room[i], howMany(l.left(u, i, name), each))
		}
	}
	return room
}

// capacity is room, less what host ports and the pod's anti-affinity to itself rule out.
func (l *layout) capacity(u *unit, requests vector) []int64 {
	room := l.room(u, requests)
	for _, key := range u.exclusiveLabels() {
		taken := map[string]bool{}
		for _, occupied := range []bool{true, false} { // a node that has a pod keeps it
			for i, n := range l.nodes {
				domain, labelled := n.Labels[key]
				if !labelled || room[i] == 0 || occupied != (l.placed[u.index][i] > 0) {
					continue
				}
				if room[i] = 1; taken[domain] {
					room[i] = 0
				}
				taken[domain] = true
			}
		}
	}
	return room
}

func sum(counts []int64) (total int64) {
	for _, count := range counts {
		total += count
	}
	return total
}

// fitWith is how many of the unit's pods would fit with another request for one resource.
func (l *layout) fitWith(u *unit, name corev1.ResourceName, request float64) int64 {
	requests := maps.Clone(u.requests)
	requests[name] = request
	room := l.capacity(u, requests)
	if u.isDaemonSet() {
		for i := range room {
			room[i] = min(room[i], 1)
		}
	}
	return sum(room)
}
