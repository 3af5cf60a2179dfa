package helmfile

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"text/template/parse"

	"go.yaml.in/yaml/v3"

	"github.com/chartfit/chartfit/cmd/internal/estate/declared"
	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/render/lazy"
)

// skip gives a release the reason why it is not checked, with what the user can do about it.
func (e *evaluation) skip(release declared.Release, err error) declared.Release {
	release = release.Skip(err)
	release.Broken = release.Broken && !e.preparesFiles && !e.repo.HasSubmodules()
	cause, isUnknown := errors.AsType[unknown](err)
	if isUnknown && cause.source != "" {
		release.SkippedGist = "their helmfile needs values from outside git, which --values-source can supply"
	}
	if _, inTemplate := errors.AsType[templateError](err); cause.isProgram || inTemplate && !isUnknown && !errors.Is(err, errLimit) {
		release.SkippedGist = "their helmfile cannot be evaluated here; save the output of `helmfile build --embed-values` and pass --values-source HELMFILE=FILE"
		release.Skipped += "; save the output of `helmfile build --embed-values` and " + declared.SupplyHint(e.rootName)
	}
	return release
}

func unreadable(file declared.File) error {
	if errors.Is(file.Err, fs.ErrNotExist) {
		return declared.Faultf("%s does not exist", file.Path)
	}
	return file.Err
}

// mentioned lists the helmfiles that a file names, for one that cannot be evaluated: they are its bases and children.
func (r *root) mentioned(file declared.File) (others []declared.File) {
	for _, other := range r.others {
		name, below := strings.CutPrefix(other.Path, strings.TrimPrefix(path.Dir(file.Path)+"/", "./"))
		if below && other.Path != file.Path && file.Source != nil && (strings.Contains(file.Source.Text, " "+name) || strings.Contains(file.Source.Text, " ./"+name)) {
			r.included[other.Path], others = true, append(others, other)
		}
	}
	return others
}

// failed names the releases that can be seen in the text of files that cannot be evaluated, or else the first file.
func (r *root) failed(e *evaluation, err error, files ...declared.File) (entries []declared.Release) {
	entry := declared.Release{Name: path.Base(files[0].Path), Tool: tool, At: render.Location{File: files[0].Path, Line: 1, Column: 1}, Reads: e.readFiles()}
	entry = e.skip(entry, err)
	if files[0].Source == nil {
		return []declared.Release{entry}
	}
	entry.MayRead = e.mayRead(files)
	for _, file := range files {
		for _, seen := range listedInText(file.Source) {
			named := entry
			named.Name, named.Namespace, named.At = seen.Name, seen.Namespace, lineOf(file.Source, seen.line)
			named.Broken, named.Reads = entry.Broken && len(entries) == 0, append(slices.Clip(entry.Reads), file.Path)
			// Naming its chart keeps that from being checked by itself, with only its defaults.
			if chart := (&releaseReader{evaluation: e, state: newState(item{}), own: seen.releaseFields}); seen.Chart != "" && chart.readChart() == nil {
				named.Chart = chart.release.Chart
			}
			entries = append(entries, named)
		}
	}
	entry.At = lineOf(files[0].Source, 1)
	if len(entries) == 0 {
		entries = append(entries, entry)
	}
	return entries
}

var environmentName = lazy.Regexp(`\{\{-?\s*\$?\.Environment\.Name\s*-?\}\}`)

// mayRead lists the helmfiles that cannot be evaluated, their bases, and the files that those name.
func (e *evaluation) mayRead(helmfiles []declared.File) []string {
	names := maps.Clone(e.reads)
	for _, file := range helmfiles {
		names[file.Path] = true
	}
	for _, name := range slices.Collect(maps.Keys(names)) {
		if source := e.repo.File(name).Source; source != nil {
			for _, mentioned := range e.repo.Mentioned(environmentName().ReplaceAllLiteralString(source.Text, e.environment), e.folder, path.Dir(name)) {
				names[mentioned] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(names))
}

// noteMayRead lists the chart and values of a release that cannot be checked, so that no edit there changes it unseen.
func (r *releaseReader) noteMayRead() {
	if r.release.Chart == (declared.Chart{}) && r.own.Chart != "" && r.readChart() != nil {
		r.release.Chart = declared.Chart{}
	}
	if len(r.release.Render.Layers) == 0 && r.readLayers() == nil {
		return
	}
	inline := func(listed item) {
		layer := r.layer(listed)
		layer.Values = declared.Encode(nil)
		r.release.Render.Layers = append(r.release.Render.Layers, layer)
	}
	for _, listed := range slices.Concat(r.lists["valuesTemplate"], r.lists["values"]) {
		if listed.is(yaml.ScalarNode) {
			name, _ := r.expand(listed) // else any text may stand for its actions
			r.release.MayRead = append(r.release.MayRead, r.repo.Mentioned(r.fields["valuesPathPrefix"].text()+cmp.Or(name, listed.text()), r.folder)...)
		} else {
			inline(listed)
		}
	}
	for _, listed := range slices.Concat(r.lists["setTemplate"], r.lists["set"], r.lists["setString"]) {
		if value := listed.fields()["value"]; value.node != nil {
			inline(value)
		}
	}
}

// noteSwitchedOff names the branch of an `if` that lists releases, and that is not taken while a variable is unset.
func (x *execution) noteSwitchedOff(next parse.Node) {
	condition, ok := x.current.(*parse.IfNode)
	if !ok || x.unsetVariable == "" {
		return
	}
	for _, branch := range []*parse.ListNode{condition.List, condition.ElseList} {
		if branch == nil || slices.Contains(branch.Nodes, next) || !listsCharts().MatchString(branch.String()) {
			continue
		}
		at := render.Location{File: x.name, Line: x.lineOf(condition), Column: 1}
		if !slices.ContainsFunc(x.switchedOff, func(other declared.Release) bool { return other.At == at }) {
			entry := declared.Release{Name: path.Base(x.name), Tool: tool, At: at, MayRead: x.repo.Mentioned(stepCall().ReplaceAllString(branch.String(), ""), x.folder)}
			x.switchedOff = append(x.switchedOff, x.skip(entry, fmt.Errorf("whether the releases below line %d are installed %w", at.Line, unknownVariable(x.unsetVariable))))
		}
	}
}

type listedRelease struct {
	releaseFields
	line int
}

var plainField = lazy.Regexp(`^( *)(- +)?(\w+): *["']?([\w./:@-]*)["']?\s*(?:#.*)?$`)

// listedInText goes by lines, since a template need not be YAML. It gives the releases whose name is plain text.
func listedInText(source *render.Source) (releases []listedRelease) {
	if source == nil {
		return nil
	}
	inReleases, indent := false, 0
	for i, line := range strings.Split(source.Text, "\n") {
		if topKey().MatchString(line) {
			inReleases, indent = releasesKey().MatchString(line), 0
			continue
		}
		rest := strings.TrimLeft(line, " ")
		column := len(line) - len(strings.TrimLeft(line, " -"))
		if inReleases && strings.HasPrefix(rest, "- ") && (indent == 0 || column == indent) {
			indent, releases = column, append(releases, listedRelease{})
		}
		match := plainField().FindStringSubmatch(line)
		if match == nil || !inReleases || column != indent || indent == 0 {
			continue
		}
		switch last := &releases[len(releases)-1]; match[3] {
		case "name":
			last.Name, last.line = match[4], i+1
		case "namespace":
			last.Namespace = match[4]
		case "chart":
			last.Chart = match[4]
		}
	}
	return slices.DeleteFunc(releases, func(release listedRelease) bool { return release.Name == "" })
}
