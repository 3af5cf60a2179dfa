package trace

import (
	"maps"
	"reflect"
	"slices"
	"strconv"
	"text/template/parse"
)

// Input is a values key that an action read.
type Input struct {
	Key   []string
	Value any
	IsSet bool
}

// SetValues gives the root's .Values. A map that a template holds is known by its address among them.
func (r *Recorder) SetValues(values map[string]any) {
	r.values = map[uintptr][]string{}
	r.index(values, nil)
}

func (r *Recorder) index(value any, key []string) {
	if list, ok := value.([]any); ok {
		for i, item := range list {
			if _, nested := asMap(item); nested {
				r.index(item, slices.Concat(key, []string{strconv.Itoa(i)}))
			}
		}
		return
	}
	table, _ := asMap(value)
	address := reflect.ValueOf(table).Pointer()
	// Globals are shared between charts; the shortest key to them is the one that users set.
	if known, seen := r.values[address]; table == nil || seen && (len(known) < len(key) || len(known) == len(key) && slices.Compare(known, key) <= 0) {
		return
	}
	r.values[address] = key
	for name, child := range table {
		switch child.(type) {
		case map[string]any, []any:
			r.index(child, slices.Concat(key, []string{name}))
		}
	}
}

var mapType = reflect.TypeFor[map[string]any]()

// asMap also takes Helm's named map types.
func asMap(value any) (map[string]any, bool) {
	if table, ok := value.(map[string]any); ok {
		return table, true
	}
	if v := reflect.ValueOf(value); v.Kind() == reflect.Map && v.CanConvert(mapType) {
		return v.Convert(mapType).Interface().(map[string]any), true
	}
	return nil, false
}

func member(value any, name string) (any, bool) {
	if list, ok := value.([]any); ok {
		if i, err := strconv.Atoi(name); err == nil && i >= 0 && i < len(list) {
			return list[i], true
		}
	}
	table, _ := asMap(value)
	child, ok := table[name]
	return child, ok
}

// operand is a value that a pipeline names.
type operand struct {
	Input
	inValues bool
	// root is the variable, or ".", from which it was reached; "" for a constant or Helm's own objects.
	root string
}

func (r *Recorder) identify(o operand) operand {
	if table, ok := asMap(o.Value); ok {
		o.Value = table
		if !o.inValues {
			o.Key, o.inValues = r.values[reflect.ValueOf(table).Pointer()]
		}
	}
	return o
}

func (r *Recorder) walk(o operand, steps ...string) operand {
	for _, step := range steps {
		if !o.inValues && slices.Contains([]string{"Release", "Chart", "Capabilities", "Template", "Files"}, step) {
			o.root = ""
		}
		o.Value, o.IsSet = member(o.Value, step)
		if o.inValues {
			o.Key = slices.Concat(o.Key, []string{step})
		}
		o = r.identify(o)
	}
	return o
}

// evaluate works out field chains and the index, get and dig functions again, from the event's roots.
func (h *Hit) evaluate(node parse.Node) (operand, bool) {
	switch node := node.(type) {
	case *parse.DotNode:
		return h.root("."), true
	case *parse.FieldNode:
		return h.recorder.walk(h.root("."), node.Ident...), true
	case *parse.VariableNode:
		return h.recorder.walk(h.root(node.Ident[0]), node.Ident[1:]...), true
	case *parse.StringNode:
		return operand{Input: Input{Value: node.Text}}, true
	case *parse.NumberNode:
		return operand{Input: Input{Value: node.Text}}, true
	case *parse.ChainNode:
		base, ok := h.evaluate(node.Node)
		return h.recorder.walk(base, node.Field...), ok
	case *parse.PipeNode:
		if len(node.Cmds) == 1 {
			return h.evaluateCommand(node.Cmds[0].Args)
		}
	}
	return operand{}, false
}

func (h *Hit) evaluateCommand(words []parse.Node) (operand, bool) {
	if len(words) == 1 {
		return h.evaluate(words[0])
	}
	var container parse.Node
	var keys []parse.Node
	switch function := words[0].String(); {
	case function == "index" || function == "get":
		container, keys = words[1], words[2:]
	case function == "dig" && len(words) > 3:
		container, keys = words[len(words)-1], words[1:len(words)-2]
	default:
		return operand{}, false
	}
	base, ok := h.evaluate(container)
	for _, node := range keys {
		key, known := h.evaluate(node)
		base, ok = h.recorder.walk(base, printed(key.Value)), ok && known
	}
	return base, ok
}

func (h *Hit) root(name string) operand {
	e := &h.recorder.events[h.event]
	o := h.recorder.identify(operand{Input: Input{Value: e.roots[slices.Index(e.site.roots, name)], IsSet: true}, root: name})
	if o.inValues {
		return o
	}
	// A scalar has no address, so it takes the key of the pipeline that bound it.
	binder, item := h.binder(name)
	if binder == nil {
		return o
	}
	bound, ok := binder.evaluate(binder.site().pipe)
	if ok && item != nil && !binder.site().bindsKey(name) {
		bound = h.recorder.walk(bound, *item)
	}
	if ok && bound.inValues && reflect.TypeOf(bound.Value) == reflect.TypeOf(o.Value) {
		o.Key, o.inValues, o.IsSet = bound.Key, true, bound.IsSet
	}
	return o
}

// binder finds the action that gave a variable, or the dot, its value; for a range, also the item's key.
func (h *Hit) binder(name string) (binder *Hit, item *string) {
	r, own := h.recorder, h.site()
	argument := name == "$" || name == "." && own.scope == nil
	begin := 0
	if h.Caller != nil {
		begin = r.events[h.Caller.event].first
	}
	var round iteration
	for next := r.events[h.event].first - 1; next >= begin; {
		i, s := next, r.events[next].site
		next = r.events[i].first - 1
		switch {
		case argument && own.tree.Name == "":
			return h.Caller, nil
		case argument:
			if call, ok := s.node.(*parse.TemplateNode); ok && call.Name == own.tree.Name {
				return r.hit(i, h.Caller), nil
			}
		case s.kind == iterateSite:
			// Earlier rounds are skipped, or a long range would cost the square of its length.
			round = r.events[i].value.(iteration)
			next = round.loop.event
		case name == "." && s == own.scope || s.tree == own.tree && s.declares(name):
			if round.loop != nil && round.loop.event == i {
				item = new(round.key(r.events[i].value))
			}
			return r.hit(i, h.Caller), item
		}
	}
	if argument {
		return h.Caller, nil
	}
	return nil, nil
}

func (s *site) declares(name string) bool {
	return s.pipe != nil && slices.ContainsFunc(s.pipe.Decl, func(v *parse.VariableNode) bool { return v.Ident[0] == name })
}

// bindsKey reports whether a variable is the key of a range, not its value.
func (s *site) bindsKey(name string) bool {
	return len(s.pipe.Decl) == 2 && s.pipe.Decl[0].Ident[0] == name
}

// key is that of the round's item in the collection that the loop ranges over.
func (i iteration) key(collection any) string {
	if table, ok := asMap(collection); ok && i.loop.keys == nil {
		i.loop.keys = slices.Sorted(maps.Keys(table))
	}
	if i.number < len(i.loop.keys) {
		return i.loop.keys[i.number]
	}
	return strconv.Itoa(i.number)
}

func (h *Hit) operands(node parse.Node, found []operand) []operand {
	if o, ok := h.evaluate(node); ok {
		return append(found, o)
	}
	switch node := node.(type) {
	case *parse.ChainNode:
		return h.operands(node.Node, found)
	case *parse.PipeNode:
		for _, command := range node.Cmds {
			if o, ok := h.evaluateCommand(command.Args); ok {
				found = append(found, o)
				continue
			}
			for _, word := range command.Args {
				found = h.operands(word, found)
			}
		}
	}
	return found
}

// Inputs returns the values that the action's own pipeline names.
func (h *Hit) Inputs() (inputs []Input) {
	for _, o := range h.operands(h.site().pipe, nil) {
		if o.inValues {
			inputs = append(inputs, o.Input)
		}
	}
	return inputs
}
