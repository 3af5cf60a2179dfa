package recommend

import (
	"slices"

	"github.com/chartfit/chartfit/recommend/internal/size"
)

// Basis is what the history can and cannot show of a container.
type Basis struct {
	// Each metric's share of the container's running time. Throttling exists only under a CPU limit, and
	// Resources are the requests and limits that ran.
	CPU        float64 `json:"cpu"`
	Memory     float64 `json:"memory"`
	RSS        float64 `json:"rss"`
	Throttling float64 `json:"throttling"`
	Resources  float64 `json:"resources"`
	// OOMKills is true if a kill would have shown.
	OOMKills   bool        `json:"oomKills"`
	BlindSpots []BlindSpot `json:"blindSpots"`
}

// BlindSpot is something that bears on a container's size, and that the history cannot show.
type BlindSpot struct {
	// Kind is a fixed name, such as "oom-kills". Text completes "The history cannot show".
	Kind string `json:"kind"`
	Text string `json:"text"`
	// Keeps are the amounts that are not lowered for it.
	Keeps []Field `json:"keeps,omitempty"`
	// Confidence is the most that it leaves.
	Confidence Confidence `json:"confidence"`
}

// blindSpot is a BlindSpot while it is advised on. Every reason not to trust usage takes this one form,
// from which the restraints on the amounts, the confidence and the notes all follow.
type blindSpot struct {
	kind, what string
	confidence Confidence
	keeps      []size.Field
	// reason is the short phrase beside an amount that is kept.
	reason string
	// allowsFirstLimit lets a kept limit be set where there is none. That is a cut too, so it needs room for what was not seen.
	allowsFirstLimit bool
	// remedy is a sentence that says what to do, if anything.
	remedy string
	// noNote is set where the reason says it all, and matters only beside an amount that would fall.
	noNote bool
}

var (
	cpuFields    = []size.Field{size.CPURequest, size.CPULimit}
	memoryFields = []size.Field{size.MemoryRequest, size.MemoryLimit}
	limitFields  = []size.Field{size.CPULimit, size.MemoryLimit}
	fieldNames   = [...]Field{size.CPURequest: CPURequest, size.CPULimit: CPULimit, size.MemoryRequest: MemoryRequest, size.MemoryLimit: MemoryLimit}
	confidences  = []Confidence{Low, Medium, High}
)

func (c Confidence) below(other Confidence) bool {
	return slices.Index(confidences, c) < slices.Index(confidences, other)
}

// confidence is that of the gravest blind spot.
func (m *member) confidence() Confidence {
	if !m.input.Usage.Enough() {
		return Low
	}
	confidence := High
	for _, spot := range m.blindSpots {
		if spot.confidence.below(confidence) {
			confidence = spot.confidence
		}
	}
	return confidence
}

func (m *member) addBlindSpot(spot blindSpot) {
	m.blindSpots = append(m.blindSpots, spot)
	if len(spot.keeps) > 0 {
		m.input.Restraints = append(m.input.Restraints, size.Restraint{Fields: spot.keeps, NoFirstLimit: !spot.allowsFirstLimit, Reason: "not lowered: " + spot.reason})
	}
}

func (m *member) blindSpotNotes() []string {
	var notes []string
	for _, spot := range m.blindSpots {
		if spot.noNote {
			continue
		}
		note := "The history cannot show " + spot.what + "."
		if spot.remedy != "" {
			note += " " + spot.remedy
		}
		notes = append(notes, note)
	}
	return notes
}

func (m *member) basis() *Basis {
	coverage := m.coverage
	basis := &Basis{
		CPU: tidy(coverage.CPU), Memory: tidy(coverage.Memory), RSS: tidy(coverage.RSS), Throttling: tidy(coverage.Throttling),
		Resources: tidy(coverage.Resources), OOMKills: m.showsKills(), BlindSpots: []BlindSpot{},
	}
	for _, spot := range m.blindSpots {
		shown := BlindSpot{Kind: spot.kind, Text: spot.what, Confidence: spot.confidence}
		for _, field := range spot.keeps {
			shown.Keeps = append(shown.Keeps, fieldNames[field])
		}
		basis.BlindSpots = append(basis.BlindSpots, shown)
	}
	return basis
}
