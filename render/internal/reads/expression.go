package reads

import (
	"strconv"
	"strings"
	"text/template/parse"
)

func (f *frame) pipeline(pipe *parse.PipeNode, dot *value) *value {
	if pipe == nil {
		return opaque
	}
	result := f.commands(pipe, dot)
	for _, name := range pipe.Decl {
		f.bind(name.Ident[0], result, pipe.IsAssign)
	}
	return result
}

func (f *frame) commands(pipe *parse.PipeNode, dot *value) (result *value) {
	for i, command := range pipe.Cmds {
		f.spend(len(command.Args))
		args := make([]*value, 0, len(command.Args))
		for _, arg := range command.Args[1:] {
			if number, ok := arg.(*parse.NumberNode); ok && number.IsInt && len(args) == 1 && args[0].isOrdered() && command.Args[0].String() == "index" {
				args = append(args, text(strconv.FormatInt(number.Int64, 10)))
				continue
			}
			args = append(args, f.operand(arg, dot))
		}
		if i > 0 {
			args = append(args, result)
		}
		if function, ok := command.Args[0].(*parse.IdentifierNode); ok {
			result = f.call(function.Ident, args)
			f.mutate(function.Ident, command.Args[1:], args, result)
		} else if len(args) > 0 {
			result = f.method(command.Args[0], dot, args)
		} else {
			result = f.operand(command.Args[0], dot)
		}
	}
	return result
}

// method is a call such as .Files.Get or .Values.Table, which may use all of its receiver.
func (f *frame) method(node parse.Node, dot *value, args []*value) *value {
	switch node := node.(type) {
	case *parse.FieldNode:
		f.use(f.chain(dot, node.Ident[:len(node.Ident)-1]))
	case *parse.VariableNode:
		f.use(f.operand(&parse.VariableNode{Ident: node.Ident[:max(1, len(node.Ident)-1)]}, dot))
	case *parse.ChainNode:
		f.use(f.chain(f.operand(node.Node, dot), node.Field[:len(node.Field)-1]))
	}
	return f.useAll(args)
}

func (f *frame) operand(node parse.Node, dot *value) *value {
	switch node := node.(type) {
	case *parse.DotNode:
		return dot
	case *parse.FieldNode:
		return f.chain(dot, node.Ident)
	case *parse.VariableNode:
		if v := f.variable(node.Ident[0]); v != nil {
			return f.chain(v.value, node.Ident[1:])
		}
	case *parse.ChainNode:
		return f.chain(f.operand(node.Node, dot), node.Field)
	case *parse.PipeNode:
		return f.pipeline(node, dot)
	case *parse.IdentifierNode:
		return f.call(node.Ident, nil)
	case *parse.StringNode:
		return f.literal(node.Text)
	}
	return opaque
}

func (a *analysis) literal(s string) *value {
	if a.literals[s] == nil {
		a.literals[s] = text(s)
		if strings.Contains(s, "{{") {
			a.tplTexts[s] = true
		}
	}
	return a.literals[s]
}

func (a *analysis) chain(v *value, names []string) *value {
	for _, name := range names {
		switch name {
		case "AsMap": // methods of Helm's Values type
		case "YAML":
			a.use(v)
		default:
			v = a.field(v, name)
		}
	}
	return v
}
