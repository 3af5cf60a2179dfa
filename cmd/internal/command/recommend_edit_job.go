package command

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/chartfit/chartfit/cmd/internal/gitdiff"
	"github.com/chartfit/chartfit/cmd/internal/secret"
	"github.com/chartfit/chartfit/cmd/internal/worker"
	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/render/patch"
)

type editInput struct {
	Target target
	File   valuesFile
	// Before is nil if the file does not exist.
	Before  []byte
	Overlay map[string]any
	// DiffPath is empty if no diff is wanted.
	DiffPath string
}

type editResult struct {
	After   []byte
	Diff    string
	Notices []string
}

// editJob merges the overlay into a file, and proves that the chart then renders as it does with the overlay.
var editJob = worker.Define("edit", func(input editInput) (result editResult, err error) {
	chart, err := input.Target.load()
	if err != nil {
		return result, err
	}
	proposed := chart.RenderWith(input.Overlay)
	if err := copiesFlag(proposed, input.Overlay); err != nil {
		return result, err
	}
	if result.After, err = input.merge(); err != nil {
		return result, err
	}
	trial, inUse, err := input.trial(proposed, result.After)
	if err != nil {
		return result, err
	}
	if chart, err = trial.load(); err != nil {
		return result, err
	}
	edited := chart.Render()
	if err := input.compare(proposed, edited, inUse); err != nil {
		return result, err
	}
	if !inUse {
		result.Notices = append(result.Notices, fmt.Sprintf("for it to take effect, pass -f %s after any other values file", input.File.Path))
	}
	if input.DiffPath == "" {
		return result, nil
	}
	var exact bool
	result.Diff, exact, err = gitdiff.Unified(gitdiff.File{Path: input.DiffPath, Before: input.Before, After: result.After}, secret.In(edited).Source)
	if !exact {
		result.Notices = append(result.Notices, "the diff hides a Secret's value next to the edit; use --write, or try `git apply --unidiff-zero`")
	}
	return result, err
})

func (in editInput) merge() ([]byte, error) {
	blank := strings.Trim(string(in.Before), "{} \t\r\n") == ""
	if blank && strings.EqualFold(filepath.Ext(in.File.Path), ".json") { // only its name says that it is JSON
		text, err := json.MarshalIndent(in.Overlay, "", "  ")
		return append(text, '\n'), err
	}
	return patch.Merge(in.Before, in.Overlay)
}

// trial is the target with the edited file in place of the one on disk. A file that is not in use becomes the last -f.
func (in editInput) trial(release *render.Release, edited []byte) (t target, inUse bool, err error) {
	t = in.Target
	t.Options.Contents = map[string][]byte{}
	maps.Copy(t.Options.Contents, in.Target.Options.Contents)
	for _, source := range append(slices.Clone(release.ValuesFiles), release.Charts[0].Values) {
		if in.isFile(source) {
			t.Options.Contents[source.Path], inUse = edited, true
		}
	}
	if inUse {
		return t, true, nil
	}
	for _, member := range release.Charts {
		if in.isFile(member.Values) {
			return t, false, fmt.Errorf("it belongs to the subchart %s, and the patch's keys are the parent's", member.Name)
		}
		if in.isFile(member.Metadata) || slices.ContainsFunc(member.Templates, in.isFile) {
			return t, false, errors.New("it is a part of the chart, but not a values file")
		}
	}
	t.Options.Contents[in.File.Path] = edited
	if absolute(in.File.Path) == absolute(filepath.Join(t.Chart, "values.yaml")) { // the chart has none yet
		t.Options.ValuesFiles = slices.Concat([]string{in.File.Path}, t.Options.ValuesFiles)
		return t, true, nil
	}
	t.Options.ValuesFiles = slices.Concat(t.Options.ValuesFiles, []string{in.File.Path})
	return t, false, nil
}

func (in editInput) isFile(source *render.Source) bool {
	if source == nil {
		return false
	}
	ours, ourErr := os.Stat(in.File.Real)
	theirs, theirErr := os.Stat(source.Path)
	return ourErr == nil && theirErr == nil && os.SameFile(ours, theirs)
}

// compare says why the edited file does not give what was proposed, if it does not.
func (in editInput) compare(proposed, edited *render.Release, inUse bool) error {
	sameText := func(a, b *render.Object) bool { return a.Text == b.Text }
	switch {
	case len(edited.Failures) == 0 && slices.EqualFunc(proposed.Objects, edited.Objects, sameText):
		return nil
	case !inUse && len(edited.Failures) == 0 && sameSizes(proposed, edited):
		return nil // the file has other values too, which is the user's business
	case !inUse:
		return errors.New("its other values alter the result; pass it with -f too, so that the advice allows for them")
	}
	for _, key := range overlayLeaves(in.Overlay, nil) {
		if reflect.DeepEqual(key.Lookup(proposed.Values), key.Lookup(edited.Values)) {
			continue
		}
		for _, later := range slices.Backward(edited.ValuesFiles) {
			if in.isFile(later) {
				break
			}
			if line := lineThatSets(later, key); line > 0 {
				return fmt.Errorf("%s:%d comes later and would mask the edit of %s; use --write-to %[1]s", later.Path, line, key)
			}
		}
	}
	if len(edited.Failures) > 0 {
		return fmt.Errorf("the chart would not render: %s", proposed.Redact(edited.Failures[0].Message))
	}
	return errors.New("with the patch in this file, the chart does not render as proposed; write it to the last -f file, or to a new one")
}

func sameSizes(a, b *render.Release) bool {
	sizes := func(release *render.Release, id render.ObjectID) []byte {
		var found []any
		for _, workload := range release.Workloads {
			for _, container := range workload.Containers {
				if workload.ObjectID == id {
					found = append(found, container.Resources)
				}
			}
		}
		for _, autoscaler := range release.Autoscalers {
			if autoscaler.ObjectID == id {
				found = append(found, autoscaler.Spec)
			}
		}
		text, _ := json.Marshal(found) // it spells equal quantities alike
		return text
	}
	return !slices.ContainsFunc(a.Objects, func(o *render.Object) bool { return !bytes.Equal(sizes(a, o.ObjectID), sizes(b, o.ObjectID)) })
}

// copiesFlag refuses an overlay that repeats a list of which a flag sets a part, since that may be a password.
func copiesFlag(release *render.Release, overlay map[string]any) error {
	leaves := overlayLeaves(overlay, nil)
	for _, flag := range release.Flags {
		for _, key := range flag.Keys {
			if at := slices.IndexFunc(leaves, key.HasPrefix); at >= 0 {
				return fmt.Errorf("%s sets %s, which the edit of %s would copy into the file; drop that flag", flag.Name, key, leaves[at])
			}
		}
	}
	return nil
}

// overlayLeaves lists the keys of an overlay's scalars and lists.
func overlayLeaves(value any, at render.Path) []render.Path {
	table, ok := value.(map[string]any)
	if !ok {
		return []render.Path{at}
	}
	var leaves []render.Path
	for _, name := range slices.Sorted(maps.Keys(table)) {
		leaves = append(leaves, overlayLeaves(table[name], at.Child(name))...)
	}
	return leaves
}

// lineThatSets is where a values file sets key, or puts a null or a scalar above it. It is 0 if it does neither.
func lineThatSets(file *render.Source, key render.Path) int {
	node := file.Document()
	for _, name := range key {
		var fields map[string]yaml.Node
		if node == nil {
			return 0
		}
		if node.Kind == yaml.ScalarNode || node.Decode(&fields) != nil {
			break
		}
		next, ok := fields[name]
		if !ok {
			return 0
		}
		node = &next
	}
	return node.Line
}
