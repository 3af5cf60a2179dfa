package patch

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"text/template/parse"

	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/render/lazy"
)

// role is what a key may hold.
type role int

const (
	noRole      role = iota
	blockRole        // requests and limits
	sideRole         // one of the two
	sizeRole         // one amount of CPU or memory
	scalingRole      // a replica count or a percentage
)

// reference is a key that a template names. It may be absent from the values, or in a branch that does not run.
type reference struct {
	// path starts at the chart's .Values if absolute, and otherwise at something unknown.
	path     render.Path
	absolute bool
	role     role
	// scope is that of the chart whose template it is.
	scope  render.Path
	file   string
	helper bool
}

// references lists what the templates name for resources or scaling. Release.Reads cannot stand in: to be
// sure of what is unused it gives up on a whole map at the first doubt, and it does not know where a key is printed.
func (s *search) references() []reference {
	var found []reference
	seen := map[string]bool{}
	for _, member := range s.release.Charts {
		if !member.Enabled {
			continue
		}
		scope := member.Scope
		if member.Library && len(scope) > 0 {
			scope = scope[:len(scope)-1] // its helpers run with the caller's values
		}
		for _, source := range member.Templates {
			if !strings.Contains(source.Text, "esources") && !strings.Contains(source.Text, "Replica") && !strings.Contains(source.Text, "cpu") {
				continue
			}
			file := filepath.Base(source.Path)
			trees := source.Trees()
			for _, name := range slices.Sorted(maps.Keys(trees)) {
				reader := treeReader{variables: map[string]chain{}, report: func(c chain, r role) {
					ref := reference{path: c.steps, role: r, scope: scope, file: file, helper: name != ""}
					if at := slices.Index(c.steps, "Values"); at >= 0 {
						ref.path, ref.absolute = c.steps[at+1:], true
					}
					if id := fmt.Sprint(ref); len(ref.path) > 0 && !seen[id] {
						seen[id] = true
						found = append(found, ref)
					}
				}}
				reader.list(trees[name].Root, chain{})
			}
		}
	}
	return found
}

// chain is a run of field names, from something that need not be known.
type chain struct{ steps render.Path }

func (c chain) then(steps ...string) chain {
	return chain{slices.DeleteFunc(c.steps.Child(steps...), func(step string) bool { return step == "AsMap" })}
}

// treeReader follows the dot and variables through one template, roughly: a wrong guess costs only a sentinel.
type treeReader struct {
	variables map[string]chain
	report    func(chain, role)
}

var (
	lastKey       = lazy.Regexp(`(\w+):[ \t"']*\s*$`)
	rolesByOutput = map[string]role{
		"resources": blockRole, requests: sideRole, limits: sideRole, cpu: sizeRole, memory: sizeRole,
		"minReplicas": scalingRole, "maxReplicas": scalingRole, "minReplicaCount": scalingRole, "maxReplicaCount": scalingRole,
		"averageUtilization": scalingRole, "targetAverageUtilization": scalingRole, "targetCPUUtilizationPercentage": scalingRole,
	}
)

func (r *treeReader) list(list *parse.ListNode, dot chain) {
	if list == nil {
		return
	}
	after := noRole // what the text just before asks for
	for _, node := range list.Nodes {
		switch node := node.(type) {
		case *parse.TextNode:
			const longestKey = 64
			after = noRole
			if key := lastKey().FindSubmatch(node.Text[max(0, len(node.Text)-longestKey):]); key != nil {
				after = rolesByOutput[string(key[1])]
			}
		case *parse.ActionNode:
			r.pipe(node.Pipe, dot, after)
		case *parse.TemplateNode:
			r.pipe(node.Pipe, dot, after)
		case *parse.IfNode:
			r.pipe(node.Pipe, dot, noRole)
			r.list(node.List, dot)
			r.list(node.ElseList, dot)
		case *parse.WithNode:
			r.list(node.List, r.pipe(node.Pipe, dot, after))
			r.list(node.ElseList, dot)
		case *parse.RangeNode:
			r.pipe(node.Pipe, dot, noRole)
			for _, variable := range node.Pipe.Decl {
				delete(r.variables, variable.Ident[0])
			}
			r.list(node.List, chain{})
			r.list(node.ElseList, dot)
		}
	}
}

// pipe reports the chains in a pipeline, and returns the one that it yields if that is plain to see.
func (r *treeReader) pipe(pipe *parse.PipeNode, dot chain, printedAs role) chain {
	if pipe == nil {
		return chain{}
	}
	var result chain
	for i, command := range pipe.Cmds {
		chains := make([]chain, len(command.Args))
		for j, argument := range command.Args {
			chains[j] = r.operand(argument, dot, printedAs)
			r.note(chains[j], printedAs)
		}
		function := ""
		if name, ok := command.Args[0].(*parse.IdentifierNode); ok {
			function = name.Ident
		}
		switch {
		case function == "dig" && len(chains) > 2:
			from, keys := chains[len(chains)-1], command.Args[1:len(chains)-2]
			if i > 0 {
				from, keys = result, command.Args[1:len(chains)-1]
			}
			result = follow(from, keys)
		case (function == "index" || function == "get" || function == "hasKey") && len(chains) > 2:
			result = follow(chains[1], command.Args[2:])
		case function == "default" && i > 0:
		case function == "default" || function == "":
			result = chains[len(chains)-1]
		default:
			result = chain{}
		}
		r.note(result, printedAs)
	}
	for _, variable := range pipe.Decl {
		r.variables[variable.Ident[0]] = result
	}
	return result
}

func (r *treeReader) operand(node parse.Node, dot chain, printedAs role) chain {
	switch node := node.(type) {
	case *parse.DotNode:
		return dot
	case *parse.FieldNode:
		return dot.then(node.Ident...)
	case *parse.VariableNode:
		return r.variables[node.Ident[0]].then(node.Ident[1:]...)
	case *parse.ChainNode:
		return r.operand(node.Node, dot, noRole).then(node.Field...)
	case *parse.PipeNode:
		return r.pipe(node, dot, printedAs)
	}
	return chain{}
}

// follow adds literal keys to a chain. A computed key makes the start unknown.
func follow(from chain, keys []parse.Node) chain {
	for _, key := range keys {
		if text, ok := key.(*parse.StringNode); ok {
			from = from.then(text.Text)
		} else {
			from = chain{}
		}
	}
	return from
}

func (r *treeReader) note(c chain, printedAs role) {
	if len(c.steps) == 0 || switchName().MatchString(c.steps[len(c.steps)-1]) && printedAs == blockRole {
		return
	}
	named := noRole
	if mayNameSizeOrScaling(c.steps) {
		named = roleByName(c.steps)
	}
	if printedAs == scalingRole {
		named = scalingRole
	}
	if found := cmp.Or(named, printedAs); found != noRole {
		r.report(c, found)
	}
}
