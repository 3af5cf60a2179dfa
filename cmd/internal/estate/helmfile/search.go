package helmfile

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/chartfit/chartfit/cmd/internal/estate/declared"
	"github.com/chartfit/chartfit/cmd/internal/suggest"
	"github.com/chartfit/chartfit/render/lazy"
)

var (
	topKey = lazy.Regexp(`(?m)^([A-Za-z][\w.-]*):`)
	// listsCharts tells a helmfile's `releases` from a list of that name in some other file.
	listsCharts = lazy.Regexp(`[\s{,]"?(?:chart|inherit|<<)"?:`)
	topKeys     = strings.Fields(`apiVersions bases chart commonLabels defaultInherit environments helmBinary helmDefaults helmfiles hooks
		kubeContext kubeVersion kustomizeBinary llm lockFilePath missingFileHandler missingFileHandlerConfig namespace releases repositories templates values`)
)

// isUsualName reports whether helmfile takes a file without being told its name.
func isUsualName(name string) bool {
	return extension().ReplaceAllString(path.Base(name), "") == "helmfile"
}

// candidates lists the files that look like helmfiles, those that are likely to include others first.
func (f *finder) candidates() []declared.File {
	files := f.repo.Search("releases:", "helmfiles:", `"releases":`, `"helmfiles":`)
	for _, name := range f.repo.Files() {
		if extension().MatchString(name) && (isUsualName(name) || path.Ext(name) == ".gotmpl") && !slices.ContainsFunc(files, func(file declared.File) bool { return file.Path == name }) {
			files = append(files, f.repo.File(name))
		}
	}
	files = slices.DeleteFunc(files, func(file declared.File) bool { return !f.isHelmfile(file) })
	rank := func(file declared.File) int {
		if isUsualName(file.Path) {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(files, func(a, b declared.File) int {
		return cmp.Or(strings.Count(a.Path, "/")-strings.Count(b.Path, "/"), rank(a)-rank(b))
	})
	return files
}

func (f *finder) isHelmfile(file declared.File) bool {
	name := path.Base(file.Path)
	if isUsualName(name) && !strings.Contains("/"+f.repo.FromRoot(file.Path), "/.github/") {
		return true
	}
	if file.Source == nil || !extension().MatchString(name) || strings.HasPrefix(name, ".") || f.repo.Exists(path.Join(path.Dir(file.Path), "Chart.yaml")) && strings.HasPrefix(name, "values") {
		return false
	}
	keys := topKeysOf(file)
	// helmfile refuses other keys, so one that is not even a misspelling is excused only by the file's name.
	isForeign := func(key string) bool {
		return suggest.Near(key, topKeys) == "" && !strings.Contains(f.repo.FromRoot(file.Path), "helmfile") || key == builtKey || key == "apiVersion"
	}
	return !slices.ContainsFunc(keys, isForeign) &&
		(slices.Contains(keys, "helmfiles") || slices.Contains(keys, "releases") && (slices.Contains(keys, "bases") || listsCharts().MatchString(file.Source.Text)))
}

// topKeysOf also goes by lines, since a template need not be YAML.
func topKeysOf(file declared.File) (keys []string) {
	for _, match := range topKey().FindAllStringSubmatch(file.Source.Text, -1) {
		keys = append(keys, match[1])
	}
	for _, document := range file.Documents {
		if file.Err == nil && !strings.Contains(file.Source.Text, "{{") {
			keys = slices.AppendSeq(keys, maps.Keys(item{node: document.Top}.fields()))
		}
	}
	return keys
}
