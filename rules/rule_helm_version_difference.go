package rules

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/chartfit/chartfit/render"
)

func init() {
	register(Rule{
		ID:       "helm-version-difference",
		Severity: Note,
		Summary:  "Helm 3 and Helm 4 would render the chart differently",
		Explanation: "chartfit renders as Helm 3 does. Helm 4 treats a `null` in a chart's `values.yaml` differently, and " +
			"also a values file with several documents.\n\n" +
			"- A `null` in a parent's `values.yaml` removes a subchart's default under Helm 3. Helm 4 keeps the default. In a " +
			"`-f` file, both remove it.\n" +
			"- Any other `null` in a chart's `values.yaml` is printed by `toYaml` under Helm 3. Helm 4 leaves the key out.\n" +
			"- Of a values file with several documents, Helm 3 reads the first. Helm 4 merges them all.",
		Bad:   "# values.yaml\nlogLevel: info\n---\nlogLevel: debug",
		Good:  "# values.yaml\n---\nlogLevel: debug",
		check: checkHelmVersions,
	})
}

func checkHelmVersions(p *pass) {
	for _, source := range p.valuesSources() {
		p.checkLaterDocuments(source)
		if source.member != nil {
			p.checkNulls(source, source.Document(), source.scope)
		}
	}
}

func (p *pass) checkLaterDocuments(source valuesSource) {
	if source.IsPart() || !strings.Contains(source.Text, "\n---") {
		return
	}
	decoder := yaml.NewDecoder(strings.NewReader(source.Text))
	for number := 1; ; number++ {
		var document yaml.Node
		if decoder.Decode(&document) != nil {
			return
		}
		if number > 1 && len(document.Content) > 0 && len(document.Content[0].Content) > 0 {
			finding := inFile(source.AtNode(document.Content[0].Content[0]),
				"Helm 3 reads only the first YAML document of a values file and ignores this one; Helm 4 merges it in")
			p.report(finding.help("chartfit ignores it too; remove the `---` above it, or move it to a -f file of its own"))
			return
		}
	}
}

func (p *pass) checkNulls(source valuesSource, node *yaml.Node, path render.Path) {
	for key, value := range entries(node) {
		if value.Kind == yaml.MappingNode {
			p.checkNulls(source, value, path.Child(key.Value))
		}
		if !isNullNode(value) {
			continue
		}
		if finding, differs := p.nullDifference(source.member, path.Child(key.Value)); differs {
			finding.Location, finding.Key, finding.Vendored = source.AtNode(key), path.Child(key.Value), source.Vendored
			p.report(finding)
		}
	}
}

func (p *pass) nullDifference(owner *render.Member, key render.Path) (Finding, bool) {
	value, present := key.Get(p.Values)
	if value != nil || p.isOverridden(key) {
		return Finding{}, false
	}
	for _, member := range p.Charts {
		if len(member.Scope) <= len(owner.Scope) || !member.Enabled || member.Values == nil || !key.HasPrefix(member.Scope) || len(key) == len(member.Scope) {
			continue
		}
		if fallback := nodeBelow(member.Values.Document(), key[len(member.Scope):]); fallback != nil && !isNullNode(fallback) {
			finding := Finding{
				Message: fmt.Sprintf("Helm 3 removes the subchart's default for %s because of this null; Helm 4 keeps it", key),
				Related: []render.Location{member.Values.AtNode(fallback)},
			}
			return finding.help("set the null in a -f file, where both remove the default, or give the key a value"), true
		}
	}
	if !present || !p.printsNull(key) {
		return Finding{}, false
	}
	finding := Finding{Message: fmt.Sprintf("Helm 3 prints %s as null; Helm 4 leaves the key out", key)}
	return finding.help("remove the key, or give it a value"), true
}

// isOverridden reports whether a -f file or a flag sets a key, which both versions treat alike.
func (p *pass) isOverridden(key render.Path) bool {
	return slices.ContainsFunc(p.ValuesFiles, func(file *render.Source) bool { return nodeBelow(file.Document(), key) != nil }) ||
		slices.ContainsFunc(p.Flags, func(flag render.SetFlag) bool { return slices.ContainsFunc(flag.Keys, key.HasPrefix) })
}

// printsNull reports whether an action serializes a map that holds a null key.
func (p *pass) printsNull(key render.Path) bool {
	_, name := splitKey(key)
	for _, object := range p.Objects {
		if !strings.Contains(object.Text, name+": null") {
			continue
		}
		for _, run := range printedIn(object) {
			holdsKey := func(input render.Input) bool { return len(input.Key) < len(key) && key.HasPrefix(input.Key) }
			if strings.Contains(run.Output, name+": null") && slices.ContainsFunc(run.Inputs(), holdsKey) {
				return true
			}
		}
	}
	return false
}
