package rules

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/render/lazy"
)

func init() {
	register(Rule{
		ID:       "fromyaml-failed",
		Severity: Error,
		Summary:  "fromYaml or fromJson could not read its text, and its error message is rendered as data",
		Explanation: "These functions do not stop the render when their text does not parse. They return a map with one key, " +
			"`Error`, and that goes into the object in place of the settings.\n\n" +
			"The finding points at the helper's line that printed the bad YAML, where there is one.",
		Bad:   "disk: ssd\n  zone: a",
		Good:  "disk: ssd\nzone: a",
		check: checkParsedTexts,
	})
}

var parserError = lazy.Regexp(`^(?:error converting YAML to JSON|error unmarshaling JSON|invalid character '.+' (?:looking for|after|in) |unexpected end of JSON input|json: cannot unmarshal)`)

// isParserError reports whether a field is what fromYaml or its kin return for a text that does not parse.
func isParserError(object *render.Object, field render.Path) bool {
	return parserError().MatchString(textAt(object, field))
}

// holdsParserError spares listing the fields of a large object, such as a CRD that describes an "Error".
func holdsParserError(node *yaml.Node) bool {
	return node != nil && (parserError().MatchString(node.Value) || slices.ContainsFunc(node.Content, holdsParserError))
}

func checkParsedTexts(p *pass) {
	for _, object := range p.Objects {
		if len(p.Charts) == 0 || !strings.Contains(object.Text, "Error") && !strings.Contains(object.Text, "- 'error ") || !holdsParserError(object.Node(nil)) {
			continue
		}
		for _, field := range object.Fields() {
			if isParserError(object, field) {
				p.report(p.failedParse(object, field))
			}
		}
	}
}

func (p *pass) failedParse(object *render.Object, field render.Path) Finding {
	parent, _ := splitKey(field)
	finding := p.at(object, field, "fromYaml or fromJson failed, so %s holds only its error: %s", cmp.Or(parent.String(), "the object"), textAt(object, field)).
		help("fix the text that it is given")
	for _, action := range object.Actions() {
		if !strings.Contains(action.Output, "Error") {
			continue
		}
		if place, found := action.UnparsedYAML(); found {
			call := finding.Origin
			finding.Origin = render.Origin{Location: place, Template: place}
			return finding.related(call).help("this line of the text that fromYaml is given is not valid YAML")
		}
	}
	return finding
}
