package render

import (
	"reflect"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/chartfit/chartfit/render/internal/yamlnode"
)

// postRendered ties an object that the post-renderer changed to what the chart printed.
type postRendered struct {
	// before is nil for an object that the post-renderer added.
	before *Object
	at     Location
}

// postRender passes the objects through Options.PostRender. Those that it leaves alone stay as they are.
func (r *Release) postRender(objects []*Object, options Options) ([]*Object, *Failure) {
	at := options.PostRenderAt
	if at.File == "" {
		at = r.Charts[0].Metadata.atLine(1)
	}
	failure := func(err error) *Failure {
		return &Failure{Kind: FailedExecution, Message: "the post-renderer fails: " + err.Error(), Location: at}
	}
	var input strings.Builder
	for _, object := range objects {
		input.WriteString("---\n" + object.Text + "\n")
	}
	output, err := options.PostRender([]byte(input.String()))
	if err != nil {
		return nil, failure(err)
	}
	var after []*Object
	untraced := &Release{Namespace: r.Namespace}
	for _, d := range untraced.split("", &Source{Path: at.File, Text: string(output)}) {
		top, err := d.parse(options.Limits.OutputBytes)
		if err != nil {
			return nil, failure(err)
		}
		if top != nil {
			after = append(after, d.objects(top)...)
		}
	}
	for i, before := range pairObjects(after, objects) {
		after[i].postRendered = &postRendered{before, at}
		if before == nil {
			continue
		}
		if after[i].Template = before.Template; sameContent(after[i].node, before.node) {
			after[i] = before
		}
	}
	return after, nil
}

// pairObjects finds what each object was before: by its identity, by its name, or as the only one of its kind that is left.
func pairObjects(after, before []*Object) []*Object {
	pairs, left := make([]*Object, len(after)), slices.Clone(before)
	for _, same := range []func(a, b *Object) bool{
		func(a, b *Object) bool { return a.ObjectID == b.ObjectID },
		func(a, b *Object) bool { return a.Kind == b.Kind && a.Name == b.Name },
		func(a, b *Object) bool {
			return a.Kind == b.Kind && !slices.ContainsFunc(left, func(other *Object) bool { return other != b && other.Kind == b.Kind })
		},
	} {
		for i, object := range after {
			if j := slices.IndexFunc(left, func(b *Object) bool { return pairs[i] == nil && same(object, b) }); j >= 0 {
				pairs[i] = left[j]
				left = slices.Delete(left, j, j+1)
			}
		}
	}
	return pairs
}

func sameContent(a, b *yaml.Node) bool { return reflect.DeepEqual(NodeValue(a), NodeValue(b)) }

// printedPath is where the chart printed the field at path. It reports false if the post-renderer
// added, changed or removed that field. A map or list that it only added to is still the chart's.
func (o *Object) printedPath(path Path) (Path, bool) {
	if o.postRendered.before == nil {
		return nil, false
	}
	now, was := o.node, o.postRendered.before.node
	printed := slices.Clone(path)
	for i, step := range path {
		list := now
		_, now = yamlnode.Child(now, step)
		if now != nil && list.Kind == yaml.SequenceNode {
			printed[i] = strconv.Itoa(printedIndex(list, was, number(step)))
		}
		if _, was = yamlnode.Child(was, printed[i]); now == nil || was == nil {
			return printed, now == nil && was == nil
		}
	}
	return printed, now.Kind == was.Kind && (now.Kind != yaml.ScalarNode || sameContent(now, was))
}

// printedIndex finds an item in the list as the chart printed it, since a patch may have moved it. It is -1 for a new item.
func printedIndex(now, was *yaml.Node, index int) int {
	item := now.Content[index]
	name := yamlnode.Text(item, "name")
	for _, i := range nearestIndexes(len(was.Content), index) {
		if name != "" && yamlnode.Text(was.Content[i], "name") == name || sameContent(item, was.Content[i]) {
			return i
		}
	}
	if name == "" && len(now.Content) == len(was.Content) {
		return index
	}
	return -1
}

// postRenderedOrigin asks locate about the object as the chart printed it, unless the field is the post-renderer's.
func (o *Object) postRenderedOrigin(path Path, locate func(*Object, Path) Origin) Origin {
	if printed, ok := o.printedPath(path); ok {
		return locate(o.postRendered.before, printed)
	}
	return Origin{Location: o.postRendered.at, Template: o.postRendered.at}
}

// survivingActions are those whose output the post-renderer left where it was.
func (o *Object) survivingActions() []Action {
	if o.postRendered.before == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(o.postRendered.before.Actions()), func(action Action) bool {
		field := action.Field()
		printed, ok := o.printedPath(field)
		return !ok || !slices.Equal(printed, field)
	})
}
