package argo

import (
	"cmp"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/chartfit/chartfit/cmd/internal/estate/declared"
	"github.com/chartfit/chartfit/render/lazy"
)

var (
	nameWord        = lazy.Regexp(`[\pL\pN]+`)
	environmentWord = lazy.Regexp(`^(prod|production|prd|preprod|nonprod|staging|stage|stg|dev|development|test|testing|qa|uat|integration|sandbox)\d*$`)
)

// environmentOf names the environment of an Application that inherits none: its label, its cluster,
// or a name such as prod in the paths that it is made from.
func (f *finder) environmentOf(r *release, app *application, s source) string {
	for _, label := range []string{"environment", "env"} {
		if name, _ := app.Metadata.Labels[label].(string); name != "" {
			return name
		}
	}
	if name := app.cluster(); name != "" {
		return name
	}
	var paths []string
	if s.Helm != nil {
		paths = slices.Clone(s.Helm.ValueFiles)
		slices.Reverse(paths)
	}
	for _, name := range append(paths, s.Path, f.repo.FromRoot(r.deployedFrom)) {
		if found := environmentIn(name, r.Name); found != "" {
			return found
		}
	}
	return ""
}

// cluster names the destination, unless that is the cluster that Argo CD runs in.
func (a *application) cluster() string {
	name := a.Spec.Destination.Name
	if server, err := url.Parse(a.Spec.Destination.Server); err == nil && name == "" {
		name = server.Hostname()
	}
	if name == "in-cluster" || strings.HasPrefix(name, "kubernetes.default") {
		return ""
	}
	return name
}

// environmentIn finds the last step of a path that has a word such as prod, apart from the release's own name.
func environmentIn(file, release string) string {
	if declared.IsYAML(file) {
		file = strings.TrimSuffix(file, path.Ext(file))
	}
	own := nameWord().FindAllString(release, -1)
	// The name may end in its environment, as in cart-prod.
	if len(own) > 1 && environmentWord().MatchString(own[len(own)-1]) {
		own = own[:len(own)-1]
	}
	for _, step := range slices.Backward(strings.Split(file, "/")) {
		words := slices.DeleteFunc(nameWord().FindAllString(step, -1), func(word string) bool {
			return slices.Contains(own, word) || slices.Contains([]string{"values", "secrets", "kustomization", "app", "apps", "application", "applications"}, word)
		})
		if slices.ContainsFunc(words, environmentWord().MatchString) {
			return strings.Join(words, "-")
		}
	}
	return ""
}

// inheritFromFolders gives the manifests in a folder the environment of the Application that deploys
// the folder, if there is just one such environment.
func (f *finder) inheritFromFolders(manifests []manifest) {
	environments := map[string][]string{}
	for _, m := range manifests {
		var app application
		if m.kind() != kindApplication || declared.Convert(m.fields, &app) != nil {
			continue
		}
		for _, s := range app.sources() {
			if s.Path != "" && s.Helm == nil && f.repo.Holds(s.RepoURL, s.Path) {
				folder := f.repo.FromRoot(f.repo.Path(s.Path))
				environments[folder] = append(environments[folder], f.environmentOf(m.release(), &app, s))
			}
		}
	}
	for i := range manifests {
		folder := path.Dir(f.repo.FromRoot(manifests[i].deployedFrom()))
		for environments[folder] == nil && folder != path.Dir(folder) {
			folder = path.Dir(folder)
		}
		if names := declared.SortedSet(environments[folder]); len(names) == 1 {
			manifests[i].environment = names[0]
		}
	}
}

// distinctionsOf lists what may tell a release from its namesakes: its cluster, its Application and its folder.
func distinctionsOf(r *release, app *application) []string {
	distinctions := []string{app.cluster(), app.Metadata.Name, path.Dir(r.deployedFrom), r.deployedFrom}
	if r.parent != nil {
		distinctions = append(distinctions, r.parent.distinctions...)
	}
	return distinctions
}

// tellApart gives an environment of its own to each of several releases with one name and namespace,
// since they must be in different clusters.
func tellApart(releases []*release) {
	namesakes := map[[3]string][]*release{}
	for _, r := range releases {
		if id := [3]string{r.Environment, r.Namespace, r.Name}; r.Chart != (declared.Chart{}) {
			namesakes[id] = append(namesakes[id], r)
		}
	}
	for _, group := range namesakes {
		for i := 0; len(group) > 1 && slices.ContainsFunc(group, func(r *release) bool { return i < len(r.distinctions) }); i++ {
			distinctions := make([]string, len(group))
			for j, r := range group {
				if i < len(r.distinctions) {
					distinctions[j] = r.distinctions[i]
				}
			}
			if len(declared.SortedSet(distinctions)) < len(group) {
				continue
			}
			for j, name := range differences(distinctions) {
				group[j].Environment = strings.Trim(group[j].Environment+"-"+name, "-")
			}
			break
		}
	}
}

// differences cuts from each text the words with which all of them start or end.
func differences(texts []string) []string {
	words := make([][]string, len(texts))
	for i, text := range texts {
		words[i] = nameWord().FindAllString(text, -1)
	}
	startsDifferently := func(w []string) bool { return len(w) == 0 || w[0] != words[0][0] }
	for range 2 { // the second round, on the reversed words, cuts the end and restores their order
		for !slices.ContainsFunc(words, startsDifferently) {
			for i := range words {
				words[i] = words[i][1:]
			}
		}
		for _, w := range words {
			slices.Reverse(w)
		}
	}
	names := make([]string, len(texts))
	for i := range words {
		names[i] = cmp.Or(strings.Join(words[i], "-"), strings.Join(nameWord().FindAllString(texts[i], -1), "-"))
	}
	return names
}
