package capacity

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/chartfit/chartfit/render"
)

// Share is one release's part in a Sum, as plain data. Given to a plan or to the rules with that
// release, it puts the sum's answers at the release's own lines.
type Share struct {
	// Policies are those that other releases install over it.
	Policies Policies
	// Others is what all else takes at rest of each of its quotas, in thousandths, by "namespace/name".
	Others map[string]map[corev1.ResourceName]float64
	// Excess is by how much all together exceed its quotas at rest, in thousandths, by "LINE of quota NAMESPACE/NAME".
	Excess  map[string]float64
	Answers []SharedAnswer
	// Refusals say, by node, why it takes no more of the workloads that those answers are about.
	Refusals map[string][]Refusal
	// NodesFull is true if pods of any release find no node.
	NodesFull bool
	Notes     []string
}

// SharedAnswer is an answer whose causes are named, not pointed to.
type SharedAnswer struct {
	Answer
	Fields []SharedField
}

// SharedField names a field of one of the release's objects.
type SharedField struct {
	Object render.ObjectID
	Path   render.Path
}

// Over returns the cluster, which may be nil, with the policies of the other releases. The share may be nil too.
func (s *Share) Over(cluster *Cluster) *Cluster {
	if s == nil {
		return cluster
	}
	return s.Policies.Over(cluster)
}

// AddsFindings reports whether the rules may find more with the share than without.
func (s *Share) AddsFindings() bool {
	return !s.Policies.IsEmpty() ||
		slices.ContainsFunc(s.Answers, func(a SharedAnswer) bool { return len(a.Fields) > 0 && a.Topic != TopicAutoscaling })
}

func (s *Share) chargedToOthers(q *quotaUsage) vector {
	if others, known := s.Others[quotaKey(&q.ResourceQuota)]; known {
		return others
	}
	return q.others
}

func (p *Plan) sharedAnswers(topic Topic) []Answer {
	var answers []Answer
	for _, shared := range p.share.Answers {
		if shared.Topic != topic {
			continue
		}
		answer := shared.Answer
		for _, field := range shared.Fields {
			if object := p.members[0].Find(field.Object); object != nil {
				answer.Causes = append(answer.Causes, Field{object, field.Path})
			}
		}
		// An object with a random name has another in each render.
		if objects := p.members[0].Objects; len(answer.Causes) == 0 && len(shared.Fields) > 0 && len(objects) > 0 {
			answer.Causes = []Field{{objects[0], render.Path{"kind"}}}
		}
		answers = append(answers, answer)
	}
	return answers
}
