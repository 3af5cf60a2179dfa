package render

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/chartfit/chartfit/render/internal/valuetree"
	"github.com/chartfit/chartfit/render/internal/yamlnode"
)

// ValuesLayer is one source of values: a file, or a part of one.
type ValuesLayer struct {
	File string
	// Document counts the YAML documents of File from 0, empty ones too. It is -1 if File has no YAML for the layer, only a Line.
	Document int
	// At leads to the layer within the document, such as spec.values. It need not exist yet.
	At Path
	// InString is true if At leads to a string that holds the layer as YAML.
	InString bool
	// Inside leads on to the layer within that string's YAML. It need not exist yet.
	Inside Path
	// Key is the values key that the layer sets, as a Helm parameter does. It is empty for a layer that starts at the top.
	Key Path
	// Copied is true if the value reaches Key by way of a values file, so that its numbers are a file's and not --set's.
	Copied bool
	// Common is true if a parent chart hands the layer to its children whether or not they read it.
	Common bool
	// Aliased is true if each YAML alias of the layer, or of what holds it, stands for this same layer and is to follow an edit.
	Aliased bool
	// Values, unless it is empty, is the YAML that Helm gets from this layer, from the top of the
	// values. It is for a layer that a tool expands or patches: File then only says where its keys are written.
	Values string
	// ReadOnly is true for a layer that may not be edited: it is encrypted, generated, a template, or from a cluster.
	ReadOnly bool
	// Line, with Values, locates the keys that File does not write, as when it is a template.
	Line int
}

func (l ValuesLayer) isWholeFile() bool {
	return l.Document == 0 && len(l.At) == 0 && !l.InString && len(l.Key) == 0 && l.Values == ""
}

// loadLayer reads a layer's values, and finds where they are written.
func (c *Chart) loadLayer(layer ValuesLayer) (*Source, map[string]any, error) {
	data, err := c.readUserFile(layer.File)
	if err != nil && layer.Values == "" {
		return nil, nil, fmt.Errorf("cannot read the values file %s: %w", layer.File, err)
	}
	source := &Source{Path: layer.File, Text: DecodeText(data), readOnly: layer.ReadOnly}
	if err != nil && layer.ReadOnly && layer.Document == 0 && len(layer.At) == 0 {
		source.Text = layer.Values // a file that is not on the disk, as in a pulled archive
	}
	if layer.File != "" && !strings.Contains(layer.File, "://") {
		source.Path = displayPath(layer.File)
	}
	if layer.isWholeFile() {
		return source, c.parseValues(source), nil
	}
	c.options.Progress(source.Path)
	source.part = &filePart{spans: map[*yaml.Node]span{}}
	reader := layerReader{ValuesLayer: layer, source: source, chart: c}
	read := reader.readWritten
	if layer.Values != "" {
		read = reader.readExpanded
	}
	values, failure := read()
	if failure != nil {
		source.part.top = nil
		c.failures = append(c.failures, *failure)
		return source, nil, nil
	}
	// A parameter's whole number is an integer, as with --set, where a file's is a float.
	if number, ok := layer.Key.Lookup(values).(float64); ok && !layer.Copied && number == float64(int64(number)) {
		values, _ = setAlong(values, wrapLike(values, layer.Key, int64(number)), layer.Key).(map[string]any)
	}
	return source, values, nil
}

// layerReader reads a layer that is not a whole file.
type layerReader struct {
	ValuesLayer
	source *Source
	chart  *Chart
	file   *yamlFile
}

func (r *layerReader) failure(at span, format string, args ...any) *Failure {
	return &Failure{Kind: FailedValues, Message: fmt.Sprintf(format, args...), Location: r.source.At(at.start, at.end)}
}

// name is what messages call the layer.
func (r *layerReader) name() string {
	if len(r.At) == 0 {
		return path.Base(r.source.Path)
	}
	return r.At.Child(r.Inside...).String() + " in " + path.Base(r.source.Path)
}

func (r *layerReader) parse(text string) *yamlFile {
	return parseYAMLFile(text, r.chart.options.Limits.UnpackedBytes)
}

// readWritten takes the values from the file.
func (r *layerReader) readWritten() (map[string]any, *Failure) {
	r.file = r.parse(r.source.Text)
	value, fault := r.file.value(r.Document)
	if fault != nil {
		var at span
		at.start, at.end = r.source.lineSpan(fault.line)
		return nil, r.failure(at, "%s %s", path.Base(r.source.Path), fault.cause)
	}
	found := r.locate()
	value, exists := Path(yamlnode.HelmPath(r.file.top(r.Document), r.At)).Get(value)
	if _, isString := value.(string); r.InString && value != nil && !isString {
		return nil, r.failure(found.nearest, "%s must be a string that holds YAML", r.name())
	}
	if found.inner != nil {
		if value, fault = found.inner.value(0); fault != nil {
			return nil, r.failure(found.outward(found.inner.source.lineSpan(fault.line)), "%s %s", r.name(), fault.cause)
		}
		value, exists = Path(yamlnode.HelmPath(found.inner.top(0), r.Inside)).Get(value)
	}
	if !exists || value == nil && (len(r.Key) == 0 || found.top == nil) {
		return nil, nil
	}
	values, ok := wrapLike(nil, r.Key, value).(map[string]any)
	if !ok {
		return nil, r.failure(found.nearest, "%s must be a map of keys to values", r.name())
	}
	r.source.part.top = r.wrapNode(found, values)
	return values, nil
}

// readExpanded takes the values from Values, and from the file only their places.
func (r *layerReader) readExpanded() (map[string]any, *Failure) {
	masked := MaskActions(r.source.Text)
	if r.file = r.parse(masked); r.file.top(r.Document) == nil {
		r.file = r.parse(r.source.Text)
	}
	found := r.locate()
	if r.Line > 0 {
		found.nearest.start, found.nearest.end = r.source.lineSpan(r.Line)
	}
	expanded := r.parse(r.Values)
	value, fault := expanded.value(0)
	if fault != nil {
		return nil, r.failure(found.nearest, "%s, once expanded, %s", r.name(), fault.cause)
	}
	values, ok := value.(map[string]any)
	if !ok && value != nil {
		return nil, r.failure(found.nearest, "%s must be a map of keys to values", r.name())
	}
	if ok {
		// A template may write a key once in each of its branches.
		keepDuplicates := masked == r.source.Text
		r.source.part.top = r.placeLike(expanded.top(0), r.wrapNode(found, values), found.nearest, keepDuplicates)
	}
	return values, nil
}

// maxListIndex is the highest index that Helm's --set takes.
const maxListIndex = 65536

// listIndex reports whether the last step of a key leads into a list: as it does in like, or else if it is a number.
func listIndex(like any, key Path) (int, bool) {
	parent := key[:len(key)-1].Lookup(like)
	if _, isMap := parent.(map[string]any); isMap || len(key) == 1 {
		return 0, false
	}
	return valuetree.Index(key[len(key)-1], maxListIndex+1)
}

// wrapLike puts a value under a key, in maps and lists as like has them.
func wrapLike(like any, key Path, value any) any {
	for ; len(key) > 0; key = key[:len(key)-1] {
		if i, ok := listIndex(like, key); ok {
			value = append(make([]any, i), value)
		} else {
			value = map[string]any{key[len(key)-1]: value}
		}
	}
	return value
}

// setAlong lays over on under as a values file, except that a list on the way to key keeps its other items, as with --set.
func setAlong(under, over any, key Path) any {
	if items, ok := over.([]any); ok && len(key) > 0 {
		if i, ok := valuetree.Index(key[0], len(items)); ok {
			list, _ := under.([]any)
			list = slices.Concat(list, items[min(len(list), len(items)):])
			list[i] = setAlong(Path{key[0]}.Lookup(under), items[i], key[1:])
			return list
		}
	}
	above, ok := over.(map[string]any)
	if !ok {
		return over
	}
	below, _ := under.(map[string]any)
	merged := valuetree.Merge(below, above)
	if len(key) > 0 && above[key[0]] != nil {
		merged[key[0]] = setAlong(below[key[0]], above[key[0]], key[1:])
	}
	return merged
}
