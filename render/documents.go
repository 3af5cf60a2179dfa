package render

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"helm.sh/helm/v3/pkg/releaseutil"
	sigsyaml "sigs.k8s.io/yaml"

	"github.com/chartfit/chartfit/render/internal/trace"
	"github.com/chartfit/chartfit/render/internal/yamlnode"
	"github.com/chartfit/chartfit/render/lazy"
)

// document is one YAML document of a template's output.
type document struct {
	release *Release
	// template is Helm's name for the file, and file all that it printed.
	template string
	file     *Source
	// body holds the document alone, which starts at offset in file.
	body   *Source
	offset int
}

// split cuts a file where Helm does: at each "---" that begins a line.
func (r *Release) split(template string, file *Source) (documents []*document) {
	at := len(file.Text) - len(strings.TrimLeft(file.Text, " \t\r\n"))
	if strings.HasPrefix(file.Text[at:], "---") {
		at += len("---")
	}
	for part := range strings.SplitSeq(file.Text[at:], "\n---") {
		if text := strings.TrimSpace(part); text != "" {
			documents = append(documents, &document{r, template, file, &Source{Text: text + "\n"}, at + strings.Index(part, text)})
		}
		at += len(part) + len("\n---")
	}
	return documents
}

func (r *Release) readFiles(files map[string]string, options Options) {
	var documents []*document
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if !strings.HasSuffix(name, "NOTES.txt") {
			documents = append(documents, r.split(name, &Source{Text: files[name]})...)
		}
	}
	r.readDocuments(documents, options)
}

var sourceComment = lazy.Regexp(`(?m)^# Source: (.+?)\r?$`)

// Manifests reads objects that are already rendered. Places are lines of data, in a file called
// name; Object.Template comes from "# Source:" comments.
func Manifests(name string, data []byte, options Options) (*Release, error) {
	c, err := newChart(name, options)
	if err != nil {
		return nil, err
	}
	release := c.newRelease()
	file := &Source{Path: name, Text: DecodeText(data)}
	if limit := c.options.Limits.OutputBytes; int64(len(data)) > limit {
		message := "the manifests are larger than the output limit of " + mebibytes(limit)
		release.Failures = []Failure{{Kind: FailedLoad, Message: message, Location: Location{File: name, Line: 1, Column: 1}}}
		return release, nil
	}
	c.options.Progress(name)
	defer c.options.Progress("")
	var documents []*document
	for _, d := range release.split("", file) {
		documents = append(documents, d.splitStream()...)
	}
	for _, d := range documents {
		if match := sourceComment().FindStringSubmatch(d.body.Text); match != nil {
			d.template = match[1]
		}
	}
	release.readDocuments(documents, c.options)
	return release, nil
}

var documentEnd = lazy.Regexp(`(?m)^\.\.\.(?:[ \t]+(?:#.*)?)?\r?$`)

// splitStream also cuts where only "..." ends a document, and between JSON objects. Helm does neither.
func (d *document) splitStream() (documents []*document) {
	text := d.body.Text
	add := func(start, end int) {
		if part := strings.TrimSpace(text[start:end]); part != "" {
			documents = append(documents, &document{d.release, d.template, d.file, &Source{Text: part + "\n"}, d.offset + start + strings.Index(text[start:end], part)})
		}
	}
	start := 0
	for _, marker := range append(documentEnd().FindAllStringIndex(text, -1), []int{len(text), len(text)}) {
		decoder := json.NewDecoder(strings.NewReader(text[start:marker[0]]))
		for first := start; ; {
			var object json.RawMessage
			if decoder.Decode(&object) != nil || object[0] != '{' {
				break
			}
			end := first + int(decoder.InputOffset())
			add(start, end)
			start = end
		}
		add(start, marker[0])
		start = marker[1]
	}
	return documents
}

func (r *Release) readDocuments(documents []*document, options Options) {
	var objects []*Object
	valid := true
	for _, d := range documents {
		top, err := d.parse(options.Limits.OutputBytes)
		if err != nil {
			valid = false
			if failure := d.yamlFailure(err); !slices.ContainsFunc(r.Failures, func(f Failure) bool { return f.Location == failure.Location }) {
				r.Failures = append(r.Failures, failure)
			}
		} else if top != nil {
			objects = append(objects, d.objects(top)...)
		}
	}
	if !valid {
		return
	}
	objects = slices.DeleteFunc(options.ArgoCD.apply(objects), (*Object).hasUnknownHook)
	if options.PostRender != nil && r.run != nil {
		var failure *Failure
		if objects, failure = r.postRender(objects, options); failure != nil {
			r.Failures = append(r.Failures, *failure)
			return
		}
	}
	slices.SortStableFunc(objects, installOrder)
	r.Objects = objects
	r.findWorkloads(options.Kinds)
	r.findAutoscalers()
}

// parse refuses what Helm refuses. Helm's own parser is asked only in doubt, since it keeps no positions.
func (d *document) parse(limit int64) (*yaml.Node, error) {
	top, err := yamlnode.Parse(d.body.Text)
	if err == nil && strings.Contains(d.body.Text, "*") && yamlnode.ExceedsSize(top, limit) {
		return nil, fmt.Errorf("with its aliases written out it is larger than the output limit of %s", mebibytes(limit))
	}
	if err == nil && (top == nil || isOrdinary(top)) {
		return top, nil
	}
	var head releaseutil.SimpleHead
	return top, cmp.Or(sigsyaml.Unmarshal([]byte(d.body.Text), &head), err)
}

// isOrdinary reports whether the fields that Helm reads are scalars, and all keys too.
func isOrdinary(top *yaml.Node) bool {
	is := func(kind yaml.Kind, path ...string) bool {
		_, node := yamlnode.Find(top, path)
		return yamlnode.IsNull(node) || node.Kind == kind
	}
	_, annotations := yamlnode.Find(top, []string{"metadata", "annotations"})
	for _, value := range yamlnode.Entries(annotations) {
		if value.Kind != yaml.ScalarNode {
			return false
		}
	}
	return is(yaml.MappingNode) && is(yaml.MappingNode, "metadata") && is(yaml.MappingNode, "metadata", "annotations") &&
		is(yaml.ScalarNode, "apiVersion") && is(yaml.ScalarNode, "kind") && is(yaml.ScalarNode, "metadata", "name") && oddKey(top) == nil
}

// oddKey finds a key that JSON cannot have: a map, a list or null.
func oddKey(node *yaml.Node) *yaml.Node {
	for i, child := range node.Content {
		if key := yamlnode.Resolve(child); node.Kind == yaml.MappingNode && i%2 == 0 && (key.Kind != yaml.ScalarNode || key.Tag == "!!null") {
			return child
		}
		if odd := oddKey(child); odd != nil {
			return odd
		}
	}
	return nil
}

func installOrder(a, b *Object) int {
	rank := func(o *Object) int {
		rank := slices.Index(releaseutil.InstallOrder, o.Kind)
		if rank < 0 {
			rank = len(releaseutil.InstallOrder)
		}
		if len(o.Hooks) > 0 {
			rank += len(releaseutil.InstallOrder) + 1
		}
		return rank
	}
	return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a.Kind, b.Kind))
}

// output is the trace of the document's file.
func (d *document) output() trace.Output {
	return d.release.run.recorder.Output(d.template, d.file.Text)
}

// endInFile maps the end of some bytes to the file. Blanks at the document's end were cut off, and
// an action after them may have printed nothing.
func (d *document) endInFile(end int) int {
	end = d.offset + min(end, len(d.body.Text)-1)
	for end < len(d.file.Text) && d.file.Text[end] == ' ' {
		end++
	}
	return end
}

// hits returns what printed some bytes of the document.
func (d *document) hits(start, end int) []*trace.Hit {
	if d.release.run == nil {
		return nil
	}
	return d.output().Locate(d.offset+start, d.offset+end)
}

// untraced locates some bytes of the document without a trace.
func (d *document) untraced(start, end int) Location {
	if d.release.run == nil {
		return d.file.At(d.offset+start, d.offset+end)
	}
	return d.release.run.sources[d.template].atLine(1)
}

func (d *document) locate(hit *trace.Hit) Location {
	return d.release.run.locate(hit.Place, d.template)
}
