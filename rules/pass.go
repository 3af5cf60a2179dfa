package rules

import (
	"cmp"
	"fmt"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/version"

	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/rules/capacity"
	"github.com/chartfit/chartfit/rules/internal/crd"
)

// pass is the rules' view of one release.
type pass struct {
	*render.Release
	Facts
	rule     *Rule
	findings []Finding
	plan     *capacity.Plan // made by the first rule that needs it

	workloads         map[*render.Object]*render.Workload
	policies          *policies
	invisible         []fileWithInvisibleChars // see filesWithInvisibleChars
	misindentSearches int
	// These are filled on first use.
	customs           map[*render.Object]customResource
	definitions       map[schema.GroupKind]*crd.Definition
	admitted, written []*podView
	outlined          []outlined
	readKeys          *render.Reads
	unread            []unreadKey
}

func newPass(release *render.Release, facts Facts) *pass {
	facts.Settings, facts.Cluster = facts.Settings.WithDefaults(), facts.Share.Over(facts.Cluster)
	p := &pass{
		Release:     release,
		Facts:       facts,
		policies:    newPolicies(release),
		customs:     map[*render.Object]customResource{},
		definitions: map[schema.GroupKind]*crd.Definition{},
		workloads:   make(map[*render.Object]*render.Workload, len(release.Workloads)),
	}
	for _, workload := range release.Workloads {
		p.workloads[workload.Object] = workload
	}
	return p
}

// since reports whether the release is for Kubernetes 1.minor or later.
func (p *pass) since(minor uint) bool {
	return p.KubeVersion == nil || p.KubeVersion.AtLeast(version.MajorMinor(1, minor))
}

// at starts a finding about the value of a field, or about the nearest parent of a missing one.
func (p *pass) at(object *render.Object, field render.Path, format string, args ...any) Finding {
	return p.from(object.Origin(field), object, field, format, args...)
}

// atName starts a finding about a field that is misspelt or should not be there.
func (p *pass) atName(object *render.Object, field render.Path, format string, args ...any) Finding {
	return p.from(object.NameOrigin(field), object, field, format, args...)
}

// atCall is at, for a field that a helper may print. The helper serves other lines well, so the
// line to edit is the one that calls it, unless the whole of the field is a value.
func (p *pass) atCall(object *render.Object, field render.Path, format string, args ...any) Finding {
	finding := p.at(object, field, format, args...)
	if value, _ := finding.Key.Get(p.Values); finding.Key != nil && (value == nil || fmt.Sprint(value) == textAt(object, field)) {
		return finding
	}
	inner, call := finding.Origin, object.NameOrigin(field)
	if call.Location.File == inner.Location.File && call.Location.Line == inner.Location.Line {
		return finding
	}
	finding.Origin = call
	if finding.Key == nil {
		finding.Key = inner.Key
	}
	return finding.related(inner)
}

// from starts a finding about a field, located at origin.
func (p *pass) from(origin render.Origin, object *render.Object, field render.Path, format string, args ...any) Finding {
	return Finding{
		Message:   fmt.Sprintf(format, args...),
		Object:    object.ObjectID,
		Container: p.containerAt(object, field),
		Field:     field,
		Origin:    origin,
	}
}

// containerAt names the container that a field belongs to, or returns "".
func (p *pass) containerAt(object *render.Object, field render.Path) string {
	workload := p.workloads[object]
	if workload == nil {
		return ""
	}
	for _, container := range workload.Containers {
		if len(container.ResourcesPath) > 0 && field.HasPrefix(container.ResourcesPath) {
			return container.Name
		}
	}
	// A custom resource's "container" may be its whole spec, which holds other things too.
	for _, container := range workload.Containers {
		if len(container.Path) > 1 && field.HasPrefix(container.Path) {
			return container.Name
		}
	}
	return ""
}

// report adds a finding of the current rule, at the rule's severity unless it has its own.
func (p *pass) report(finding Finding) {
	finding.Rule = p.rule.ID
	finding.Severity = cmp.Or(finding.Severity, p.rule.Severity)
	if object := p.Find(finding.Object); object != nil && object.IsTest() && finding.Severity != Error {
		return
	}
	p.findings = append(p.findings, finding)
}

const rejectedEffect = "the API server rejects this object"

// rejecter reports a field of one object that fails the API server's validation.
type rejecter func(field render.Path, format string, args ...any)

func (p *pass) rejecter(object *render.Object, help string) rejecter {
	return func(field render.Path, format string, args ...any) {
		if !faultHides(object, field) {
			p.report(p.at(object, field, format, args...).help("%s", help))
		}
	}
}
