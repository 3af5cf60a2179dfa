package argo

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/chartfit/chartfit/cmd/internal/estate/declared"
	"github.com/chartfit/chartfit/render"
)

// printed is the origin of a manifest that a chart printed.
type printed struct {
	parent   *parent
	object   *render.Object
	siblings *family
	supplies map[string][]render.Supply
}

// family holds the manifests of one render.
type family struct {
	members []*printed
	// patterns holds the result of printed.pattern, by template and field.
	patterns map[string][]valuesCopy
}

// valuesCopy says that the parent's values at from are the child's at to.
type valuesCopy struct {
	from, to render.Path
	inString bool
}

func (c valuesCopy) equal(other valuesCopy) bool {
	return slices.Equal(c.from, other.from) && slices.Equal(c.to, other.to) && c.inString == other.inString
}

func (o *printed) locate(field render.Path) render.Location { return o.object.Origin(field).Location }

func (o *printed) suppliesOf(s valuesField) []render.Supply {
	id := fmt.Sprint(s.field, s.inString)
	if o.supplies == nil {
		o.supplies = map[string][]render.Supply{}
	}
	if _, ok := o.supplies[id]; !ok {
		o.supplies[id] = o.object.Supplies(s.field, s.inString)
	}
	return o.supplies[id]
}

// split follows each leaf back to the parent's layer that holds it. The layers go from those that
// all children share to the child's own, where an edit is best.
func (o *printed) split(s valuesField, values map[string]any) []render.ValuesLayer {
	supplies := map[string]render.Supply{}
	copies := o.copiesLikeSiblings(s)
	for _, supply := range o.suppliesOf(s) {
		supplies[keyID(s.key.Child(supply.Leaf...))] = supply
		if c := copyOf(supply, s); supply.Copied && !slices.ContainsFunc(copies, c.equal) {
			copies = append(copies, c)
		}
	}
	slices.SortStableFunc(copies, func(a, b valuesCopy) int { return cmp.Compare(len(a.from), len(b.from)) })
	var traced, others layerBuilder
	for _, c := range copies {
		for _, layer := range o.parent.placesFor(c) {
			traced.open(layer)
		}
	}
	untraced, places := map[string]any{}, map[string]render.Location{}
	declared.Leaves(values, func(key render.Path, value any) {
		id := keyID(key)
		supply, at := supplies[id], supplies[id].Location
		if supply.Copied {
			layer, ok := o.parent.holderOf(copyOf(supply, s), key)
			if ok {
				traced.add(layer, key, value)
				return
			}
			at = o.parent.locateKey(supply)
		}
		if at.File == "" {
			at = o.locate(s.field)
		}
		places[id] = at
		declared.Set(untraced, key, value)
	})
	fromFiles, untraced := o.splitAmongFiles(s, untraced)
	declared.Leaves(untraced, func(key render.Path, value any) {
		at := places[keyID(key)]
		if layer, ok := o.inTemplate(s, at, key, value); ok {
			others.add(layer, key, value)
		} else {
			others.add(readOnlyAt(at.File, at.Line), key, value)
		}
	})
	layers := slices.Concat(others.layers(), traced.layers())
	isOneOfMany := o.isOneOfMany()
	for i, layer := range layers {
		// A template that serves many children may set keys that some of their charts do not read.
		layers[i].Common = layer.Common || isOneOfMany && (layer.ReadOnly || len(layer.Key) > 0)
	}
	return slices.Insert(layers, len(others.places), fromFiles...)
}

// keyID spells a path so that it can be a map's key.
func keyID(key render.Path) string { return fmt.Sprintf("%q", []string(key)) }

// isOneOfMany reports whether its template is for any child, and not for this one alone.
func (o *printed) isOneOfMany() bool {
	return o.entry() != nil || slices.ContainsFunc(o.siblings.members, func(other *printed) bool { return other != o && other.object.Template == o.object.Template })
}

func copyOf(supply render.Supply, s valuesField) valuesCopy {
	return valuesCopy{supply.From, s.key.Child(supply.To...), supply.InString}
}

// inTemplate makes a writable layer of a template that is plain YAML where it writes a value.
func (o *printed) inTemplate(s valuesField, at render.Location, key render.Path, value any) (render.ValuesLayer, bool) {
	if file := o.parent.repo.File(at.File); file.Err == nil {
		for _, document := range slices.Backward(file.Documents) {
			if document.Top == nil || document.Top.Line > at.Line {
				continue
			}
			layer := inFile{o.parent.repo, document, nil}.layer(s)
			_, node := key[len(s.key):].Find(o.parent.repo.Written(layer))
			return layer, node != nil && same(render.NodeValue(node), value)
		}
	}
	return render.ValuesLayer{}, false
}

// entry is the key of the parent's values that stands for this child: the one that holds its name.
func (o *printed) entry() render.Path {
	if key := o.object.Origin(render.Path{"metadata", "name"}).Key; len(key) > 1 {
		return key[:len(key)-1]
	}
	return nil
}

// copiesLikeSiblings finds where a child would have values of its own, from siblings that have them.
func (o *printed) copiesLikeSiblings(s valuesField) (copies []valuesCopy) {
	entry := o.entry()
	if entry == nil || len(s.key) > 0 {
		return nil
	}
	for _, c := range o.pattern(s) {
		copies = append(copies, valuesCopy{entry.Child(c.from...), c.to, c.inString})
	}
	return copies
}

// pattern gives the keys, below a child's entry, that its template copies to the top of the child's values.
func (o *printed) pattern(s valuesField) []valuesCopy {
	id := fmt.Sprint(o.object.Template, s.field, s.inString)
	if pattern, ok := o.siblings.patterns[id]; ok {
		return pattern
	}
	var pattern []valuesCopy
	for _, sibling := range o.siblings.members {
		if sibling.object.Template != o.object.Template || len(pattern) > 0 {
			continue
		}
		entry := sibling.entry()
		for _, supply := range sibling.suppliesOf(s) {
			if entry != nil && supply.Copied && len(supply.To) == 0 && supply.From.HasPrefix(entry) {
				pattern = []valuesCopy{{from: supply.From[len(entry):], inString: supply.InString}}
			}
		}
	}
	if o.siblings.patterns == nil {
		o.siblings.patterns = map[string][]valuesCopy{}
	}
	o.siblings.patterns[id] = pattern
	return pattern
}

// placesFor lists the writable layers in which a copied key could be set.
func (p *parent) placesFor(c valuesCopy) (places []render.ValuesLayer) {
	layers := p.layers
	if whole := p.replacedWhole(c); whole != nil {
		// A list or a string is not merged, so only the last layer that has it counts.
		i := p.lastHolding(whole)
		layers = layers[max(i, 0) : i+1]
	}
	for _, layer := range layers {
		if place, ok := narrow(layer.ValuesLayer, c); ok && !place.ReadOnly {
			places = append(places, place)
		}
	}
	return places
}

// replacedWhole is the key of the list or string that a copied key lies in, if any.
func (p *parent) replacedWhole(c valuesCopy) render.Path {
	for n := 1; n < len(c.from); n++ {
		if _, isList := c.from[:n].Lookup(p.rendered.Values).([]any); isList {
			return c.from[:n]
		}
	}
	if c.inString {
		return c.from
	}
	return nil
}

func (p *parent) lastHolding(key render.Path) int {
	for i, layer := range slices.Backward(p.layers) {
		if _, ok := key.Get(layer.values); ok {
			return i
		}
	}
	return -1
}

// holderOf gives the child's layer for the parent's layer that sets one of the child's keys.
func (p *parent) holderOf(c valuesCopy, key render.Path) (render.ValuesLayer, bool) {
	own := c.from
	if !c.inString {
		own = own.Child(key[len(c.to):]...)
	}
	i := p.lastHolding(own)
	if i < 0 || slices.ContainsFunc(p.rendered.Flags, func(flag render.SetFlag) bool { return slices.ContainsFunc(flag.Keys, own.HasPrefix) }) {
		return render.ValuesLayer{}, false
	}
	if holder := p.layers[i]; holder.Line > 0 {
		return readOnlyAt(holder.File, holder.Line), true
	}
	layer, ok := narrow(p.layers[i].ValuesLayer, c)
	if ok && c.inString {
		_, node := key[len(c.to):].Find(p.repo.Written(layer))
		ok = node != nil
	}
	return layer, ok
}

// locateKey locates a copied leaf that no layer of the parent can be narrowed to.
func (p *parent) locateKey(supply render.Supply) render.Location {
	key := supply.From
	if !supply.InString {
		key = key.Child(supply.Leaf[len(supply.To):]...)
	}
	origin, _ := p.rendered.KeyOrigin(key)
	return origin.Location
}

// narrow turns a layer of the parent into the child's layer for the part that is copied.
func narrow(layer render.ValuesLayer, c valuesCopy) (render.ValuesLayer, bool) {
	layer.Values, layer.Common = "", layer.Common || len(c.from) == 0
	switch {
	case c.from.HasPrefix(layer.Key) && layer.InString:
		layer.Inside, layer.Key = layer.Inside.Child(c.from[len(layer.Key):]...), c.to
		return layer, !c.inString // a layer cannot be a string within a string
	case c.from.HasPrefix(layer.Key):
		layer.At, layer.Key, layer.InString = layer.At.Child(c.from[len(layer.Key):]...), c.to, c.inString
		return layer, true
	case layer.Key.HasPrefix(c.from) && !c.inString:
		layer.Key = c.to.Child(layer.Key[len(c.from):]...)
		return layer, true
	}
	return layer, false
}
