package declared

import (
	"path"
	"strings"

	"github.com/gobwas/glob"

	"github.com/chartfit/chartfit/render/lazy"
)

var (
	filledIn = lazy.Regexp(`\{\{.*?\}\}|\$\{\w+\}`)
	fileName = lazy.Regexp(`[\w.*/$@+-]+\.(?:ya?ml|json|gotmpl)\b`)
)

// Mentioned lists the files that a text may name from one of the folders, whatever is filled in for
// its actions, variables and placeholders. It serves a Release's MayRead, where too many is the safe side.
func (r *Repository) Mentioned(text string, folders ...string) (files []string) {
	text += "\n" + filledIn().ReplaceAllString(ReplacePlaceholders(text, "*"), "*")
	for _, name := range SortedSet(fileName().FindAllString(text, -1)) {
		starts := folders
		if name[0] == '/' || name[0] == '$' { // as Argo CD starts a path at the root
			_, name, _ = strings.Cut(name, "/")
			starts = []string{r.Path(".")}
		}
		for _, folder := range starts {
			files = append(files, r.filesLike(path.Join(folder, name))...)
		}
	}
	return SortedSet(files)
}

// filesLike lists the files that match a pattern, in which a star also spans folders.
func (r *Repository) filesLike(pattern string) (files []string) {
	fixed, _, hasStar := strings.Cut(pattern, "*")
	if !hasStar && r.Exists(pattern) {
		return []string{pattern}
	}
	if compiled, err := glob.Compile(pattern); hasStar && err == nil {
		for _, name := range r.FilesIn(path.Dir(fixed)) {
			if compiled.Match(name) {
				files = append(files, name)
			}
		}
	}
	return files
}
