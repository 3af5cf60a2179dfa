package patch

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"

	"go.yaml.in/yaml/v3"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/chartfit/chartfit/render"
)

// slot names one number of a container or an autoscaler, such as requests.cpu.
type slot struct{ group, name string }

const (
	requests    = "requests"
	limits      = "limits"
	replicas    = "replicas"
	utilization = "utilization"

	cpu    = "cpu"
	memory = "memory"
)

var (
	minReplicas = slot{replicas, "minimum"}
	maxReplicas = slot{replicas, "maximum"}
	sizeSlots   = []slot{{requests, cpu}, {requests, memory}, {limits, cpu}, {limits, memory}}
)

func (s slot) String() string {
	switch s.group {
	case requests:
		return s.name + " request"
	case limits:
		return s.name + " limit"
	case replicas:
		return s.name + " replica count"
	}
	return s.name + " target"
}

// isOtherResource is true for ephemeral storage, GPUs and the like, which a patch only preserves.
func (s slot) isOtherResource() bool {
	return (s.group == requests || s.group == limits) && s.name != cpu && s.name != memory
}

// covers reports whether have is as safe as need: no less, or for a utilization target no more.
func (s slot) covers(have, need float64) bool {
	return near(have, need) || (have > need) != (s.group == utilization)
}

func near(a, b float64) bool { return math.Abs(a-b) <= 1e-12*math.Max(math.Abs(a), math.Abs(b)) }

// amount is a number with its spelling. Its value is NaN if the text is not a quantity.
type amount struct {
	value float64
	text  string
}

func parseAmount(text string) amount {
	quantity, err := resource.ParseQuantity(text)
	if err != nil {
		return amount{math.NaN(), text}
	}
	return amount{quantity.AsApproximateFloat64(), text}
}

func count(n int32) amount { return amount{float64(n), strconv.Itoa(int(n))} }

func (a amount) valid() bool { return !math.IsNaN(a.value) }

func (a amount) same(b amount) bool { return a.text == b.text || near(a.value, b.value) }

// reading is what a container or an autoscaler has in one render.
type reading map[slot]amount

// slots are in the order that people write them: requests before limits, the minimum before the maximum.
func (r reading) slots() []slot {
	rank := func(s slot) int {
		return slices.Index([]string{requests, limits, replicas, utilization}, s.group)*2 + btoi(s == maxReplicas)
	}
	return slices.SortedFunc(maps.Keys(r), func(a, b slot) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a.name, b.name))
	})
}

// keeps reports whether the slot is the same in both readings, or absent from both.
func (r reading) keeps(other reading, s slot) bool {
	a, inR := r[s]
	b, inOther := other[s]
	return inR == inOther && a.same(b)
}

func (r reading) equal(other reading) bool { return maps.EqualFunc(r, other, amount.same) }

func btoi(b bool) int {
	if b {
		return 1
	}
	return 0
}

// readResources reads the YAML and not the typed object, which lacks what is no quantity.
func readResources(object *render.Object, path render.Path) reading {
	found := reading{}
	for _, side := range []string{requests, limits} {
		block := object.Node(path.Child(side))
		if block == nil || block.Kind != yaml.MappingNode {
			continue
		}
		var texts map[string]string
		_ = block.Decode(&texts) // a map or a list among them is no amount, and is left out
		if texts == nil {        // a key appears twice, and the last one wins
			texts = map[string]string{}
			for pair := range slices.Chunk(block.Content, 2) {
				texts[pair[0].Value] = pair[1].Value
			}
		}
		for name, text := range texts {
			found[slot{side, name}] = parseAmount(text)
		}
	}
	return found
}

func readAutoscaler(autoscaler *render.Autoscaler) reading {
	found := reading{maxReplicas: count(autoscaler.Spec.MaxReplicas), minReplicas: count(1)}
	if least := autoscaler.Spec.MinReplicas; least != nil {
		found[minReplicas] = count(*least)
	}
	for _, metric := range autoscaler.Spec.Metrics {
		if s, percent := utilizationOf(metric); percent != nil {
			found[s] = count(*percent)
		}
	}
	return found
}

// utilizationOf names a metric by its resource and not its index, since a probe may switch others on.
func utilizationOf(metric autoscalingv2.MetricSpec) (slot, *int32) {
	if m := metric.Resource; m != nil {
		return slot{utilization, string(m.Name)}, m.Target.AverageUtilization
	}
	if m := metric.ContainerResource; m != nil {
		return slot{utilization, m.Container + " container's " + string(m.Name)}, m.Target.AverageUtilization
	}
	return slot{}, nil
}
