package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/rules/internal/spelling"
)

func init() {
	register(Rule{
		ID:       "reference-missing",
		Severity: Error,
		Summary:  "a pod names a ConfigMap or Secret that the release has under another name",
		Explanation: "The chart installs, but the pod never starts.\n\nThe usual cause is a name that one template builds from " +
			"`.Release.Name` and another from a helper, so that the two part ways once `fullnameOverride` is set. " +
			"The rule fires when the name is built by the template, and the release has an object of a like name that nothing " +
			"uses. A name that the values give whole is taken for an object that exists already. For a Secret it is a " +
			"warning, since Secrets are often made outside the chart.",
		Bad:   "configMapRef:\n    name: {{ .Release.Name }}-settings",
		Good:  "configMapRef:\n    name: {{ include \"shop.name\" . }}-settings",
		check: checkReferences,
	})
}

// podReference is a place where a pod needs a ConfigMap or a Secret.
type podReference struct {
	workload *render.Workload
	kind     string
	field    render.Path
}

func (r podReference) id() render.ObjectID {
	return render.ObjectID{Kind: r.kind, Namespace: r.workload.Namespace, Name: textAt(r.workload.Object, r.field)}
}

func referencesOf(workload *render.Workload) (found []podReference) {
	add := func(kind string, holder render.Path, key string) {
		if workload.Node(holder) != nil && workload.Value(holder.Child("optional")) != true {
			found = append(found, podReference{workload, kind, holder.Child(key)})
		}
	}
	for _, container := range workload.Containers {
		for _, from := range indexes(container.Path.Child("envFrom"), len(container.EnvFrom)) {
			add("ConfigMap", from.Child("configMapRef"), "name")
			add("Secret", from.Child("secretRef"), "name")
		}
		for i, env := range container.Env {
			if env.ValueFrom != nil {
				from := container.Path.Child("env").Index(i).Child("valueFrom")
				add("ConfigMap", from.Child("configMapKeyRef"), "name")
				add("Secret", from.Child("secretKeyRef"), "name")
			}
		}
	}
	for _, volume := range indexes(workload.PodPath.Child("volumes"), len(workload.Pod.Spec.Volumes)) {
		add("ConfigMap", volume.Child("configMap"), "name")
		add("Secret", volume.Child("secret"), "secretName")
		for _, source := range itemsAt(workload.Object, volume.Child("projected", "sources")) {
			add("ConfigMap", source.Child("configMap"), "name")
			add("Secret", source.Child("secret"), "name")
		}
	}
	return found
}

func checkReferences(p *pass) {
	var findings []Finding
	for _, workload := range p.Workloads {
		for _, ref := range referencesOf(workload) {
			if id := ref.id(); id.Name != "" && p.Find(id) == nil && !p.mayBeMadeElsewhere(id) {
				if finding, found := p.missedObject(ref); found {
					findings = append(findings, finding)
				}
			}
		}
	}
	p.reportOnce(findings)
}

// mayBeMadeElsewhere reports whether a custom resource names the object, as one does that makes a Secret.
func (p *pass) mayBeMadeElsewhere(id render.ObjectID) bool {
	return slices.ContainsFunc(p.Objects, func(object *render.Object) bool {
		return object.Typed == nil && p.workloads[object] == nil && object.Kind != "CustomResourceDefinition" && strings.Contains(object.Text, id.Name)
	})
}

func (p *pass) missedObject(ref podReference) (Finding, bool) {
	id := ref.id()
	at := slices.IndexFunc(p.Objects, func(object *render.Object) bool {
		return object.Kind == id.Kind && object.Typed != nil && isLikeName(id.Name, object.Name) && holdsKeyOf(object, ref) && !p.isUsed(object)
	})
	if at < 0 {
		return Finding{}, false
	}
	meant := p.Objects[at]
	finding := p.atCall(ref.workload.Object, ref.field, "the release has no %s; did you mean %s?", id, meant.Name)
	value, _ := finding.Key.Get(p.Values)
	_, isTypo := spelling.Typo(id.Name, []string{meant.Name})
	isBuilt := strings.Contains(finding.Template.Text, "{{") && value != id.Name
	if !isBuilt && !isTypo && (finding.Key != nil || !strings.HasPrefix(id.Name, p.Name+"-") && meant.Name != id.Name) {
		return Finding{}, false
	}
	if meant.Name == id.Name {
		finding.Message = fmt.Sprintf("%s is in the namespace %s, but the pod is in %s", id, meant.Namespace, id.Namespace)
	}
	if id.Kind == "Secret" {
		finding = finding.as(Warning)
	}
	return finding.related(meant.NameOrigin(render.Path{"metadata", "name"})).
		help("the pod cannot start unless something else makes it; build both names in the same way"), true
}

// isLikeName reports whether two names differ only by a typo, or in what stands before their last word.
func isLikeName(a, b string) bool {
	_, isTypo := spelling.Typo(a, []string{b})
	lastWord := func(name string) string { return name[strings.LastIndexByte(name, '-')+1:] }
	_, isNear := spelling.Near(lastWord(a), []string{lastWord(b)})
	return isTypo || lastWord(a) == lastWord(b) || isNear && strings.TrimSuffix(a, lastWord(a)) == strings.TrimSuffix(b, lastWord(b)) ||
		b == strings.TrimSuffix(a, "-"+lastWord(a)) && isGenericSuffix(lastWord(a)) || a == strings.TrimSuffix(b, "-"+lastWord(b)) && isGenericSuffix(lastWord(b))
}

func isGenericSuffix(word string) bool {
	return slices.Contains([]string{"config", "configmap", "configuration", "cm", "conf", "env", "settings", "secret"}, word)
}

func holdsKeyOf(object *render.Object, ref podReference) bool {
	holder, _ := splitKey(ref.field)
	key := textAt(ref.workload.Object, holder.Child("key"))
	return key == "" || slices.ContainsFunc([]string{"data", "binaryData", "stringData"}, func(section string) bool {
		return object.Node(render.Path{section, key}) != nil
	})
}

// isUsed reports whether a pod of its namespace refers to an object.
func (p *pass) isUsed(object *render.Object) bool {
	return slices.ContainsFunc(p.Workloads, func(workload *render.Workload) bool {
		return strings.Contains(workload.Text, object.Name) &&
			slices.ContainsFunc(referencesOf(workload), func(ref podReference) bool { return ref.id() == object.ObjectID })
	})
}
