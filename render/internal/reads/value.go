package reads

import (
	"cmp"
	"hash/maphash"
	"maps"
	"math/bits"
	"slices"
	"strconv"
	"strings"
)

// Bounds on what is tracked exactly. Past them a string is opaque, and a list loses its order.
const (
	maxTexts      = 32
	maxTextLength = 200
	maxLists      = 32
)

// value is everything that an expression may yield. It is never changed once made, and nil yields nothing.
type value struct {
	keys   []*Key   // values keys, by id
	texts  []string // constant strings, sorted
	opaque bool     // something computed, whose sources already count as read

	fields map[string]*value // entries of a dict
	other  *value            // entries under computed names, and items in no known order
	lists  [][]*value        // lists whose order is known

	hash uint64
}

var (
	seed   = maphash.MakeSeed()
	opaque = hashed(value{opaque: true})
	empty  = text("")
)

func text(s string) *value { return hashed(value{texts: []string{s}}) }

func dict(fields map[string]*value) *value { return hashed(value{fields: fields}) }

func list(items []*value) *value { return hashed(value{lists: [][]*value{items}}) }

// unordered is a dict or a list that holds items in unknown places.
func unordered(items *value) *value { return hashed(value{other: items}) }

// hashed returns the value with the hash by which it is compared.
func hashed(v value) *value {
	hash := uint64(1)
	if v.opaque {
		hash = 2
	}
	for _, key := range v.keys {
		hash = mix(hash, uint64(key.id))
	}
	for _, s := range v.texts {
		hash = mix(hash, maphash.String(seed, s))
	}
	var entries uint64
	for name, field := range v.fields {
		entries += mix(maphash.String(seed, name), field.identity())
	}
	for _, items := range v.lists {
		entries += listHash(items)
	}
	v.hash = mix(mix(hash, entries), v.other.identity())
	return &v
}

func mix(a, b uint64) uint64 {
	high, low := bits.Mul64(a^0x9e3779b97f4a7c15, b^0xbf58476d1ce4e5b9)
	return high ^ low
}

func listHash(items []*value) uint64 {
	hash := uint64(3)
	for _, item := range items {
		hash = mix(hash, item.identity())
	}
	return hash
}

func (v *value) identity() uint64 {
	if v == nil {
		return 0
	}
	return v.hash
}

// constants are the strings that v may be, if it can be nothing else.
func (v *value) constants() ([]string, bool) {
	if v == nil || v.opaque || len(v.keys) > 0 || v.fields != nil || v.other != nil || v.lists != nil {
		return nil, false
	}
	return v.texts, len(v.texts) > 0
}

// isOrdered reports whether v can only be one of its lists.
func (v *value) isOrdered() bool {
	return v != nil && len(v.lists) > 0 && !v.opaque && len(v.keys) == 0 && v.fields == nil && v.other == nil
}

// union yields whatever one of the values may.
func (a *analysis) union(values ...*value) *value {
	var result *value
	for _, v := range values {
		result = a.either(result, v)
	}
	return result
}

func (a *analysis) either(x, y *value) *value {
	if x == nil || y == nil || x.hash == y.hash {
		return cmp.Or(x, y)
	}
	a.spend(1 + len(x.keys) + len(x.fields))
	v := value{
		keys:   slices.Concat(x.keys, y.keys),
		texts:  slices.Concat(x.texts, y.texts),
		opaque: x.opaque || y.opaque,
		fields: x.fields,
		other:  a.either(x.other, y.other),
		lists:  slices.Clone(x.lists),
	}
	slices.SortFunc(v.keys, func(a, b *Key) int { return a.id - b.id })
	slices.Sort(v.texts)
	v.keys, v.texts = slices.Compact(v.keys), slices.Compact(v.texts)
	if len(v.texts) > maxTexts {
		v.texts, v.opaque = nil, true
	}
	if y.fields != nil {
		v.fields = maps.Clone(y.fields)
		for name, field := range x.fields {
			v.fields[name] = a.either(field, y.fields[name])
		}
	}
	for _, items := range y.lists {
		hash := listHash(items)
		if !slices.ContainsFunc(v.lists, func(known []*value) bool { return listHash(known) == hash }) {
			v.lists = append(v.lists, items)
		}
	}
	if len(v.lists) > maxLists {
		v.other, v.lists = a.either(v.other, a.union(slices.Concat(v.lists...)...)), nil
	}
	return hashed(v)
}

// field is v.name. A name that a dict is not known to have is opaque, since `set` may have added it.
func (a *analysis) field(v *value, name string) *value {
	if v == nil {
		return opaque
	}
	result := a.either(v.fields[name], v.other)
	for _, key := range v.keys {
		result = a.either(result, a.child(key, name).self)
	}
	for _, items := range v.lists {
		// `split` names its parts _0, _1 and so on.
		if i, err := strconv.Atoi(strings.TrimPrefix(name, "_")); err == nil && 0 <= i && i < len(items) {
			result = a.either(result, items[i])
		}
	}
	if name == "Values" && v.fields[name] == nil {
		// A context that came by a way that was not followed.
		return a.either(result, a.context.fields[name])
	}
	if v.opaque || result == nil {
		return a.either(result, opaque)
	}
	return result
}

// element is any entry or item of v.
func (a *analysis) element(v *value) *value {
	if v == nil {
		return opaque
	}
	result := v.other
	for _, key := range v.keys {
		result = a.either(result, a.anyChild(key).self)
	}
	for _, field := range v.fields {
		result = a.either(result, field)
	}
	for _, items := range v.lists {
		result = a.either(result, a.union(items...))
	}
	if v.opaque || result == nil {
		return a.either(result, opaque)
	}
	return result
}

// lookup is v's entry under a name that may be computed.
func (a *analysis) lookup(v, name *value) *value {
	names, known := name.constants()
	if !known {
		a.use(name)
		return a.element(v)
	}
	var result *value
	for _, name := range names {
		result = a.either(result, a.field(v, name))
	}
	return result
}

// use marks everything in v as read.
func (a *analysis) use(v *value) { a.mark(v, true) }

// escape marks what is in v as read because it goes where it cannot be followed. The .Values of
// a context are spared, since field finds them again by their name.
func (a *analysis) escape(v *value) { a.mark(v, false) }

func (a *analysis) mark(v *value, contexts bool) {
	if v == nil || v == opaque {
		return
	}
	a.spend(1)
	for _, key := range v.keys {
		key.Whole = true
	}
	for name, field := range v.fields {
		isOwn := (name == "Values" || name == "Subcharts") && field.identity() == a.context.fields[name].identity()
		if contexts || !isOwn {
			a.mark(field, contexts)
		}
	}
	a.mark(v.other, contexts)
	for _, items := range v.lists {
		for _, item := range items {
			a.mark(item, contexts)
		}
	}
}

// combine applies a function to each combination of constant arguments. Any other argument is
// read, and makes the result opaque.
func (a *analysis) combine(args []*value, apply func([]string) *value) *value {
	combinations := [][]string{nil}
	for _, arg := range args {
		texts, known := arg.constants()
		if !known || len(combinations)*len(texts) > maxTexts {
			return a.useAll(args)
		}
		var longer [][]string
		for _, combination := range combinations {
			for _, s := range texts {
				if len(s) > maxTextLength {
					return a.useAll(args)
				}
				longer = append(longer, append(slices.Clip(combination), s))
			}
		}
		combinations = longer
	}
	var result *value
	for _, combination := range combinations {
		result = a.either(result, apply(combination))
	}
	return result
}

func (a *analysis) useAll(args []*value) *value {
	for _, arg := range args {
		a.use(arg)
	}
	return opaque
}
