package declared

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// maxEntries bounds the walk, far above the largest public deployment repositories.
const maxEntries = 500_000

// listing is the result of the one walk of a repository.
type listing struct {
	files, folders, charts []string
	// regular holds the files that were reached without a link.
	regular map[string]bool
	// templates holds the files that belong to a chart's templates, CRDs or dependencies.
	templates map[string]bool
	// spans gives the part of files that is below each folder, by its path from the root.
	spans  map[string][2]int
	faults []File
	// withToolWords are the files that may hold one of toolWords. It is nil until the first search.
	withToolWords []string
}

// Files lists every file, links to files too, in the order of a walk. Links to folders are not followed.
func (r *Repository) Files() []string { return r.list().files }

// FilesIn lists the files below a folder.
func (r *Repository) FilesIn(folder string) []string {
	l := r.list()
	span := l.spans[r.FromRoot(folder)]
	return slices.Clip(l.files[span[0]:span[1]])
}

// IsLink reports whether one of Files is a link.
func (r *Repository) IsLink(path string) bool { return !r.list().regular[path] }

// Folders lists every folder below the root.
func (r *Repository) Folders() []string { return r.list().folders }

// Charts lists the folders that hold a Chart.yaml, without those among another chart's dependencies.
func (r *Repository) Charts() []string { return r.list().charts }

// Unsearched names the folders and files that Search has had to pass over, each with its Err.
func (r *Repository) Unsearched() []File { return r.list().faults }

// Search parses the YAML and JSON files whose text holds one of the words, outside charts' templates, CRDs and
// dependencies. It includes a file that holds one and does not parse, for the caller to name.
func (r *Repository) Search(words ...string) (found []File) {
	for _, name := range r.MayHold(r.searchable(words), words...) {
		source, err := r.source(name)
		if err != nil {
			r.listing.noteUnsearched(name, err)
		} else if slices.ContainsFunc(words, func(word string) bool { return namesWord(source.Text, word) }) {
			found = append(found, r.File(name))
		}
	}
	return found
}

// toolWords are parts of the words that the readers of deployment tools search for. One pass for all
// of them spares reading every file once for each tool.
var toolWords = []string{"argoproj.io/", "fluxcd.", "HelmRelease", "releases:", `releases":`, "helmfiles"}

// searchable lists the files to search for the words.
func (r *Repository) searchable(words []string) []string {
	l := r.list()
	all := func() []string {
		return slices.DeleteFunc(slices.Clone(l.files), func(name string) bool { return !IsYAML(name) || l.templates[name] })
	}
	for _, word := range words {
		if !slices.ContainsFunc(toolWords, func(part string) bool { return strings.Contains(word, part) }) {
			return all()
		}
	}
	if l.withToolWords == nil {
		l.withToolWords = append([]string{}, r.MayHold(all(), toolWords...)...)
	}
	return l.withToolWords
}

// namesWord does not count a word after a dot. So argoproj.io/ finds an apiVersion, but not the annotation
// argocd.argoproj.io/hook, and large CRDs that only describe such annotations are not parsed.
func namesWord(text, word string) bool {
	return strings.Count(text, word) > strings.Count(text, "."+word)
}

// IsYAML reports whether a file's name ends as that of a manifest does.
func IsYAML(name string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(path.Ext(name)))
}

// noteUnsearched records what could not be searched. A broken link does not count, since it can declare nothing.
func (l *listing) noteUnsearched(name string, err error) {
	if !os.IsNotExist(err) && !slices.ContainsFunc(l.faults, func(f File) bool { return f.Path == name }) {
		l.faults = append(l.faults, File{Path: name, Err: err})
	}
}

func (r *Repository) list() *listing {
	if r.listing == nil {
		r.listing = &listing{regular: map[string]bool{}, templates: map[string]bool{}, spans: map[string][2]int{}}
		r.walk(".", false, r.HasSubmodules())
	}
	return r.listing
}

func (r *Repository) walk(folder string, inTemplates, hasSubmodules bool) {
	l := r.listing
	entries, err := os.ReadDir(filepath.Join(r.Root, folder))
	if err == nil && len(l.files)+len(l.folders)+len(entries) > maxEntries {
		err = fmt.Errorf("%s takes the repository above %d files and folders", r.Path(folder), maxEntries)
	}
	if err != nil {
		l.noteUnsearched(r.Path(folder), err)
		return
	}
	has := func(name string) bool {
		return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == name })
	}
	if folder != "." {
		if has(".git") && !hasSubmodules {
			return // another repository
		}
		l.folders = append(l.folders, r.Path(folder))
	}
	defer func(first int) { l.spans[folder] = [2]int{first, len(l.files)} }(len(l.files))
	isChart := has("Chart.yaml")
	if isChart && !inTemplates {
		l.charts = append(l.charts, r.Path(folder))
	}
	for _, entry := range entries {
		name := entry.Name()
		switch fromRoot := path.Join(folder, name); {
		case name == ".git", name == "node_modules", name == ".terraform":
		case entry.IsDir():
			r.walk(fromRoot, inTemplates || isChart && (name == "templates" || name == "crds" || name == "charts"), hasSubmodules)
		default:
			file := r.Path(fromRoot)
			l.files = append(l.files, file)
			l.regular[file], l.templates[file] = entry.Type().IsRegular(), inTemplates
		}
	}
}
