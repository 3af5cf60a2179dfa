package rules

import (
	"maps"
	"slices"
	"strings"
	"text/template/parse"

	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/render/lazy"
	"github.com/chartfit/chartfit/rules/internal/outline"
)

func init() {
	register(Rule{
		ID:       "checksum-ineffective",
		Severity: Warning,
		Summary:  "a pod's checksum annotation never changes, or changes with every chart version",
		Explanation: "A checksum restarts the pods only if it covers what changed. Hash the ConfigMap's template with " +
			"`include`.\n\n" +
			"`.Files.Get` cannot read templates/, and gives nothing for a file that is missing. A path without `include` " +
			"hashes the path itself, and a key that the values lack hashes nothing.\n\n" +
			"It is a note when the hashed template has a label with the chart's version, since each new version then restarts " +
			"the pods. Hash only the data to avoid that.",
		Bad:            "checksum/settings: {{ .Files.Get \"templates/settings.yaml\" | sha256sum }}",
		Good:           "checksum/settings: {{ include (print $.Template.BasePath \"/settings.yaml\") . | sha256sum }}",
		ReadsTemplates: true,
		check:          checkChecksums,
	})
}

var hashFunctions = []string{"sha256sum", "sha1sum", "sha512sum", "adler32sum"}

func checkChecksums(p *pass) {
	for t := range p.chartOutlines {
		if !strings.Contains(t.Text, "sum") {
			continue
		}
		for _, s := range t.statements {
			for _, call := range s.Calls(hashFunctions...) {
				if len(call.Args) != 1 {
					continue
				}
				if problem := p.constantChecksum(t, s, call.Args[0]); problem != "" {
					p.report(t.at(call.Node, "this checksum never changes: %s", problem).
						help(`the pods do not restart when their settings change; hash include (print $.Template.BasePath "/FILE") .`))
				} else if object := p.versionedInput(t, call.Args[0]); object != nil && s.Prints() && t.evaluator.Reaches(s) {
					p.report(t.at(call.Node, "this checksum covers the chart's version in the labels of %s", object.ObjectID).as(Note).
						help("each new version of the chart restarts the pods; hash only the data: (include … | fromYaml).data | toJson"))
				}
			}
		}
	}
}

var (
	filesGet = lazy.Regexp(`^\$?\.Files\.(Get|Glob) "([^"]+)"`)
	barePath = lazy.Regexp(`^\(?printf? [^|()]*\.Template\.BasePath[^|()]*\)?$`)
)

// constantChecksum says why what is hashed is always the same, or returns "".
func (p *pass) constantChecksum(t outlined, s *outline.Statement, input parse.Node) string {
	text := input.String()
	if match := filesGet().FindStringSubmatch(strings.TrimLeft(text, "(")); match != nil {
		if strings.HasPrefix(match[2], "templates/") {
			return ".Files cannot read templates/"
		}
		if _, found := t.member.Files[match[2]]; !found && match[1] == "Get" {
			return "the chart has no file " + match[2]
		}
	}
	if strings.Contains(text, ".Files.Get") && strings.Contains(text, ".Template.BasePath") {
		return ".Files cannot read templates/"
	}
	if barePath().MatchString(text) {
		return "it hashes the template's path, not its output"
	}
	if len(s.Refs) == 1 && s.Parent == nil && !strings.Contains(text, "include") && !s.Refs[0].IsItem && !p.offers(t.member, s.Refs[0].Key) {
		return "the values have no " + s.Refs[0].Key.String()
	}
	return ""
}

// versionedInput finds the object whose whole text is hashed, if its labels hold the chart's version.
func (p *pass) versionedInput(t outlined, input parse.Node) *render.Object {
	text, version := input.String(), nodeBelow(t.member.Metadata.Document(), render.Path{"version"})
	file := hashedTemplate().FindStringSubmatch(text)
	if file == nil || version == nil || strings.Contains(text, "fromYaml") || !strings.HasPrefix(text, "include") || strings.Contains(text, "|") {
		return nil
	}
	suffix := t.member.Name + "/templates" + file[1] + file[2]
	for _, object := range p.Objects {
		if !strings.HasSuffix(object.Template, suffix) {
			continue
		}
		for _, label := range entries(object.Node(render.Path{"metadata", "labels"})) {
			// Pods that carry the same label restart with each version anyway.
			hasIt := func(w *render.Workload) bool {
				return slices.Contains(slices.Collect(maps.Values(w.Pod.Labels)), label.Value)
			}
			if strings.HasSuffix(label.Value, version.Value) && !slices.ContainsFunc(p.Workloads, hasIt) {
				return object
			}
		}
	}
	return nil
}
