package trace

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"text/template/parse"

	"github.com/chartfit/chartfit/render/lazy"
)

const (
	// LookupAPIVersion is the apiVersion under which `lookup` must answer with Recorder.Handle.
	LookupAPIVersion = "chartfit"

	// recorder is a variable that no chart would name.
	recorder = "$ŧ"
	prologue = recorder + ` := (lookup "` + LookupAPIVersion + `" "" "" "r").r`
	siteBits = 24
)

type siteKind uint8

const (
	textSite   siteKind = iota // literal text
	printSite                  // {{ pipeline }}
	assignSite                 // {{ $x := pipeline }}
	ifSite                     // only where the condition nests or guards a key
	withSite
	rangeSite
	callSite    // {{ template "x" pipeline }}
	iterateSite // the start of a range's body
	rangeEndSite
)

// site is a place in a template that reports to the Recorder.
type site struct {
	kind     siteKind
	template *Template
	tree     *parse.Tree
	node     parse.Node
	pipe     *parse.PipeNode
	// roots are the variables, and ".", whose values the event carries.
	roots []string
	// nests is true if other templates can run inside the pipeline, or it can stop the render.
	nests bool
	// scope is the with or range that sets the dot here, or that an iterate or end site belongs to.
	scope *site
	// guards is the YAML key with which the body of an if or with begins.
	guards string
	// next is text that always follows, which so needs no report of its own.
	next *site
}

type rewritten struct {
	text  []byte
	sites []*site
	// parts are the body under "", and the defines.
	parts     map[string]*part
	functions map[string]bool
}

type rewriter struct {
	rewritten
	template   *Template
	tree       *parse.Tree
	part       *part
	realRandom bool
}

func (t *Template) rewrite(realRandom bool) *rewritten {
	t.mu.Lock()
	defer t.mu.Unlock()
	if done := t.rewritten[realRandom]; done != nil {
		return done
	}
	w := &rewriter{template: t, realRandom: realRandom}
	w.parts, w.functions = map[string]*part{}, map[string]bool{}
	w.text = make([]byte, 0, 2*len(t.text))
	// The body goes last, so that no part's text depends on how the one before it ends.
	for _, name := range slices.Backward(slices.Sorted(maps.Keys(t.Trees))) {
		w.part = &part{start: len(w.text)}
		w.define(name, t.Trees[name])
		w.part.end, w.parts[name] = len(w.text), w.part
	}
	t.rewritten[realRandom] = &w.rewritten
	return &w.rewritten
}

func (w *rewriter) define(name string, tree *parse.Tree) {
	w.tree = tree
	if name != "" {
		w.action("define " + strconv.Quote(name))
		defer w.action("end")
	}
	// An empty define does not override another, so it has to stay empty.
	if parse.IsEmptyTree(tree.Root) {
		w.write(tree.Root.String())
		return
	}
	w.action(prologue)
	if name == "" {
		w.action(recorder + ".File .")
	}
	w.list(tree.Root, nil, nil)
}

// list writes nodes. previous is a site that has reported right before them, if any.
func (w *rewriter) list(list *parse.ListNode, scope, previous *site) {
	for _, node := range list.Nodes {
		var reported *site
		switch node := node.(type) {
		case *parse.TextNode:
			text := &site{kind: textSite, template: w.template, tree: w.tree, node: node}
			if previous != nil {
				previous.next = text
			} else {
				w.mark(text)
			}
			w.text = append(w.text, node.Text...)
		case *parse.ActionNode:
			reported = &site{kind: printSite, node: node, pipe: node.Pipe, scope: scope}
			if len(node.Pipe.Decl) > 0 {
				reported.kind = assignSite
			}
			w.report("", reported)
		case *parse.IfNode:
			w.branch("if ", &site{kind: ifSite, node: node, scope: scope}, &node.BranchNode)
		case *parse.WithNode:
			w.branch("with ", &site{kind: withSite, node: node, scope: scope}, &node.BranchNode)
		case *parse.RangeNode:
			loop := &site{kind: rangeSite, node: node, scope: scope}
			w.branch("range ", loop, &node.BranchNode)
			reported = w.mark(&site{kind: rangeEndSite, node: node, scope: loop})
		case *parse.TemplateNode:
			w.part.strings = append(w.part.strings, node.Name)
			keyword := "template " + strconv.Quote(node.Name) + " "
			if node.Pipe == nil {
				w.action(keyword)
			} else {
				w.report(keyword, &site{kind: callSite, node: node, pipe: node.Pipe, scope: scope})
			}
		case *parse.BreakNode:
			w.action("break")
		case *parse.ContinueNode:
			w.action("continue")
		}
		previous = reported
	}
}

var leadingKey = lazy.Regexp(`^\s*([\w-]+):`)

func (w *rewriter) branch(keyword string, s *site, branch *parse.BranchNode) {
	s.pipe = branch.Pipe
	if len(branch.List.Nodes) > 0 && s.kind != rangeSite {
		if text, ok := branch.List.Nodes[0].(*parse.TextNode); ok {
			if match := leadingKey().FindSubmatch(text.Text); match != nil {
				s.guards = string(match[1])
			}
		}
	}
	w.report(keyword, s)
	switch s.kind {
	case rangeSite:
		w.list(branch.List, s, w.mark(&site{kind: iterateSite, node: s.node, scope: s}))
	case withSite:
		w.arm(s, true, branch.List, s)
	default:
		w.arm(s, true, branch.List, s.scope)
	}
	if branch.ElseList != nil {
		w.action("else")
		w.arm(s, false, branch.ElseList, s.scope)
	}
	w.action("end")
}

// arm writes the list that runs when a condition has the given truth, as a part that can be left out.
func (w *rewriter) arm(condition *site, truth bool, list *parse.ListNode, scope *site) {
	outer := w.part
	w.part = &part{start: len(w.text), condition: condition, truth: truth}
	w.list(list, scope, nil)
	w.part.end = len(w.text)
	outer.arms, w.part = append(outer.arms, w.part), outer
}

// report writes an action whose pipeline passes through the Recorder.
func (w *rewriter) report(keyword string, s *site) {
	s.survey(s.pipe)
	w.open()
	w.write(keyword)
	w.declarations(s.pipe)
	if s.kind == ifSite && !s.nests && s.guards == "" && len(s.pipe.Decl) == 0 {
		w.commands(s.pipe)
		w.write("}}")
		return
	}
	id := w.add(s)
	if s.nests {
		id = "(" + recorder + ".Enter " + id + ")"
	}
	w.write(recorder, ".Pass ", id, " (")
	w.commands(s.pipe)
	w.write(")")
	for _, root := range s.roots {
		w.write(" ", root)
	}
	w.write("}}")
}

// survey notes the variables that a pipeline names and whether it nests.
func (s *site) survey(node parse.Node) {
	root := ""
	switch node := node.(type) {
	case *parse.PipeNode:
		for _, command := range node.Cmds {
			for _, argument := range command.Args {
				s.survey(argument)
			}
		}
	case *parse.ChainNode:
		s.survey(node.Node)
	case *parse.IdentifierNode:
		s.nests = s.nests || slices.Contains([]string{"include", "tpl", "required", "fail"}, node.Ident)
	case *parse.FieldNode, *parse.DotNode:
		root = "."
	case *parse.VariableNode:
		root = node.Ident[0]
	}
	if root != "" && !slices.Contains(s.roots, root) {
		s.roots = append(s.roots, root)
	}
}

func (w *rewriter) declarations(pipe *parse.PipeNode) {
	for i, variable := range pipe.Decl {
		switch {
		case i < len(pipe.Decl)-1:
			w.write(variable.Ident[0], ", ")
		case pipe.IsAssign:
			w.write(variable.Ident[0], " = ")
		default:
			w.write(variable.Ident[0], " := ")
		}
	}
}

func (w *rewriter) commands(pipe *parse.PipeNode) {
	for i, command := range pipe.Cmds {
		if i > 0 {
			w.write("|")
		}
		for j, argument := range command.Args {
			if j > 0 {
				w.write(" ")
			}
			if isDotAsKey(command, j) && !w.realRandom {
				w.write("(", recorder, ".DictKey ", argument.String(), ")")
			} else {
				w.operand(argument)
			}
		}
	}
}

func (w *rewriter) operand(node parse.Node) {
	switch node := node.(type) {
	case *parse.PipeNode:
		w.write("(")
		w.declarations(node)
		w.commands(node)
		w.write(")")
	case *parse.ChainNode:
		w.operand(node.Node)
		w.write(".", strings.Join(node.Field, "."))
	case *parse.IdentifierNode:
		if method, ok := standIns[node.Ident]; ok && !w.realRandom {
			w.write(recorder, ".", method)
		} else {
			w.write(node.Ident)
		}
		w.functions[node.Ident] = true
	case *parse.StringNode:
		w.write(node.Quoted)
		w.part.strings = append(w.part.strings, node.Text)
	default:
		w.write(node.String())
	}
}

func (w *rewriter) mark(s *site) *site {
	w.action(recorder + ".Mark " + w.add(s))
	return s
}

func (w *rewriter) add(s *site) (id string) {
	s.template, s.tree = w.template, w.tree
	w.sites = append(w.sites, s)
	return strconv.Itoa(w.template.serial<<siteBits | (len(w.sites) - 1))
}

func (w *rewriter) action(content string) {
	w.open()
	w.write(content, "}}")
}

func (w *rewriter) open() {
	if len(w.text) > 0 && w.text[len(w.text)-1] == '{' {
		w.write(" {{- ") // "{{{" would open the action one byte early
	} else {
		w.write("{{")
	}
}

func (w *rewriter) write(parts ...string) {
	for _, part := range parts {
		w.text = append(w.text, part...)
	}
}
