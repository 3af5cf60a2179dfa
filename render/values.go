package render

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"helm.sh/helm/v3/pkg/strvals"
	sigsyaml "sigs.k8s.io/yaml"

	"github.com/chartfit/chartfit/render/internal/memo"
	"github.com/chartfit/chartfit/render/internal/valuetree"
	"github.com/chartfit/chartfit/render/internal/yamlnode"
)

// SetFlag is one --set, --set-string, --set-json, --set-file or --set-literal.
type SetFlag struct {
	Name string // such as "--set"
	Keys []Path // the leaves that it sets

	apply func(values map[string]any) error
}

// userValues are the values given beside the chart.
type userValues struct {
	layers []ValuesLayer
	files  []*Source
	merged map[string]any
	flags  []SetFlag
}

func (c *Chart) loadUserValues() error {
	c.values.merged = map[string]any{}
	c.values.layers = slices.Clone(c.options.Layers)
	for _, name := range c.options.ValuesFiles {
		c.values.layers = append(c.values.layers, ValuesLayer{File: name})
	}
	for _, layer := range c.values.layers {
		source, values, err := c.loadLayer(layer)
		if err != nil {
			return err
		}
		c.values.files = append(c.values.files, source)
		c.values.merged, _ = setAlong(c.values.merged, values, layer.Key).(map[string]any)
	}
	setFile := func(text string, values map[string]any) error {
		return strvals.ParseIntoFile(text, values, func(name []rune) (any, error) {
			data, err := c.readUserFile(string(name))
			if err != nil {
				return "", fmt.Errorf("cannot read %s: %w", string(name), err)
			}
			return string(data), nil
		})
	}
	for _, kind := range []struct {
		name  string
		texts []string
		parse func(string, map[string]any) error
	}{
		{"--set-json", c.options.SetJSON, setJSON},
		{"--set", c.options.Set, strvals.ParseInto},
		{"--set-string", c.options.SetString, strvals.ParseIntoString},
		{"--set-file", c.options.SetFile, setFile},
		{"--set-literal", c.options.SetLiteral, strvals.ParseLiteralInto},
	} {
		for _, text := range kind.texts {
			alone := map[string]any{}
			if err := kind.parse(text, alone); err != nil {
				// The value may be a secret, and Helm's error quotes what follows a comma in it.
				key, value, _ := strings.Cut(text, "=")
				if isJSONObject(text) {
					return fmt.Errorf("%s: %w", kind.name, err)
				}
				if strings.Contains(value, ",") && strings.Contains(err.Error(), "has no value") {
					err = errors.New(`what follows a comma is not key=value; write \, for a comma in a value`)
				}
				return fmt.Errorf("%s %s: %w", kind.name, key, err)
			}
			apply := func(values map[string]any) error { return kind.parse(text, values) }
			c.values.flags = append(c.values.flags, SetFlag{Name: kind.name, Keys: Leaves(alone), apply: apply})
		}
	}
	_, err := c.values.with(nil)
	return err
}

func isJSONObject(text string) bool { return strings.HasPrefix(strings.TrimSpace(text), "{") }

// setJSON takes key=JSON, or one whole object as Helm 4 does.
func setJSON(text string, values map[string]any) error {
	if !isJSONObject(text) {
		return strvals.ParseJSON(text, values)
	}
	var object map[string]any
	if err := json.Unmarshal([]byte(text), &object); err != nil {
		return err
	}
	maps.Copy(values, valuetree.Merge(values, object))
	return nil
}

func (c *Chart) readUserFile(name string) ([]byte, error) {
	for _, key := range []string{name, displayPath(name)} {
		if data, ok := c.options.Contents[key]; ok {
			return data, nil
		}
	}
	if info, err := os.Stat(name); err == nil && info.Size() > c.options.Limits.UnpackedBytes {
		return nil, errors.New("it is larger than the unpacked size limit")
	}
	data, err := os.ReadFile(name)
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return data, err
}

// valuesFile is a parsed file. Nothing changes its nodes or values.
type valuesFile struct {
	top    *yaml.Node
	values map[string]any
}

// valuesFiles spare parsing a file again for each release that reads it, and a subchart's for each parent.
var valuesFiles = memo.Cache[yamlFileKey, valuesFile]{Bytes: 512 << 10}

// parseValues reads a values file with Helm's parser, and records a failure if that refuses it.
func (c *Chart) parseValues(source *Source) map[string]any {
	c.options.Progress(source.Path)
	key := yamlFileKey{source.Text, c.options.Limits.UnpackedBytes}
	if known, ok := valuesFiles.Get(key); ok {
		source.document.get(func() *yaml.Node { return known.top })
		return known.values
	}
	name := path.Base(source.Path)
	if limit := c.options.Limits.UnpackedBytes; strings.Contains(source.Text, "*") && yamlnode.ExceedsSize(source.Document(), limit) {
		message := fmt.Sprintf("with its aliases written out, %s is larger than the unpacked size limit of %s", name, mebibytes(limit))
		c.fail(FailedLoad, message, source.atLine(1))
		source.document.value = nil // so that nothing else walks it
		return nil
	}
	values := map[string]any{}
	err := sigsyaml.Unmarshal([]byte(source.Text), &values)
	if err == nil {
		valuesFiles.Put(key, valuesFile{source.Document(), values}, len(source.Text))
		return values
	}
	if top := source.Document(); top != nil && top.Kind != yaml.MappingNode {
		c.fail(FailedValues, name+" must be a map of keys to values", source.AtNode(top))
		return nil
	}
	line, cause := yamlnode.Explain(source.Text, err)
	c.fail(FailedValues, name+" is not valid YAML: "+cause, source.atLine(line))
	return nil
}

func mebibytes(bytes int64) string { return fmt.Sprintf("%.4g MiB", float64(bytes)/(1<<20)) }

// with returns a fresh copy of the files' values, then the overlay, then the flags.
func (u userValues) with(overlay map[string]any) (map[string]any, error) {
	overlay, err := valuetree.Plain(overlay)
	if err != nil {
		return nil, err
	}
	values := valuetree.Copy(valuetree.Merge(u.merged, overlay))
	for _, flag := range u.flags {
		if err := flag.apply(values); err != nil {
			return nil, fmt.Errorf("%s does not fit the values before it: %w", flag.Name, err)
		}
	}
	return values, nil
}
