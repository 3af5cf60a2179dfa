package reads

import (
	"maps"
	"slices"
	"text/template/parse"
)

const (
	maxRecursion  = 2 // runs of one helper inside itself
	maxLoopPasses = 3 // runs of a loop's body while its variables still grow
)

type invocation struct {
	tree         *parse.Tree
	dot, context uint64
}

type variable struct {
	name  string
	value *value
}

// frame is one run of a template.
type frame struct {
	*analysis
	variables []variable
	// exits counts the break and continue statements met so far.
	exits int
}

// invoke runs a template and returns what it may print.
func (a *analysis) invoke(tree *parse.Tree, dot *value) *value {
	key := invocation{tree, dot.identity(), a.context.identity()}
	if output, done := a.outputs[key]; done {
		return output
	}
	if a.running[tree] >= maxRecursion {
		a.escape(dot)
		// With nothing known of its argument, the helper reads whatever any deeper call could.
		dot = opaque
		key.dot = dot.identity()
		if _, done := a.outputs[key]; done {
			return opaque
		}
	}
	a.outputs[key] = opaque
	a.reached[tree] = true
	a.running[tree]++
	f := frame{analysis: a, variables: []variable{{"$", dot}}}
	output := f.list(tree.Root, dot)
	a.running[tree]--
	a.outputs[key] = output
	return output
}

// include runs the templates that a name may stand for.
func (a *analysis) include(name, dot *value) *value {
	names, known := name.constants()
	if !known {
		a.use(name)
		names = slices.Sorted(maps.Keys(a.templates))
	}
	var output *value
	for _, name := range names {
		for _, tree := range a.templates[name] {
			output = a.either(output, a.invoke(tree, dot))
		}
	}
	if output == nil {
		a.escape(dot)
		return opaque
	}
	return output
}

func (f *frame) list(nodes *parse.ListNode, dot *value) *value {
	output := empty
	if nodes == nil {
		return output
	}
	declared := len(f.variables)
	for _, node := range nodes.Nodes {
		if f.spend(1); output == opaque && node.Type() == parse.NodeText {
			continue
		}
		output = f.concat(output, f.node(node, dot))
	}
	f.variables = f.variables[:declared]
	return output
}

// concat prints one value after another. Only short, constant output is kept, as it may name a key or a template.
func (a *analysis) concat(before, after *value) *value {
	if after == empty {
		return before
	}
	if before == opaque || after == opaque {
		a.use(before)
		a.use(after)
		return opaque
	}
	return a.combine([]*value{before, after}, func(parts []string) *value { return text(parts[0] + parts[1]) })
}

func (f *frame) node(node parse.Node, dot *value) *value {
	switch node := node.(type) {
	case *parse.TextNode:
		if len(node.Text) > maxTextLength || slices.Contains(node.Text, ':') {
			return opaque
		}
		return f.literal(string(node.Text))
	case *parse.ActionNode:
		if result := f.pipeline(node.Pipe, dot); len(node.Pipe.Decl) == 0 {
			return result
		}
	case *parse.IfNode:
		return f.branch(&node.BranchNode, dot)
	case *parse.WithNode:
		return f.branch(&node.BranchNode, dot)
	case *parse.RangeNode:
		return f.loop(node, dot)
	case *parse.TemplateNode:
		return f.include(text(node.Name), f.pipeline(node.Pipe, dot))
	case *parse.BreakNode, *parse.ContinueNode:
		f.exits++
		return opaque
	}
	return empty
}

func (f *frame) branch(node *parse.BranchNode, dot *value) *value {
	declared := len(f.variables)
	inner := f.pipeline(node.Pipe, dot)
	if node.NodeType == parse.NodeIf {
		inner = dot
	}
	before := slices.Clone(f.variables)
	output := f.list(node.List, inner)
	taken := f.variables
	f.variables = before
	output = f.either(output, f.list(node.ElseList, dot))
	f.join(taken)
	f.variables = f.variables[:declared]
	return output
}

// join widens the variables by their values on another path, and reports whether they differed from those.
func (f *frame) join(other []variable) (grew bool) {
	for i := range other {
		f.variables[i].value = f.either(f.variables[i].value, other[i].value)
		grew = grew || f.variables[i].value.identity() != other[i].value.identity()
	}
	return grew
}

func (f *frame) loop(node *parse.RangeNode, dot *value) *value {
	collection := f.commands(node.Pipe, dot)
	before, exits := slices.Clone(f.variables), f.exits
	printed := empty
	if collection.isOrdered() {
		printed = f.unroll(node, collection.lists)
	}
	if !collection.isOrdered() || f.exits > exits {
		f.join(before)
		printed = f.repeat(node, f.element(collection))
	}
	if node.ElseList != nil {
		after := f.variables
		f.variables = before
		printed = f.either(printed, f.list(node.ElseList, dot))
		f.join(after)
	}
	if printed.identity() == empty.identity() {
		return empty
	}
	return opaque
}

// unroll runs a loop over known lists item by item, which follows a walk along the parts of a dotted key.
func (f *frame) unroll(node *parse.RangeNode, lists [][]*value) (printed *value) {
	before := f.variables
	var after []variable
	for _, items := range lists {
		f.variables = slices.Clone(before)
		for _, item := range items {
			printed = f.either(printed, f.iterate(node, item))
		}
		f.join(after)
		after = f.variables
	}
	return f.either(printed, empty)
}

// repeat runs a loop until its variables stop growing, and gives up on those that do not.
func (f *frame) repeat(node *parse.RangeNode, item *value) *value {
	for pass := 1; ; pass++ {
		before := slices.Clone(f.variables)
		printed := f.iterate(node, item)
		if !f.join(before) {
			return printed
		}
		if pass == maxLoopPasses {
			for i, v := range f.variables {
				if v.value.identity() != before[i].value.identity() {
					f.escape(v.value)
					f.variables[i].value = f.either(v.value, opaque)
				}
			}
			return f.iterate(node, item)
		}
	}
}

func (f *frame) iterate(node *parse.RangeNode, item *value) *value {
	declared := len(f.variables)
	for i, name := range node.Pipe.Decl {
		bound := item
		if i < len(node.Pipe.Decl)-1 {
			bound = opaque
		}
		f.bind(name.Ident[0], bound, node.Pipe.IsAssign)
	}
	printed := f.list(node.List, item)
	f.variables = f.variables[:declared]
	return printed
}

func (f *frame) bind(name string, v *value, assign bool) {
	if existing := f.variable(name); assign && existing != nil {
		if f.exits > 0 {
			// A break or a continue may have skipped this assignment.
			v = f.either(existing.value, v)
		}
		existing.value = v
		return
	}
	f.variables = append(f.variables, variable{name, v})
}

func (f *frame) variable(name string) *variable {
	for i := len(f.variables) - 1; i >= 0; i-- {
		if f.variables[i].name == name {
			return &f.variables[i]
		}
	}
	return nil
}
