package outline

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"text/template"
	"text/template/parse"
)

// Evaluator works out the pipelines that depend only on values and a few plain functions.
type Evaluator struct {
	// Values are the chart's own.
	Values any
}

// Reaches reports whether the blocks around a statement may run it. What cannot be worked out may.
func (e Evaluator) Reaches(s *Statement) bool {
	for ; s.Parent != nil; s = s.Parent {
		if value, known := e.Value(s.Parent, s.Parent.Pipe); known && IsTrue(value) == s.InElse {
			return false
		}
	}
	return true
}

// IsTrue reports whether an `if` takes a value for true.
func IsTrue(value any) bool {
	truth, _ := template.IsTrue(value)
	return truth
}

// Value works out one of a statement's words, or a pipeline of them.
func (e Evaluator) Value(s *Statement, node parse.Node) (value any, known bool) {
	if ref, ok := s.RefAt(node); ok {
		return ref.Key.Lookup(e.Values), !ref.IsItem && !ref.Rebound
	}
	switch node := node.(type) {
	case *parse.StringNode:
		return node.Text, true
	case *parse.BoolNode:
		return node.True, true
	case *parse.NumberNode:
		return node.Float64, node.IsFloat
	case *parse.PipeNode:
		return e.commands(s, node.Cmds)
	}
	return nil, false
}

// Call is a use of a function, with what is piped into it as its last argument.
type Call struct {
	Name string
	Node parse.Node
	Args []parse.Node
}

// Calls lists a statement's uses of some functions.
func (s *Statement) Calls(names ...string) []Call {
	if !slices.ContainsFunc(s.functions, func(name string) bool { return slices.Contains(names, name) }) {
		return nil
	}
	return callsIn(s.Pipe, names, nil)
}

func callsIn(node parse.Node, names []string, found []Call) []Call {
	switch node := node.(type) {
	case *parse.ChainNode:
		return callsIn(node.Node, names, found)
	case *parse.PipeNode:
		for i, command := range node.Cmds {
			if function, ok := command.Args[0].(*parse.IdentifierNode); ok && slices.Contains(names, function.Ident) {
				found = append(found, lastCall(node.Cmds[:i+1]))
			}
			for _, word := range command.Args {
				found = callsIn(word, names, found)
			}
		}
	}
	return found
}

func lastCall(commands []*parse.CommandNode) Call {
	last := len(commands) - 1
	call := Call{commands[last].Args[0].String(), commands[last].Args[0], slices.Clip(commands[last].Args[1:])}
	if last > 0 {
		call.Args = append(call.Args, &parse.PipeNode{NodeType: parse.NodePipe, Pos: commands[0].Pos, Cmds: commands[:last]})
	}
	return call
}

func (e Evaluator) commands(s *Statement, commands []*parse.CommandNode) (any, bool) {
	if len(commands) == 1 && len(commands[0].Args) == 1 {
		return e.Value(s, commands[0].Args[0])
	}
	call := lastCall(commands)
	args, allKnown := make([]any, len(call.Args)), true
	for i, word := range call.Args {
		value, known := e.Value(s, word)
		// One false operand settles an `and`, and one true operand the truth of an `or`.
		if known && (call.Name == "and" && !IsTrue(value) || call.Name == "or" && IsTrue(value)) {
			return value, true
		}
		args[i], allKnown = value, allKnown && known
	}
	if !allKnown || len(args) == 0 {
		return nil, false
	}
	return apply(call.Name, args)
}

func apply(function string, args []any) (any, bool) {
	last := args[len(args)-1]
	text := func(i int) string { return fmt.Sprint(args[i]) }
	switch signature := fmt.Sprint(function, len(args)); {
	case function == "and" || function == "or":
		return last, true
	case signature == "not1" || signature == "empty1":
		return !IsTrue(last), true
	case signature == "eq2" || signature == "ne2":
		return (text(0) == text(1)) == (function == "eq"), true
	case signature == "default2" && !IsTrue(last):
		return args[0], true
	case signature == "default2":
		return last, true
	case last == nil:
	case signature == "toString1":
		return text(0), true
	case signature == "trim1":
		return strings.TrimSpace(text(0)), true
	case signature == "trimSuffix2":
		return strings.TrimSuffix(text(1), text(0)), true
	case signature == "trimAll2":
		return strings.Trim(text(1), text(0)), true
	case signature == "replace3":
		return strings.ReplaceAll(text(2), text(0), text(1)), true
	case signature == "hasSuffix2":
		return strings.HasSuffix(text(1), text(0)), true
	case signature == "contains2":
		return strings.Contains(text(1), text(0)), true
	case signature == "regexFind2" || signature == "regexReplaceAll3":
		pattern, err := regexp.Compile(text(0))
		if err != nil {
			return nil, false
		}
		if function == "regexFind" {
			return pattern.FindString(text(1)), true
		}
		return pattern.ReplaceAllString(text(1), text(2)), true
	}
	return nil, false
}

// Demands reports whether a key's being set speaks for the condition: it stands alone, or right under its `and` or `or`.
func (s *Statement) Demands(ref Ref) bool {
	words := s.Pipe.Cmds[0].Args
	if function, ok := words[0].(*parse.IdentifierNode); len(s.Pipe.Cmds) > 1 || ok && function.Ident != "and" && function.Ident != "or" {
		return false
	}
	return slices.ContainsFunc(words, func(word parse.Node) bool {
		found, _ := s.RefAt(word)
		return found.Node == ref.Node
	})
}
