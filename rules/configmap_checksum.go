package rules

import (
	"fmt"
	"path"
	"strings"

	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/render/lazy"
)

const addChecksum = "add a checksum of the ConfigMap to the pod template's annotations"

// annotationsKey finds `annotations:`, and an if or with on the line above that may leave it out.
var annotationsKey = lazy.Regexp(`(?m)^(?:([ \t]*\{\{-?\s*(?:if|with)\b[^{}]*\}\})[ \t]*\r?\n)?( +)annotations:([^\r\n]*)`)

// addingChecksum is the fix that puts a checksum of a ConfigMap's template among a pod's annotations. Where
// the template is too roundabout for an edit, it has only its description.
func (p *pass) addingChecksum(workload *render.Workload, configMap *render.Object) Fix {
	advice := Fix{Description: addChecksum}
	chart, file, found := strings.Cut(configMap.Template, "/templates/")
	// A template that hashed its own output would include itself without end.
	if !found || configMap.Template == workload.Template || !strings.HasPrefix(workload.Template, chart+"/templates/") {
		return advice
	}
	pod, _ := splitKey(workload.PodPath)
	metadata := workload.NameOrigin(pod.Child("metadata")).Template
	source, _ := p.templateAt(metadata)
	if key, _, _ := strings.Cut(metadata.Text, "#"); source == nil || source.Packaged || strings.TrimSpace(key) != "metadata:" {
		return advice
	}
	checksum := fmt.Sprintf("checksum/%s: {{ include (print $.Template.BasePath %q) $ | sha256sum }}",
		strings.TrimSuffix(path.Base(file), path.Ext(file)), "/"+file)
	_, start := lineAround(source.Text, source.Offset(metadata))
	keys := annotationsKey().FindAllStringSubmatchIndex(linesBelow(source.Text[start:], metadata.Column-1), -1)
	indentOf := func(field render.Path, otherwise string) string {
		for key := range entries(workload.Node(field)) {
			return strings.Repeat(" ", key.Column-1)
		}
		return otherwise
	}
	outer := indentOf(pod.Child("metadata"), strings.Repeat(" ", metadata.Column+1))
	inner := indentOf(pod.Child("metadata", "annotations"), outer+"  ")
	if len(keys) == 0 {
		return rewriting(source, start, start, "\n"+outer+"annotations:\n"+inner+checksum, addChecksum)
	}
	if len(keys) > 1 {
		return advice
	}
	group := func(n int) string { return source.Text[start+max(keys[0][2*n], 0) : start+max(keys[0][2*n+1], 0)] }
	// The key moves above its condition, since the checksum is needed whether or not that holds.
	lines := []string{group(2) + "annotations:", inner + checksum}
	if condition := group(1); condition != "" {
		lines = append(lines, condition)
	}
	if rest := strings.TrimSpace(group(3)); rest != "" && rest != "{}" {
		lines = append(lines, inner+rest)
	}
	return rewriting(source, start+keys[0][0], start+keys[0][1], strings.Join(lines, "\n"), addChecksum)
}

// linesBelow cuts a template's text at the first line of YAML that is indented by depth or less.
func linesBelow(text string, depth int) string {
	end := 0
	for line := range strings.Lines(text) {
		content := strings.TrimSpace(line)
		if content != "" && content[0] != '#' && !strings.HasPrefix(content, "{{") && len(line)-len(strings.TrimLeft(line, " ")) <= depth {
			break
		}
		end += len(line)
	}
	return text[:end]
}
