package declared

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/chartfit/chartfit/render/lazy"
)

var (
	environmentFile = lazy.Regexp(`^(?:values[-._]([^/]+)|([^/]+)[-._]values|(?:values|envs?|environments)/([^/]+?)(?:/values)?)\.ya?ml$`)
	// notDeployed finds a word that marks a file as a sample, or as a part that is laid over an environment.
	notDeployed    = lazy.Regexp(`(?i)(^|[-._])(schema|examples?|samples?|template|tmpl|dist|ci|lint|fixtures?|secrets?|enc|encrypted|sops|common|base|defaults?|shared|global)($|[-._])`)
	fixtureFolder  = lazy.Regexp(`(?i)(^|/)([^/]*-testdata|testdata|tests|[._]*fixtures_*|examples?|samples)(/|$)`)
	scaffoldFolder = lazy.Regexp(`(?i)(^|/)([._]*(scaffolds?|skel|skeletons?|starters)_*|_+(examples?|samples?|template)_*)(/|$)`)
)

// IsFixture reports whether a path, from the repository's root, is among tests, examples or scaffolds.
func IsFixture(fromRoot string) bool {
	return fixtureFolder().MatchString(fromRoot) || IsScaffold(fromRoot)
}

// IsScaffold reports whether a path, from the repository's root, is in a folder that people copy to start a new service.
func IsScaffold(fromRoot string) bool { return scaffoldFolder().MatchString(fromRoot) }

// EnvironmentFiles finds a chart's files such as values-prod.yaml, by environment. It leaves out
// samples, encrypted files, manifests, and the values of other charts that the templates read.
func (r *Repository) EnvironmentFiles(chart string) map[string]string {
	files := map[string]string{}
	for _, file := range r.FilesIn(chart) {
		name := strings.TrimPrefix(r.FromRoot(file), r.FromRoot(chart)+"/")
		match := environmentFile().FindStringSubmatch(name)
		if match == nil {
			continue
		}
		environment := cmp.Or(match[1:]...)
		if notDeployed().MatchString(environment) || r.templatesRead(chart, name, environment) {
			continue
		}
		parsed := r.File(file)
		isManifest := slices.ContainsFunc(parsed.Documents, Document.isManifest)
		if parsed.Source != nil && !parsed.Encrypted() && !isManifest && (files[environment] == "" || !strings.Contains(name, "/")) {
			files[environment] = file
		}
	}
	return files
}

// templatesRead reports whether a template takes a file from .Files, by its name or a pattern for it.
func (r *Repository) templatesRead(chart, name, environment string) bool {
	at := strings.LastIndex(name, environment)
	spellings := []string{name, name[:at] + "%s" + name[at+len(environment):], name[:at] + "*"}
	if at == 0 {
		spellings[2] = "*" + name[len(environment):]
	}
	for _, template := range r.FilesIn(path.Join(chart, "templates")) {
		data, _ := r.Read(template)
		for line := range strings.Lines(string(data)) {
			if strings.Contains(line, ".Files") && slices.ContainsFunc(spellings, func(s string) bool { return strings.Contains(line, `"`+s) }) {
				return true
			}
		}
	}
	return false
}
