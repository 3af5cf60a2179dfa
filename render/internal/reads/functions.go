package reads

import (
	"fmt"
	"slices"
	"strings"
	"text/template/parse"
)

// call is the result of a template function. One that is not listed reads all of its arguments.
func (a *analysis) call(name string, args []*value) *value {
	name = plainName(name)
	if name == "dict" {
		return a.makeDict(args)
	}
	if name == "list" || name == "tuple" {
		return list(args)
	}
	if len(args) == 0 {
		return opaque
	}
	for _, family := range []func(string, []*value) *value{a.callChoice, a.callDict, a.callList, a.callText} {
		if result := family(name, args); result != nil {
			return result
		}
	}
	return a.useAll(args)
}

// plainName turns mustMerge into merge.
func plainName(name string) string {
	if rest, ok := strings.CutPrefix(name, "must"); ok && rest != "" {
		return strings.ToLower(rest[:1]) + rest[1:]
	}
	return name
}

// callChoice covers functions that run a template, test a value or pass one on.
func (a *analysis) callChoice(name string, args []*value) *value {
	last := args[len(args)-1]
	switch name {
	case "include":
		return a.include(args[0], last)
	case "tpl":
		a.use(args[0])
		a.tplContexts[a.context] = a.either(a.tplContexts[a.context], last)
		return opaque
	case "default", "coalesce", "and", "or", "deepCopy":
		return a.union(args...)
	case "required":
		a.use(args[0])
		return last
	case "ternary":
		return a.union(args[:min(2, len(args))]...)
	case "not", "empty", "all", "any", "kindIs", "kindOf", "typeIs", "typeIsLike", "typeOf", "eq", "ne":
		return opaque
	case "len", "keys":
		for _, arg := range args {
			a.element(arg)
		}
		return opaque
	}
	return nil
}

func (a *analysis) callDict(name string, args []*value) *value {
	first, last := args[0], args[len(args)-1]
	switch name {
	case "index", "get":
		for _, step := range args[1:] {
			first = a.lookup(first, step)
		}
		return first
	case "hasKey":
		a.lookup(first, last)
		return opaque
	case "dig":
		if len(args) < 3 {
			return nil
		}
		for _, step := range args[:len(args)-2] {
			last = a.lookup(last, step)
		}
		return a.either(last, args[len(args)-2])
	case "pluck":
		return unordered(a.lookup(a.union(args[1:]...), first))
	case "pick":
		var pairs []*value
		for _, name := range args[1:] {
			pairs = append(pairs, name, a.lookup(first, name))
		}
		return a.makeDict(pairs)
	case "omit", "unset":
		a.useAll(args[1:])
		return first
	case "set":
		return a.either(first, a.makeDict(args[1:]))
	case "merge", "mergeOverwrite":
		return a.union(args...)
	case "values":
		return unordered(a.element(first))
	}
	return nil
}

func (a *analysis) makeDict(pairs []*value) *value {
	made := value{fields: map[string]*value{}}
	for pair := range slices.Chunk(pairs, 2) {
		entry := pair[len(pair)-1]
		names, known := pair[0].constants()
		if !known {
			a.escape(pair[0])
			made.other = a.either(made.other, entry)
		}
		for _, name := range names {
			made.fields[name] = a.either(made.fields[name], entry)
		}
	}
	return hashed(made)
}

func (a *analysis) callList(name string, args []*value) *value {
	switch name {
	case "first":
		if args[0].isOrdered() {
			return a.field(args[0], "0")
		}
		return a.element(args[0])
	case "last":
		return a.element(args[0])
	case "rest", "initial", "reverse", "compact", "slice":
		a.useAll(args[1:])
		return unordered(a.element(args[0]))
	case "append", "push", "prepend":
		return unordered(a.either(a.items(args[0]), args[len(args)-1]))
	case "concat":
		return unordered(a.items(a.union(args...)))
	}
	return nil
}

// items is element, but yields nothing for a list that is known to be empty.
func (a *analysis) items(v *value) *value {
	if v.isOrdered() {
		return a.union(slices.Concat(v.lists...)...)
	}
	return a.element(v)
}

// callText computes the strings from which charts build the names of keys and templates.
func (a *analysis) callText(name string, args []*value) *value {
	switch name {
	case "print", "toString":
		return a.combine(args, func(s []string) *value { return text(strings.Join(s, "")) })
	case "printf":
		return a.combine(args, func(s []string) *value {
			operands := make([]any, len(s)-1)
			for i := range operands {
				operands[i] = s[i+1]
			}
			if strings.ContainsAny(s[0], "0123456789*") { // a width could ask for any amount of memory
				return opaque
			}
			return text(fmt.Sprintf(s[0], operands...))
		})
	case "split", "splitList":
		return a.combine(args, func(s []string) *value {
			var parts []*value
			for part := range strings.SplitSeq(s[len(s)-1], s[0]) {
				parts = append(parts, text(part))
			}
			return list(parts)
		})
	}
	return nil
}

// mutate accounts for functions that change their first argument, which may have other names too.
func (f *frame) mutate(function string, nodes []parse.Node, args []*value, result *value) {
	if name := plainName(function); name != "set" && name != "merge" && name != "mergeOverwrite" || len(nodes) == 0 || isFresh(nodes[0]) {
		return
	}
	for _, arg := range args[1:] {
		f.escape(arg)
	}
	if target, ok := nodes[0].(*parse.VariableNode); ok && len(target.Ident) == 1 {
		f.bind(target.Ident[0], result, true)
	}
}

// isFresh reports whether an expression makes a new dict.
func isFresh(node parse.Node) bool {
	switch node := node.(type) {
	case *parse.IdentifierNode:
		return slices.Contains([]string{"dict", "deepCopy", "pick", "omit", "fromYaml", "fromJson"}, plainName(node.Ident))
	case *parse.PipeNode:
		return isFresh(node.Cmds[len(node.Cmds)-1].Args[0])
	}
	return false
}
