// Package outline lists the actions of a template, run or not, with the blocks that they stand in and the values keys that they name.
package outline

import (
	"maps"
	"slices"
	"text/template/parse"

	"k8s.io/utils/lru"

	"github.com/chartfit/chartfit/render"
)

// Statement is an action, or the opening of an if, a with or a range.
type Statement struct {
	Node parse.Node
	Pipe *parse.PipeNode
	// Parent is the block that it stands in, or nil. InElse is true in that block's else.
	Parent *Statement
	InElse bool
	// Body and Else hold all that stands in a block, at any depth.
	Body, Else []*Statement
	Refs       []Ref
	// TopLevel are the fields other than Values that it reads from the dot or the $ that its template was given.
	TopLevel []Field
	// functions are the names that its pipeline calls.
	functions []string
}

// Field is the first step of a chain of fields.
type Field struct {
	Node parse.Node
	Name string
}

// Ref is a word of a pipeline that stands for a values key.
type Ref struct {
	Node parse.Node
	// Key is below the chart's own .Values.
	Key render.Path
	// IsItem is true for each item of the list or map at Key, and Below leads on from the item.
	IsItem bool
	Below  render.Path
	// Rebound is true for .Values, or another of Helm's objects, read from a dot that is itself a value.
	Rebound bool
	// Indirect is true for a variable or a dot alone, which only repeats an earlier Ref.
	Indirect bool
}

// IsCondition reports whether the statement is an if or a with.
func (s *Statement) IsCondition() bool {
	return s.Node.Type() == parse.NodeIf || s.Node.Type() == parse.NodeWith
}

// Prints reports whether the statement writes its value.
func (s *Statement) Prints() bool { return s.Node.Type() == parse.NodeAction && len(s.Pipe.Decl) == 0 }

// RefAt finds the Ref of one of the statement's words.
func (s *Statement) RefAt(node parse.Node) (Ref, bool) {
	if pipe, ok := node.(*parse.PipeNode); ok && len(pipe.Cmds) == 1 && len(pipe.Cmds[0].Args) == 1 {
		return s.RefAt(pipe.Cmds[0].Args[0])
	}
	if i := slices.IndexFunc(s.Refs, func(ref Ref) bool { return ref.Node == node }); i >= 0 {
		return s.Refs[i], true
	}
	return Ref{}, false
}

// Template is a file's body, which has no name, or one of its defines.
type Template struct {
	Name       string
	Tree       *parse.Tree
	Statements []*Statement
}

// recent spares the releases of a chart from outlining it again. Files of the same text share their trees.
var recent = lru.New(512)

// Of outlines the trees of one file, by name. Callers must not change the result.
func Of(trees map[string]*parse.Tree) (templates []Template) {
	if known, found := recent.Get(trees[""]); found {
		return known.([]Template)
	}
	for _, name := range slices.Sorted(maps.Keys(trees)) {
		var w walker
		w.list(trees[name].Root, scope{})
		templates = append(templates, Template{name, trees[name], w.statements})
	}
	recent.Add(trees[""], templates)
	return templates
}

// scope holds what the dot and the variables stand for, where that is a values key.
type scope struct {
	block  *Statement
	inElse bool
	bound  map[string]Ref
	// hasOwnDot is true inside a with or a range.
	hasOwnDot bool
}

func (s scope) with(name string, ref Ref, known bool) scope {
	if _, was := s.bound[name]; !known && !was {
		return s
	}
	bound := map[string]Ref{}
	maps.Copy(bound, s.bound)
	if delete(bound, name); known {
		bound[name] = ref
	}
	s.bound = bound
	return s
}

type walker struct {
	statements []*Statement
	// reassigned are the variables that `=` has changed, after which they may stand for anything.
	reassigned []string
}

func (w *walker) list(list *parse.ListNode, in scope) []*Statement {
	if list == nil {
		return nil
	}
	start := len(w.statements)
	for _, node := range list.Nodes {
		switch node := node.(type) {
		case *parse.ActionNode:
			if s := w.add(node, node.Pipe, in); len(node.Pipe.Decl) > 0 {
				ref, known := s.RefAt(node.Pipe)
				name := node.Pipe.Decl[0].Ident[0]
				if in = in.with(name, ref, known); node.Pipe.IsAssign {
					w.reassigned = append(w.reassigned, name)
				}
			}
		case *parse.TemplateNode:
			if node.Pipe != nil {
				w.add(node, node.Pipe, in)
			}
		case *parse.IfNode:
			w.block(node, &node.BranchNode, in)
		case *parse.WithNode:
			w.block(node, &node.BranchNode, in)
		case *parse.RangeNode:
			w.block(node, &node.BranchNode, in)
		}
	}
	return slices.Clip(w.statements[start:])
}

func (w *walker) block(node parse.Node, branch *parse.BranchNode, outer scope) {
	s := w.add(node, branch.Pipe, outer)
	ref, known := s.RefAt(branch.Pipe)
	if node.Type() == parse.NodeRange {
		known, ref.IsItem = known && !ref.IsItem, true
	}
	in := scope{s, false, outer.bound, outer.hasOwnDot}
	if node.Type() != parse.NodeIf {
		in.hasOwnDot = true
		in = in.with(".", ref, known)
	}
	for i, variable := range branch.Pipe.Decl {
		in = in.with(variable.Ident[0], ref, known && i == len(branch.Pipe.Decl)-1)
	}
	s.Body = w.list(branch.List, in)
	s.Else = w.list(branch.ElseList, scope{s, true, outer.bound, outer.hasOwnDot})
}

func (w *walker) add(node parse.Node, pipe *parse.PipeNode, in scope) *Statement {
	s := &Statement{Node: node, Pipe: pipe, Parent: in.block, InElse: in.inElse}
	w.findRefs(s, pipe, in)
	w.statements = append(w.statements, s)
	return s
}

var helmObjects = []string{"Values", "Release", "Chart", "Capabilities", "Files", "Template"}

func (w *walker) findRefs(s *Statement, node parse.Node, in scope) {
	root, steps := ".", []string(nil)
	switch node := node.(type) {
	case *parse.PipeNode:
		for _, command := range node.Cmds {
			for _, word := range command.Args {
				w.findRefs(s, word, in)
			}
		}
		return
	case *parse.ChainNode:
		// In (.Values.a).b the inner word alone is not what is read.
		before := len(s.Refs)
		w.findRefs(s, node.Node, in)
		if ref, ok := s.RefAt(node.Node); ok && !ref.IsItem {
			s.Refs = append(s.Refs[:before], Ref{Node: node, Key: ref.Key.Child(node.Field...), Rebound: ref.Rebound})
		}
		return
	case *parse.FieldNode:
		steps = node.Ident
	case *parse.VariableNode:
		root, steps = node.Ident[0], node.Ident[1:]
	case *parse.IdentifierNode:
		s.functions = append(s.functions, node.Ident)
		return
	case *parse.DotNode:
	default:
		return
	}
	ref, isBound := in.bound[root]
	switch at := slices.Index(steps, "Values"); {
	case isBound && !slices.Contains(w.reassigned, root):
		ref.Node, ref.Indirect = node, len(steps) == 0
		ref.Rebound = root == "." && len(steps) > 0 && slices.Contains(helmObjects, steps[0])
		if ref.IsItem {
			ref.Below = ref.Below.Child(steps...)
		} else {
			ref.Key = ref.Key.Child(steps...)
		}
		s.Refs = append(s.Refs, ref)
	case at == 0 || at == 1 && steps[0] != "Subcharts":
		s.Refs = append(s.Refs, Ref{Node: node, Key: steps[at+1:]})
	case len(steps) > 0 && (root == "$" || root == "." && !in.hasOwnDot):
		s.TopLevel = append(s.TopLevel, Field{node, steps[0]})
	}
}
