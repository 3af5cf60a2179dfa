package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/render/lazy"
	"github.com/chartfit/chartfit/rules/internal/apis"
)

func init() {
	register(Rule{
		ID:       "api-version-unserved",
		Severity: Error,
		Summary:  "the Kubernetes version does not serve an object's apiVersion",
		Explanation: "Kubernetes removes a beta API some releases after its successor arrives, and Helm then refuses to " +
			"install or upgrade the release.\n\nIf your cluster is older than chartfit's default, pass `--kube-version`. " +
			"It is a note where the template picks the version with `.Capabilities.APIVersions`, since a real cluster answers " +
			"that differently. Pass what the cluster serves with `--api-versions`.",
		Bad:     "apiVersion: autoscaling/v2beta2\nkind: HorizontalPodAutoscaler",
		Good:    "apiVersion: autoscaling/v2\nkind: HorizontalPodAutoscaler",
		Refused: true,
		check:   checkAPIVersions,
	})
}

func checkAPIVersions(p *pass) {
	field := render.Path{"apiVersion"}
	for _, object := range p.Objects {
		problem, instead := p.unserved(object)
		if problem == "" || p.isGarbledByInvisibleChars(object) {
			continue
		}
		finding := p.atCall(object, field, "%s", problem).help("Helm cannot install this object; remove it, or check for the cluster's own version with --kube-version")
		if instead != "" {
			finding = finding.help("Helm cannot install this object; use %s, or check for the cluster's own version with --kube-version", instead)
		}
		if p.asksForAPIVersions(object) {
			finding = finding.as(Note).help("the template asks which APIs the cluster has, so it may print another there; tell chartfit with --api-versions")
		}
		p.report(finding)
	}
}

// kubeMinor is the x of Kubernetes 1.x.
func (p *pass) kubeMinor() uint {
	if p.KubeVersion == nil {
		return apis.Newest
	}
	return p.KubeVersion.Minor()
}

// unserved says why an object's apiVersion is not served, and which one is.
func (p *pass) unserved(object *render.Object) (problem, instead string) {
	kind, minor := kindOf(object), p.kubeMinor()
	if object.APIVersion == "" {
		return "", ""
	}
	if definition := p.custom(object).definition; definition != nil {
		if version := definition.Version(kind.Version); definition.Partial || version != nil && version.Served {
			return "", ""
		}
		for _, version := range definition.Versions {
			if version.Served {
				instead = kind.Group + "/" + version.Name
			}
		}
		return fmt.Sprintf("the CustomResourceDefinition of %s does not serve %s", kind.Kind, object.APIVersion), instead
	}
	versions := apis.Versions(kind.Kind)
	if i := slices.IndexFunc(versions, func(api apis.API) bool { return api.ServedBy(minor) }); i >= 0 {
		instead = versions[i].GroupVersion().String()
	}
	api, known := apis.Find(kind)
	// A custom resource's group always has a dot.
	isOwnGroup := !strings.Contains(kind.Group, ".") || !strings.Contains(kind.Version, "alpha") && len(apis.Kinds(kind.Group)) > 0
	switch {
	case known && minor < api.Added:
		return fmt.Sprintf("%s %s is served only from Kubernetes 1.%d, and this is checked for 1.%d", object.APIVersion, kind.Kind, api.Added, minor), instead
	case known && !api.ServedBy(minor):
		return fmt.Sprintf("%s %s was removed in Kubernetes 1.%d, and this is checked for 1.%d", object.APIVersion, kind.Kind, api.Removed, minor), instead
	case known || minor > apis.Newest || !isOwnGroup:
		return "", ""
	case len(versions) > 0 && versions[0].Kind == kind.Kind, len(apis.Kinds(kind.Group)) == 0:
		return fmt.Sprintf("Kubernetes has no %s in %s", kind.Kind, object.APIVersion), instead
	}
	return "", "" // kind-invalid
}

// asksForAPIVersions reports whether an object's apiVersion, or its being there at all, can depend on .Capabilities.APIVersions.
func (p *pass) asksForAPIVersions(object *render.Object) bool {
	field := render.Path{"apiVersion"}
	for _, place := range []render.Location{object.NameOrigin(field).Template, object.Origin(field).Template} {
		source, _ := p.templateAt(place)
		if source == nil {
			continue
		}
		_, lineEnd := lineAround(source.Text, source.Offset(place))
		start := max(strings.LastIndex(source.Text[:lineEnd], "define \""), 0)
		if p.mentions(source.Text[start:lineEnd], "APIVersions", map[string]bool{}) {
			return true
		}
	}
	return false
}

var helperName = lazy.Regexp(`\b(?:include|template)\s+"([^"]+)"`)

// mentions reports whether a word stands in some template text, or in a helper that it calls.
func (p *pass) mentions(text, word string, seen map[string]bool) bool {
	if strings.Contains(text, word) {
		return true
	}
	for _, call := range helperName().FindAllStringSubmatch(text, -1) {
		if seen[call[1]] {
			continue
		}
		seen[call[1]] = true
		for _, member := range p.Charts {
			for _, source := range member.Templates {
				if tree := source.Trees()[call[1]]; tree != nil && p.mentions(tree.Root.String(), word, seen) {
					return true
				}
			}
		}
	}
	return false
}
