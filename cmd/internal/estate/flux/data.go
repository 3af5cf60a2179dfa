package flux

import (
	"encoding/base64"
	"fmt"
	"strings"

	"github.com/chartfit/chartfit/render"
)

// data is the content of a ConfigMap or Secret.
type data struct {
	// name is what --values-source calls it.
	name string
	// entries is nil if they are not known. They come from an object in git, or from a file that the user supplies.
	entries map[string]string
	object  *object
	file    string
}

func (d data) reads() []string {
	if d.file != "" {
		return append(d.object.reads(), d.file)
	}
	return d.object.reads()
}

// data finds a ConfigMap or Secret. A supplied file that is no manifest is the entry for key, or with no key a map of entries.
func (c *cluster) data(from *object, to reference, key string) (data, error) {
	name := to.Kind + "/" + to.Name
	found, ok, err := c.suppliedData(c.environment, key, to.Kind+"/"+from.namespace()+"/"+to.Name, name)
	found.name = name
	if ok {
		return found, err
	}
	if found.object = c.lookup(from, to); found.object == nil {
		return found, nil
	}
	found.entries = entriesOf(found.object.Value)
	return found, found.object.err
}

func (c *cluster) suppliedData(environment, key string, names ...string) (data, bool, error) {
	file, ok := c.repo.Supplied(environment, names...)
	found := data{file: file.Path}
	if !ok || file.Source == nil {
		return found, ok, file.Err
	}
	var table map[string]any
	if len(file.Documents) > 0 {
		table, _ = render.NodeValue(file.Documents[0].Top).(map[string]any)
	}
	switch {
	case table["apiVersion"] == "v1" && (table["kind"] == "Secret" || table["kind"] == "ConfigMap"):
		found.entries = entriesOf(table)
	case key != "":
		found.entries = map[string]string{key: strings.TrimRight(file.Source.Text, "\r\n")}
	case table == nil && len(file.Documents) > 0 && file.Documents[0].Top != nil, file.Err != nil:
		return found, true, fmt.Errorf("%s must be a ConfigMap, a Secret, or a YAML map of variables", file.Path)
	default:
		found.entries = map[string]string{}
		for name := range table {
			found.entries[name] = file.Documents[0].Text(name)
		}
	}
	return found, true, nil
}

func entriesOf(manifest map[string]any) map[string]string {
	entries := map[string]string{}
	for _, field := range []string{"data", "stringData"} {
		table, _ := manifest[field].(map[string]any)
		for key, value := range table {
			text := fmt.Sprint(value)
			if decoded, err := base64.StdEncoding.DecodeString(text); err == nil && field == "data" && manifest["kind"] == "Secret" {
				text = string(decoded)
			}
			entries[key] = text
		}
	}
	return entries
}
