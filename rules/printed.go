package rules

import (
	"slices"
	"strings"
	"text/template/parse"

	"github.com/chartfit/chartfit/render"
)

// printed is a run of an action that prints a value.
type printed struct {
	render.Action
	pipe *parse.PipeNode
}

// text is the output without quotes and indentation.
func (run printed) text() string { return strings.Trim(run.Output, "\"' \n") }

// printedIn lists the runs of the printing actions that reached an object.
func printedIn(object *render.Object) []printed {
	var runs []printed
	for _, action := range object.Actions() {
		if node, ok := action.Node.(*parse.ActionNode); ok {
			runs = append(runs, printed{action, node.Pipe})
		}
	}
	return runs
}

// atAction starts a finding about what an action did to an object.
func (p *pass) atAction(object *render.Object, action render.Action, format string, args ...any) Finding {
	place := action.Source.At(action.Span())
	return p.from(render.Origin{Location: place, Template: place, Vendored: action.Source.Vendored}, object, action.Field(), format, args...)
}

// withKey adds the values key that a finding is about, and the line that sets it.
func (p *pass) withKey(finding Finding, key render.Path) Finding {
	finding.Key = key
	if origin, ok := p.KeyOrigin(key); ok && len(key) > 0 {
		return finding.related(origin)
	}
	return finding
}

// inspect calls visit for a template node and everything in it.
func inspect(node parse.Node, visit func(parse.Node)) {
	visit(node)
	var children []parse.Node
	switch node := node.(type) {
	case *parse.ListNode:
		if node != nil {
			children = node.Nodes
		}
	case *parse.ActionNode:
		children = []parse.Node{node.Pipe}
	case *parse.TemplateNode:
		children = []parse.Node{node.Pipe}
	case *parse.IfNode:
		children = []parse.Node{node.Pipe, node.List, node.ElseList}
	case *parse.WithNode:
		children = []parse.Node{node.Pipe, node.List, node.ElseList}
	case *parse.RangeNode:
		children = []parse.Node{node.Pipe, node.List, node.ElseList}
	case *parse.ChainNode:
		children = []parse.Node{node.Node}
	case *parse.PipeNode:
		if node != nil {
			for _, command := range node.Cmds {
				children = append(children, command.Args...)
			}
		}
	}
	for _, child := range children {
		inspect(child, visit)
	}
}

// calls reports whether a pipeline calls one of the functions.
func calls(pipe *parse.PipeNode, functions ...string) (found bool) {
	inspect(pipe, func(node parse.Node) {
		name, ok := node.(*parse.IdentifierNode)
		found = found || ok && slices.Contains(functions, name.Ident)
	})
	return found
}

var (
	// formatters change how a value is written, but not which value it is.
	formatters  = []string{"quote", "squote", "toString", "print", "trim", "upper", "lower", "indent", "nindent"}
	serializers = []string{"toYaml", "toYamlPretty", "toJson", "toPrettyJson", "toRawJson", "mustToJson", "toToml"}
)

// subjectOf is the one field, variable or dot that a pipeline prints through no other functions than those given, or nil.
func subjectOf(pipe *parse.PipeNode, through []string) parse.Node {
	var subjects []parse.Node
	isPlain := true
	inspect(pipe, func(node parse.Node) {
		switch node := node.(type) {
		case *parse.FieldNode, *parse.VariableNode, *parse.DotNode:
			subjects = append(subjects, node)
		case *parse.IdentifierNode:
			isPlain = isPlain && slices.Contains(through, node.Ident)
		case *parse.StringNode:
			isPlain = isPlain && slices.Contains(through, "printf")
		case *parse.PipeNode, *parse.NumberNode:
		default:
			isPlain = false
		}
	})
	if !isPlain || len(subjects) != 1 {
		return nil
	}
	return subjects[0]
}

// reportOnce reports the first finding at each place of an object, for an action that runs many times.
func (p *pass) reportOnce(findings []Finding) {
	seen := map[render.Location]bool{}
	for _, finding := range findings {
		if !seen[finding.Location] {
			seen[finding.Location] = true
			p.report(finding)
		}
	}
}

// reportTogether reports the first of some findings that have one cause, with the places of the others.
func (p *pass) reportTogether(findings []Finding) {
	if len(findings) == 0 {
		return
	}
	first := findings[0]
	for _, other := range findings[1:] {
		if !sameLine(other.Location, first.Location) {
			first = first.related(other.Origin)
		}
	}
	p.report(first)
}
