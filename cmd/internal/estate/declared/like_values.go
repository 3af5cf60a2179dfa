package declared

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/chartfit/chartfit/render/lazy"
)

// UncheckedMark is the comment that accepts a values file which no release reads.
const UncheckedMark = "# chartfit:unchecked"

var (
	// otherToolsFile is hidden, among documentation or unit tests, a sample, or named as some tool's own.
	otherToolsFile = lazy.Regexp(`(?i)(^|/)(\.[^/]+|docs?|unit-?tests?)(/|$)|` +
		`(^|[-._/])(schema|examples?|samples?|template|tmpl|dist)([-._][^/]*)?\.ya?ml$|` +
		`(^|/)(chart|requirements|kustomization|kustomizeconfig|helmfile|mkdocs|(docker-)?compose|taskfile|artifacthub-\w+)([-.][^/]*)?\.ya?ml$`)
	valuesName = lazy.Regexp(`(?i)(^|/)values/|(^|[-._/])values([-._][^/]*)?\.ya?ml$`)
)

// LikeValues keeps those of some YAML files that seem to be a chart's values: by their name, by their keys,
// or because they lie beside one of the values files that releases read.
func (r *Repository) LikeValues(files, read []string) []string {
	folders := map[string]bool{}
	for _, file := range read {
		folders[path.Dir(file)] = true
	}
	models := slices.Clone(read)
	for _, chart := range r.Charts() {
		models = append(models, path.Join(chart, "values.yaml"))
	}
	return slices.DeleteFunc(slices.Clone(files), func(file string) bool {
		name, folder, chart := r.FromRoot(file), path.Dir(file), r.chartAround(file)
		// The top of a repository or a chart holds the files of many tools.
		isBeside := folders[folder] && path.Dir(name) != "." && folder != chart
		switch {
		case otherToolsFile().MatchString(name), IsFixture(name) && !isBeside, chart != "" && r.isReadByChart(chart, file), !r.mayBeValues(file):
			return true
		case isBeside, valuesName().MatchString(name):
			return false
		}
		keys := r.topKeys(file)
		return !slices.ContainsFunc(models, func(model string) bool { return isMostlyAmong(keys, r.topKeys(model)) })
	})
}

// chartAround is the folder of the nearest chart that holds a file, or empty.
func (r *Repository) chartAround(file string) string {
	for folder := r.FromRoot(file); folder != path.Dir(folder); {
		if folder = path.Dir(folder); r.Exists(r.Path(path.Join(folder, "Chart.yaml"))) {
			return r.Path(folder)
		}
	}
	return ""
}

func (r *Repository) isReadByChart(chart, file string) bool {
	name := strings.TrimPrefix(r.FromRoot(file), r.FromRoot(chart)+"/")
	varying := strings.TrimSuffix(path.Base(name), path.Ext(name))
	if match := environmentFile().FindStringSubmatch(name); match != nil {
		varying = cmp.Or(match[1:]...)
	}
	return name == "values.yaml" || r.list().templates[file] || r.templatesRead(chart, name, varying)
}

// mayBeValues is false for manifests, lists, empty files and those with the UncheckedMark.
func (r *Repository) mayBeValues(file string) bool {
	parsed := r.File(file)
	switch {
	case parsed.Source == nil:
		return false
	case strings.Contains(parsed.Source.Text, UncheckedMark), slices.ContainsFunc(parsed.Documents, Document.isManifest):
		return false
	case parsed.Err != nil:
		return !strings.Contains("\n"+parsed.Source.Text, "\napiVersion:")
	}
	return len(r.topKeys(file)) > 0
}

func (d Document) isManifest() bool { return d.Text("apiVersion") != "" && d.Text("kind") != "" }

func (r *Repository) topKeys(file string) (keys []string) {
	for _, document := range r.File(file).Documents {
		for i := 0; document.Top != nil && document.Top.Kind == yaml.MappingNode && i < len(document.Top.Content); i += 2 {
			keys = append(keys, document.Top.Content[i].Value)
		}
	}
	return keys
}

func isMostlyAmong(keys, known []string) bool {
	others := slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return slices.Contains(known, key) })
	return 2*len(others) < len(keys)
}
