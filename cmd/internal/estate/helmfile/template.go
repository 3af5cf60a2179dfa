package helmfile

import (
	"errors"
	"fmt"
	"sort"
	"strconv"
	"strings"
	"text/template"
	"text/template/parse"

	"github.com/chartfit/chartfit/render/lazy"
)

// The bounds of one template.
const (
	maxSteps    = 2_000_000
	maxOutput   = 16 << 20
	maxUnknowns = 500
	maxIncludes = 100
)

// errLimit ends a template. No placeholder is tried for the action that met it.
var errLimit = errors.New("the template goes past a limit")

// output is what a template printed.
type output struct {
	printed string
	// pieces say which line printed what. There are none if it was no template.
	pieces []piece
	// lines holds the offset at which the text of each printed line starts, once it is needed.
	lines []int
}

type piece struct {
	offset, line int
	isLiteral    bool
}

// sourceLine gives the template's line that printed a line. Both count from 1.
func (o *output) sourceLine(line int) int {
	if len(o.pieces) == 0 {
		return line
	}
	if o.lines == nil {
		offset := 0
		for printed := range strings.Lines(o.printed) {
			o.lines = append(o.lines, offset+len(printed)-len(strings.TrimLeft(printed, " \t")))
			offset += len(printed)
		}
	}
	offset := o.lines[min(max(line, 1), len(o.lines))-1]
	from := o.pieces[max(sort.Search(len(o.pieces), func(i int) bool { return o.pieces[i].offset > offset })-1, 0)]
	if !from.isLiteral {
		return from.line
	}
	return from.line + strings.Count(o.printed[from.offset:offset], "\n")
}

// execution is one run of a template, which knows the action that it is at.
type execution struct {
	*evaluation
	name, folder, source string
	// replaced holds the placeholders that stand for actions that cannot be evaluated, by their position.
	replaced map[parse.Pos]string

	nodes   []parse.Node
	lines   []int
	current parse.Node
	output  strings.Builder
	pieces  []piece
	// unsetVariable names an environment variable that the current action has asked for in vain.
	unsetVariable string
}

// render evaluates a template. An action that needs what the repository does not hold prints a
// placeholder, unless it decides over several lines: that cannot be evaluated.
func (e *evaluation) render(name, folder, source string, data func() any) (*output, error) {
	if !strings.Contains(source, "{{") {
		return &output{printed: source}, nil
	}
	replaced := map[parse.Pos]string{}
	var last unknown
	for range maxUnknowns {
		x := &execution{evaluation: e, name: name, folder: folder, source: source, replaced: replaced}
		err := x.run(data())
		if err == nil {
			return &output{printed: x.output.String(), pieces: x.pieces}, nil
		}
		cause, isUnknown := errors.AsType[unknown](err)
		switch {
		case x.current == nil, errors.Is(err, errLimit), e.strict:
			return nil, templateError{err}
		case isUnknown:
			last = cause
		case len(replaced) > 0 && strings.Contains(x.current.String(), "$"): // it may use a variable that was left unset
		case len(e.missingState) > 0:
			last = unknown{source: e.missingState[0], what: "a value from " + e.missingState[0]}
		default:
			return nil, templateError{err}
		}
		if !isReplaceable(x.current) {
			return nil, fmt.Errorf("%s:%d %w", name, x.lineOf(x.current), last)
		}
		replaced[x.current.Position()] = e.placeholderFor(last)
	}
	return nil, fmt.Errorf("%s has more than %d actions that cannot be evaluated", name, maxUnknowns)
}

// isReplaceable reports whether all that an action does is to print within a line, or to declare a variable.
func isReplaceable(node parse.Node) bool {
	if action, ok := node.(*parse.ActionNode); ok {
		return len(action.Pipe.Decl) == 0 || !action.Pipe.IsAssign && action.Pipe.Decl[0].Ident[0] != "$_"
	}
	text := node.String()
	return !strings.Contains(text, "\n") && !strings.Contains(text, " = ") && !strings.Contains(text, "$_")
}

// templateError is a failure of a template itself, without the prefix that Go gives it.
type templateError struct{ error }

func (t templateError) Error() string { return strings.TrimPrefix(t.error.Error(), "template: ") }
func (t templateError) Unwrap() error { return t.error }

func (x *execution) run(data any) error {
	defer x.repo.Begin(x.name)()
	parsed, err := x.parse(x.source)
	if err != nil || parsed.Tree == nil {
		return err
	}
	x.instrument(parsed.Root)
	if err := parsed.Execute(x, data); err != nil {
		return err
	}
	x.noteSwitchedOff(nil)
	return x.finishAction()
}

func (x *execution) parse(source string) (*template.Template, error) {
	parsed := template.New(x.name).Option("missingkey=error")
	parsed.Funcs(x.functions(parsed, source))
	for _, helper := range x.helpers(x.folder) {
		if _, err := parsed.New(helper.Path).Parse(helper.Text); err != nil {
			return nil, err
		}
	}
	return parsed.Parse(source)
}

func (x *execution) Write(data []byte) (int, error) {
	if x.output.Len()+len(data) > maxOutput {
		return 0, fmt.Errorf("%w: %s prints more than %d MiB", errLimit, x.name, maxOutput>>20)
	}
	return x.output.Write(data)
}

func (x *execution) lineOf(node parse.Node) int {
	return 1 + strings.Count(x.source[:node.Position()], "\n")
}

const stepFunction = "chartfitStep"

var stepCall = lazy.Regexp(`\{\{` + stepFunction + ` \d+\}\}`)

// instrument puts a call of step before each node, and placeholders in place of those that are replaced.
func (x *execution) instrument(list *parse.ListNode) {
	if list == nil {
		return
	}
	var nodes []parse.Node
	for _, node := range list.Nodes {
		number := &parse.NumberNode{NodeType: parse.NodeNumber, IsInt: true, Int64: int64(len(x.nodes)), Text: strconv.Itoa(len(x.nodes))}
		call := &parse.CommandNode{NodeType: parse.NodeCommand, Args: []parse.Node{parse.NewIdentifier(stepFunction), number}}
		nodes = append(nodes, &parse.ActionNode{NodeType: parse.NodeAction, Pipe: &parse.PipeNode{NodeType: parse.NodePipe, Cmds: []*parse.CommandNode{call}}})
		x.nodes, x.lines = append(x.nodes, node), append(x.lines, x.lineOf(node))
		if standIn, ok := x.replaced[node.Position()]; ok && node.Type() != parse.NodeText {
			if action, ok := node.(*parse.ActionNode); ok && len(action.Pipe.Decl) > 0 {
				continue // what uses the variable then fails in its turn
			}
			if strings.Contains(node.String(), "nindent") {
				standIn = " " + standIn
			}
			nodes = append(nodes, &parse.TextNode{NodeType: parse.NodeText, Text: []byte(standIn)})
			continue
		}
		var branch parse.BranchNode
		switch node := node.(type) {
		case *parse.IfNode:
			branch = node.BranchNode
		case *parse.RangeNode:
			branch = node.BranchNode
		case *parse.WithNode:
			branch = node.BranchNode
		}
		x.instrument(branch.List)
		x.instrument(branch.ElseList)
		nodes = append(nodes, node)
	}
	list.Nodes = nodes
}

// step runs before each node. It ends the action before, and records where this one prints.
func (x *execution) step(index int) (string, error) {
	x.noteSwitchedOff(x.nodes[index])
	if err := x.finishAction(); err != nil {
		return "", err
	}
	x.current = x.nodes[index]
	x.pieces = append(x.pieces, piece{x.output.Len(), x.lines[index], x.current.Type() == parse.NodeText})
	return "", x.countSteps(1)
}

// countSteps counts work against the limit of the helmfile's templates.
func (e *evaluation) countSteps(steps int) error {
	if e.steps += min(max(steps, 0), maxSteps); e.steps > maxSteps {
		return fmt.Errorf("%w of %d steps", errLimit, maxSteps)
	}
	return nil
}

// finishAction fails an action that has printed an environment variable with no default.
func (x *execution) finishAction() error {
	name := x.unsetVariable
	x.unsetVariable = ""
	action, ok := x.current.(*parse.ActionNode)
	if name != "" && ok && len(action.Pipe.Decl) == 0 && strings.Trim(x.output.String()[x.pieces[len(x.pieces)-1].offset:], `"' `) == "" {
		return unknownVariable(name)
	}
	return nil
}
