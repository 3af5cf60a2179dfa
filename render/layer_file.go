package render

import (
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"
	sigsyaml "sigs.k8s.io/yaml"

	"github.com/chartfit/chartfit/render/internal/memo"
	"github.com/chartfit/chartfit/render/internal/yamlnode"
)

// yamlFile is a parsed text that layers are taken from. Nothing changes its nodes or values.
type yamlFile struct {
	source    *Source
	documents []*yaml.Node
	values    []cached[documentValue]
	// fault says why there are no more documents, if the text goes on.
	fault *yamlFault
}

type documentValue struct {
	value any
	fault *yamlFault
}

// yamlFault says why a text cannot be read, in words that follow its name.
type yamlFault struct {
	line  int
	cause string
}

type yamlFileKey struct {
	text  string
	limit int64
}

// yamlFiles spare parsing one file again for each release that has a layer in it.
var yamlFiles = memo.Cache[yamlFileKey, *yamlFile]{Bytes: 1 << 20}

func parseYAMLFile(text string, limit int64) *yamlFile {
	f, ok := yamlFiles.Get(yamlFileKey{text, limit})
	if ok {
		return f
	}
	f = &yamlFile{source: &Source{Text: text}}
	documents, err := yamlnode.Documents(text)
	if err != nil {
		f.fault = invalidYAML(text, err, 0)
	}
	for _, document := range documents {
		if strings.Contains(text, "*") && yamlnode.ExceedsSize(document, limit) {
			f.fault = &yamlFault{document.Line, "is larger than the unpacked size limit of " + mebibytes(limit) + " with its aliases written out"}
			break
		}
		f.documents = append(f.documents, document)
	}
	f.values = make([]cached[documentValue], len(f.documents))
	yamlFiles.Put(yamlFileKey{text, limit}, f, len(text))
	return f
}

func invalidYAML(text string, err error, linesBefore int) *yamlFault {
	line, cause := yamlnode.Explain(text, err)
	return &yamlFault{linesBefore + line, "is not valid YAML: " + cause}
}

// top is a document's top node, or nil.
func (f *yamlFile) top(document int) *yaml.Node {
	if document < 0 || document >= len(f.documents) {
		return nil
	}
	return f.documents[document].Content[0]
}

// value is a document as Helm's parser reads it.
func (f *yamlFile) value(document int) (any, *yamlFault) {
	switch {
	case f.top(document) != nil:
	case f.fault != nil || document == 0:
		return nil, f.fault
	default:
		return nil, &yamlFault{1, fmt.Sprintf("has no YAML document number %d", document+1)}
	}
	read := f.values[document].get(func() (read documentValue) {
		linesBefore := (f.documents[document].Line - 1) * min(document, 1)
		text := f.source.Text[f.source.yamlLineStarts()[linesBefore]:]
		if err := sigsyaml.Unmarshal([]byte(text), &read.value); err != nil {
			read.fault = invalidYAML(text, err, linesBefore)
		}
		return read
	})
	return read.value, read.fault
}
