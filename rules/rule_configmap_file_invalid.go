package rules

import (
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/render/lazy"
)

func init() {
	register(Rule{
		ID:       "configmap-file-invalid",
		Severity: Warning,
		Summary:  "a file in a ConfigMap does not parse as JSON, YAML or TOML, or is not the text that was meant",
		Explanation: "To Kubernetes the file is only a string, so the chart installs and the application fails when it reads " +
			"it. Build the file with `toJson`, `toYaml` or `toToml`.\n\n" +
			"The usual causes are a value printed without quotes, a comma after the last item of a loop, and a wrong " +
			"`nindent`. Placeholders that another program fills in first, such as `${PORT}`, `{{ port }}` or `<%= port %>`, " +
			"are allowed for.\n\n" +
			"It also fires for a file of any name that is empty because its content is indented no further than its name, or " +
			"because `.Files` finds nothing, and for one that starts with `|` because its text went through `toYaml`. " +
			"What `.Files` does not find is reported in a Secret too.",
		Bad:   "app.json: |\n  {\"name\": {{ .Values.name }}}",
		Good:  "app.json: |\n  {\"name\": {{ .Values.name | toJson }}}",
		check: checkEmbeddedFiles,
	})
}

func checkEmbeddedFiles(p *pass) {
	for _, object := range p.Objects {
		if _, isSecret := object.Typed.(*corev1.Secret); isSecret {
			p.reportOnce(p.misprintedFilesIn(object))
		}
		configMap, ok := object.Typed.(*corev1.ConfigMap)
		if !ok {
			continue
		}
		if finding, found := p.unindentedFile(object); found && len(object.Faults) == 0 {
			p.report(finding)
		}
		p.reportOnce(p.misprintedFilesIn(object))
		for _, name := range slices.Sorted(maps.Keys(configMap.Data)) {
			format, known := fileFormats[strings.ToLower(path.Ext(name))]
			if !known || format.parse(configMap.Data[name]) == nil || foreignLogic().MatchString(configMap.Data[name]) {
				continue
			}
			field := render.Path{"data", name}
			fault := format.parse(withoutPlaceholders(configMap.Data[name]))
			if fault == nil || p.isMisprinted(object, field) {
				continue
			}
			lines := strings.Split(strings.TrimRight(configMap.Data[name], "\n"), "\n")
			line := min(fault.line, len(lines)-1)
			finding := p.from(object.LineOrigin(field, line), object, field, "%s is not valid %s: %s, on its line %d", name, format.name, fault.reason, line+1)
			if finding.Key == nil {
				finding.Origin = p.inChartFile(finding.Origin, name, lines[line], line)
			} else if value, _ := finding.Key.Get(p.Values); !holdsText(value, strings.TrimSpace(lines[line])) {
				// A value that is only a part of the line is not at fault: the template prints it wrongly.
				finding = finding.movedToTemplate()
			}
			p.report(finding.help("Kubernetes accepts it as text, but the application will not be able to read it"))
		}
	}
}

// inChartFile moves an origin to the chart's file that the template copied a line from, if there is one.
// That file is named like the entry or in the action. Of equal lines it takes the one at index.
func (p *pass) inChartFile(origin render.Origin, entry, line string, index int) render.Origin {
	template, member := p.templateAt(origin.Template)
	if line = strings.TrimSpace(line); template == nil || !strings.Contains(template.Text, ".Files") || strings.Contains(origin.Template.Text, line) {
		return origin
	}
	for _, name := range slices.Sorted(maps.Keys(member.Files)) {
		if path.Base(name) != entry && !strings.Contains(origin.Template.Text, strconv.Quote(name)) {
			continue
		}
		file := &render.Source{Path: strings.TrimSuffix(member.Metadata.Path, "Chart.yaml") + name, Text: string(member.Files[name])}
		for number, text := range strings.Split(file.Text, "\n") {
			if strings.TrimSpace(text) == line && (number == index || origin.Location.File != file.Path) {
				start := file.Offset(render.Location{Line: number + 1}) + strings.Index(text, line)
				origin.Location = file.At(start, start+len(line))
			}
		}
	}
	return origin
}

// isMisprinted reports whether another rule names the cause of a broken file.
func (p *pass) isMisprinted(object *render.Object, field render.Path) bool {
	causes := slices.Concat(p.rawValuesIn(object), p.undefinedValuesIn(object), p.droppedKeysIn(object), p.misprintedFilesIn(object))
	return len(p.filesWithInvisibleChars()) > 0 || slices.ContainsFunc(causes, func(cause Finding) bool { return slices.Equal(cause.Field, field) })
}

const placeholder = `\{\{.*?\}\}|\$\{.*?\}|\$\(\w+\)|\$[A-Za-z_]\w*|<%.*?%>|\[\[ .*? \]\]|%\{?[A-Z][A-Z_0-9]+[%}]|@[A-Z][A-Z_0-9]+@|__[A-Z][A-Z_0-9]+__|<[A-Z][A-Z_0-9]+>`

var (
	// foreignLogic is a branch or a loop of another template language, whose outcome cannot be guessed.
	foreignLogic     = lazy.Regexp(`\{%|<%[^=]|(?m:^\s*\{\{-?\s*(?:if|range|with|define|[#^])\W)`)
	placeholders     = lazy.Regexp(placeholder)
	placeholderLines = lazy.Regexp(`(?m)^[ \t]*(?:` + placeholder + `)[ \t]*$`)
)

// withoutPlaceholders puts a 1, which is valid wherever a value or a part of one is, in their place.
func withoutPlaceholders(text string) string {
	return placeholders().ReplaceAllString(placeholderLines().ReplaceAllString(text, ""), "1")
}
