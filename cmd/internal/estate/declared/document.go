package declared

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/render/lazy"
)

// File is a parsed YAML file.
type File struct {
	Path string
	// Source is nil if the file cannot be read.
	Source *render.Source
	// Documents holds the empty ones too. After an Err, it holds those before the fault.
	Documents []Document
	// Err names the file and the cause.
	Err error
}

// Document is one YAML document of a file.
type Document struct {
	Source *render.Source
	// Index is its render.ValuesLayer.Document.
	Index int
	// Top is nil if it is empty. Callers must not change it.
	Top *yaml.Node
}

// File reads and parses a file, once.
func (r *Repository) File(path string) File {
	file, ok := r.parsed[path]
	if ok {
		return file
	}
	source, err := r.source(path)
	file = (File{Path: path, Err: err})
	if err == nil {
		file = r.Parse(source)
	}
	if r.parsed == nil {
		r.parsed = map[string]File{}
	}
	r.parsed[path] = file
	return file
}

func (r *Repository) source(path string) (*render.Source, error) {
	if file := r.parsed[path]; file.Source != nil {
		return file.Source, nil
	}
	data, err := r.Read(path)
	if err != nil {
		return nil, err
	}
	return render.NewSource(path, data), nil
}

// Parse parses text that need not be on the disk, within the repository's limits.
func (r *Repository) Parse(source *render.Source) File {
	defer r.Begin(source.Path)()
	tops, err := source.ParseYAML(r.Limits)
	file := File{Path: source.Path, Source: source, Err: err}
	for index, top := range tops {
		file.Documents = append(file.Documents, Document{source, index, top})
	}
	return file
}

var templateSigns = lazy.Regexp(`\{\{|\{%|\$\{|%\{|<%`)

// IsTemplate reports whether a text has the signs of one that some other tool fills in first.
func IsTemplate(text string) bool { return templateSigns().MatchString(text) }

// Node is the YAML at a path, or nil.
func (d Document) Node(path ...string) *yaml.Node {
	_, node := render.Path(path).Find(d.Top)
	return node
}

// Text is the scalar at a path, or "".
func (d Document) Text(path ...string) string {
	if node := d.Node(path...); node != nil && node.ShortTag() != "!!null" {
		return node.Value
	}
	return ""
}

// Is reports whether the document is an object of that API group, in any version, and of that kind.
func (d Document) Is(group, kind string) bool {
	return d.Text("kind") == kind && strings.HasPrefix(d.Text("apiVersion"), group+"/")
}

// At locates a scalar, or the key of a block. For a path that is absent it locates the nearest parent.
func (d Document) At(path ...string) render.Location {
	for ; len(path) > 0; path = path[:len(path)-1] {
		if key, value := render.Path(path).Find(d.Top); key != nil && (value.Kind != yaml.ScalarNode || value.Value == "") {
			return d.Source.AtNode(key)
		} else if value != nil {
			return d.Source.AtNode(value)
		}
	}
	if d.Top == nil {
		return d.Source.At(0, 0)
	}
	return d.Source.AtNode(d.Top)
}

// Decode fills a struct with JSON tags from the YAML at a path, read as Kubernetes reads it.
func (d Document) Decode(target any, path ...string) error {
	return Convert(render.NodeValue(d.Node(path...)), target)
}

// Convert fills a struct with JSON tags from decoded YAML.
func Convert(value, target any) error {
	data, err := json.Marshal(value)
	if err == nil {
		err = json.Unmarshal(data, target)
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		want := map[reflect.Kind]string{reflect.String: "a string", reflect.Bool: "true or false", reflect.Slice: "a list", reflect.Map: "a map", reflect.Struct: "a map"}
		if kind, ok := want[wrong.Type.Kind()]; ok {
			return errors.New(strings.TrimSpace(fmt.Sprintf("%s must be %s", wrong.Field, kind)))
		}
	}
	return err
}
