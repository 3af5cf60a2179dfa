package kustomize

import (
	"path"
	"slices"

	"sigs.k8s.io/kustomize/api/konfig"

	"github.com/chartfit/chartfit/cmd/internal/estate/declared"
)

// Outline is what a kustomization file shows without a build.
type Outline struct {
	// Includes are the files and folders that it lists as resources or components.
	Includes []string
	// Changes is true if it patches or renames objects.
	Changes bool
	// Fetches is true if it has a remote resource or helmCharts.
	Fetches bool
	// Invalid is true if it cannot be read. The rest then holds what could be.
	Invalid bool
}

var changingFields = []string{"patches", "patchesStrategicMerge", "patchesJson6902", "replacements", "transformers", "namePrefix", "nameSuffix"}

// Folders lists the folders that have a kustomization, among those of the files.
func Folders(files []string) (folders []string) {
	names := konfig.RecognizedKustomizationFileNames()
	for _, file := range files {
		if slices.Contains(names, path.Base(file)) && file == File(path.Dir(file)) {
			folders = append(folders, path.Dir(file))
		}
	}
	return folders
}

// OutlineOf reads a folder's kustomization.
func OutlineOf(repo *declared.Repository, folder string) Outline {
	documents := repo.File(File(folder)).Documents
	if len(documents) == 0 {
		return Outline{Invalid: true}
	}
	has := func(field string) bool { return documents[0].Node(field) != nil }
	var lists struct{ Resources, Bases, Components []string }
	outline := Outline{Invalid: documents[0].Decode(&lists) != nil, Changes: slices.ContainsFunc(changingFields, has), Fetches: has("helmCharts")}
	for _, entry := range slices.Concat(lists.Resources, lists.Bases, lists.Components) {
		name := path.Join(folder, entry)
		if isRemote(entry) && !repo.Exists(name) {
			outline.Fetches = true
		} else {
			outline.Includes = append(outline.Includes, repo.Resolve(name))
		}
	}
	return outline
}
