package rules

import (
	"go.yaml.in/yaml/v3"

	"github.com/chartfit/chartfit/render"
)

// unindentedFile finds an empty `name: |` entry of a ConfigMap whose content was indented no deeper than
// its key, so that the content became entries of its own. The finding stands at the action that printed it.
func (p *pass) unindentedFile(object *render.Object) (Finding, bool) {
	if !isConfigMap(object) {
		return Finding{}, false
	}
	var empty *yaml.Node
	for key, value := range entries(object.Node(render.Path{"data"})) {
		if empty != nil {
			header, next := object.NameOrigin(render.Path{"data", empty.Value}).Template, object.NameOrigin(render.Path{"data", key.Value}).Template
			if call := indentCall().FindStringSubmatch(next.Text); call != nil && next.File == header.File && (next.Line == header.Line || next.Line == header.Line+1) {
				finding := p.from(render.Origin{Location: next, Template: next}, object, render.Path{"data", empty.Value},
					"%s is empty: `%s` puts its content beside it, as entries of their own", empty.Value, call[0])
				finding.Fixes = p.indentingTo(next, empty.Column+1)
				return finding.help("the lines of a file must be indented further than its name"), true
			}
		}
		empty = nil
		if value.Value == "" && value.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 {
			empty = key
		}
	}
	return Finding{}, false
}
