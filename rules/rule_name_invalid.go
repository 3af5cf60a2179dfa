package rules

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/rules/internal/spelling"
)

func init() {
	register(Rule{
		ID:       "name-invalid",
		Severity: Error,
		Summary:  "a name or a label is missing, too long, or has characters that Kubernetes refuses",
		Explanation: "A name that is built from the release's name can be too long for one release only: cut it with `trunc " +
			"52 | trimSuffix \"-\"`.\n\n" +
			"Most names may hold lower-case letters, digits, `-` and `.`. Those of Services, StatefulSets, containers and " +
			"volumes have no dots and at most 63 characters, a CronJob's at most 52, and a port's at most 15. A label's value " +
			"has at most 63. A StatefulSet with a name of over 52 characters is admitted, but its pods are not.",
		Bad:     "name: {{ printf \"%s-nightly-report\" .Release.Name }}",
		Good:    "name: {{ printf \"%s-nightly-report\" .Release.Name | trunc 52 | trimSuffix \"-\" }}",
		Refused: true,
		check:   checkNames,
	})
}

// nameForm is what one kind of name may look like.
type nameForm struct {
	check   func(string) []string
	longest int
	allows  string
}

var (
	subdomainName = nameForm{content.IsDNS1123Subdomain, 253, "lower-case letters, digits, '-' and '.', with a letter or digit at each end"}
	labelName     = nameForm{content.IsDNS1123Label, 63, "lower-case letters, digits and '-', with a letter or digit at each end"}
	serviceName   = nameForm{validation.IsDNS1035Label, 63, "lower-case letters, digits and '-', with a letter first and no '-' last"}
	segmentName   = nameForm{content.IsPathSegmentName, math.MaxInt, "anything but '/' and '%'"}
	portName      = nameForm{validation.IsValidPortName, 15, "lower-case letters, digits and single '-', with at least one letter"}
	labelKey      = nameForm{content.IsLabelKey, 317, "up to 63 letters, digits, '-', '_' and '.', after an optional prefix such as example.com/"}
	secretKey     = nameForm{validation.IsConfigMapKey, 253, "letters, digits, '-', '_' and '.', and not start with '..'"}
	labelValue    = nameForm{content.IsLabelValue, 63, "letters, digits, '-', '_' and '.', with a letter or digit at each end"}
)

func (f nameForm) upTo(longest int) nameForm {
	f.longest = longest
	return f
}

// problem ends a sentence about a name, or is "" for a valid one.
func (f nameForm) problem(name string) string {
	switch {
	case len(name) > f.longest:
		return fmt.Sprintf("has %d characters, and may have at most %d", len(name), f.longest)
	case len(f.check(name)) == 0:
		return ""
	case name == "":
		return "is not set"
	}
	return "may hold only " + f.allows
}

const relaxedServiceNamesSince = 36

func (p *pass) nameFormOf(object *render.Object) nameForm {
	switch kind := kindOf(object).GroupKind(); kind.String() {
	case "CronJob.batch":
		return subdomainName.upTo(52)
	case "Job.batch":
		if object.Value(render.Path{"spec", "manualSelector"}) != true {
			return subdomainName.upTo(63) // it becomes a label
		}
	case "Service":
		if !p.since(relaxedServiceNamesSince) {
			return serviceName
		}
		return labelName
	case "Namespace", "StatefulSet.apps":
		return labelName
	case "PodDisruptionBudget.policy", "APIService.apiregistration.k8s.io", "CertificateSigningRequest.certificates.k8s.io",
		"CSIDriver.storage.k8s.io", "IPAddress.networking.k8s.io", "ClusterTrustBundle.certificates.k8s.io", "Event":
		return segmentName
	default:
		// OpenShift's own API servers take colons in names, as RBAC does.
		if kind.Group == "rbac.authorization.k8s.io" || strings.HasSuffix(kind.Group, ".openshift.io") {
			return segmentName
		}
	}
	return subdomainName
}

func checkNames(p *pass) {
	for _, object := range p.Objects {
		if object.Kind == "" || strings.HasSuffix(object.Kind, "List") || p.isGarbledByInvisibleChars(object) {
			continue
		}
		p.checkObjectName(object)
		p.checkLabels(object, render.Path{"metadata"})
		if service, ok := object.Typed.(*corev1.Service); ok {
			for i, port := range service.Spec.Ports {
				if port.Name != "" || len(service.Spec.Ports) > 1 {
					p.checkName(object, render.Path{"spec", "ports"}.Index(i).Child("name"), "the port's name", labelName)
				}
			}
		}
		if _, isSecret := object.Typed.(*corev1.Secret); isSecret {
			p.checkSecretKeys(object)
		}
		if workload := p.workloads[object]; workload != nil && !workload.Custom {
			p.checkPodNames(workload)
		}
	}
}

func (p *pass) checkName(object *render.Object, field render.Path, subject string, form nameForm) bool {
	name := textAt(object, field)
	problem := form.problem(name)
	if problem == "" || faultHides(object, field) {
		return true
	}
	if p.holdsInvalidReleaseName(name) {
		return false
	}
	if name != "" {
		subject += " " + strconv.Quote(name)
	}
	p.report(p.atCall(object, field, "%s %s", subject, problem).help(rejectedEffect))
	return false
}

// holdsInvalidReleaseName reports whether a name is built from a release name that Helm would not take, and so
// says nothing of a real release. Without --release the chart's name is used, which may have capitals or underscores.
func (p *pass) holdsInvalidReleaseName(name string) bool {
	return p.Name != "" && len(content.IsDNS1123Subdomain(p.Name)) > 0 && strings.Contains(spelling.Fold(name), spelling.Fold(p.Name))
}

func (p *pass) checkObjectName(object *render.Object) {
	name, namespace := render.Path{"metadata", "name"}, render.Path{"metadata", "namespace"}
	if textAt(object, namespace) != "" && !strings.HasPrefix(object.Kind, "Cluster") {
		p.checkName(object, namespace, "the namespace", labelName)
	}
	if object.Name == "" && !faultHides(object, name) {
		p.report(p.atCall(object, name, "this %s has no metadata.name", object.Kind).help(rejectedEffect))
	}
	if textAt(object, name) == "" || !p.checkName(object, name, "the name", p.nameFormOf(object)) {
		return
	}
	// Its pods get a label of its name, a dash, and a hash that nearly always has 9 or 10 characters.
	const longestSet, surelyTooLong = 52, 55
	if _, isSet := object.Typed.(*appsv1.StatefulSet); isSet && len(object.Name) > longestSet {
		finding := p.atCall(object, name, "the name %q has %d characters, and a StatefulSet's may have at most %d", object.Name, len(object.Name), longestSet).
			help("the API server rejects its pods, whose label controller-revision-hash is the name and a hash")
		if len(object.Name) < surelyTooLong {
			finding = finding.as(Warning)
		}
		p.report(finding)
	}
}

func (p *pass) checkLabels(object *render.Object, metadata render.Path) {
	for _, section := range []string{"labels", "annotations"} {
		for key := range entries(object.Node(metadata.Child(section))) {
			field, name := metadata.Child(section, key.Value), key.Value
			if section == "annotations" {
				name = strings.ToLower(name)
			}
			if problem := labelKey.problem(name); problem != "" && key.ShortTag() != "!!merge" && !p.holdsInvalidReleaseName(name) {
				p.report(p.atName(object, field, "the key %q in %s %s", key.Value, section, problem).help(rejectedEffect))
			} else if section == "labels" {
				p.checkName(object, field, "the label "+key.Value+"'s value", labelValue)
			}
		}
	}
}

func (p *pass) checkSecretKeys(secret *render.Object) {
	for _, section := range []string{"data", "stringData"} {
		for key := range entries(secret.Node(render.Path{section})) {
			if problem := secretKey.problem(key.Value); problem != "" && key.ShortTag() != "!!merge" {
				p.report(p.atName(secret, render.Path{section, key.Value}, "the key %q in %s %s", key.Value, section, problem).help(rejectedEffect))
			}
		}
	}
}

func (p *pass) checkPodNames(workload *render.Workload) {
	if parent, _ := splitKey(workload.PodPath); len(parent) > 0 {
		p.checkLabels(workload.Object, parent.Child("metadata"))
	}
	for i := range workload.Pod.Spec.Volumes {
		p.checkName(workload.Object, workload.PodPath.Child("volumes").Index(i).Child("name"), "the volume's name", labelName)
	}
	for _, container := range workload.Containers {
		if !hasUnknownFieldIn(workload.Object, container.Path) {
			p.checkName(workload.Object, container.Path.Child("name"), "the container's name", labelName)
		}
		for i, port := range container.Ports {
			if port.Name != "" {
				p.checkName(workload.Object, container.Path.Child("ports").Index(i).Child("name"), "the port's name", portName)
			}
		}
	}
}
