package verdict

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/chartfit/chartfit/cmd/internal/estate"
	"github.com/chartfit/chartfit/cmd/internal/estate/declared"
	"github.com/chartfit/chartfit/cmd/internal/report"
	"github.com/chartfit/chartfit/render"
)

// mostSkipped is how many releases the footer names one by one. Above that it sums them up.
const mostSkipped = 20

// skippedGroup is the releases that are skipped for one reason, or for reasons of one kind.
type skippedGroup struct {
	reason   string
	names    []string
	releases []report.Release
}

// addSkipped names the releases that were not checked, with one phrase for each reason.
func (v *Verdict) addSkipped(all []Checked) {
	var names, gists []string
	var needs []estate.Need
	for _, checked := range all {
		needs = append(needs, checked.Needs...)
	}
	toPull := "their charts need --pull-from " + strings.Join(estate.Hosts(needs), ",")
	for _, checked := range all {
		if len(estate.Hosts(checked.Needs)) > 0 {
			checked.SkippedGist = toPull
		}
		if checked.Skipped != "" {
			v.Unchecked = append(v.Unchecked, report.SkippedRelease{Release: report.Release(checked.ID), Declared: checked.Declared, Reason: checked.Skipped})
			names, gists = append(names, cmp.Or(checked.String(), checked.Declared.File)), append(gists, checked.SkippedGist)
		}
		for _, declaration := range checked.Declarations {
			v.Unchecked, names, gists = append(v.Unchecked, declaration), append(names, declaration.Release.String()), append(gists, "")
		}
	}
	isMany := len(v.Unchecked) > mostSkipped
	var groups []*skippedGroup
	byKind := map[string]*skippedGroup{}
	for i, skipped := range v.Unchecked {
		kind := skipped.Reason
		if isMany {
			kind = cmp.Or(gists[i], kind)
		}
		group := byKind[kind]
		if group == nil {
			group = &skippedGroup{reason: skipped.Reason}
			byKind[kind], groups = group, append(groups, group)
		} else if group.reason != skipped.Reason {
			group.reason = kind
		}
		group.names, group.releases = append(group.names, names[i]), append(group.releases, skipped.Release)
	}
	if isMany {
		slices.SortStableFunc(groups, func(a, b *skippedGroup) int { return len(b.names) - len(a.names) })
	}
	for _, group := range groups {
		list := strings.Join(group.names, ", ")
		if isMany {
			list = group.summary()
		}
		v.Skipped = append(v.Skipped, fmt.Sprintf("%s: %s", list, strings.TrimSuffix(group.reason, ".")))
	}
	if isMany {
		v.Skipped = append(v.Skipped, report.Plural(len(v.Unchecked), "release")+" in all: `-o json` names each with its reason")
	}
}

// addUnreadValues names the values files that were not checked.
func (v *Verdict) addUnreadValues(files []string) {
	reason := func(them string) string {
		return fmt.Sprintf("no known release reads %s; add %[1]s to a release's values, or accept that with the comment `%s`", them, declared.UncheckedMark)
	}
	for _, file := range files {
		v.Unchecked = append(v.Unchecked, report.SkippedRelease{Declared: render.Location{File: file, Line: 1, Column: 1}, Reason: reason("it"), IsValuesFile: true})
	}
	if len(files) == 1 {
		v.Skipped = append(v.Skipped, files[0]+": "+reason("it"))
	} else if len(files) > 1 {
		v.Skipped = append(v.Skipped, strings.Join(report.FirstFew(files, mostSkipped), ", ")+": "+reason("them"))
	}
}

// summary counts the group, and names its first few releases without their environments.
func (g *skippedGroup) summary() string {
	const mostNames = 3
	if len(g.names) <= mostNames {
		return strings.Join(g.names, ", ")
	}
	var names []string
	for i, release := range g.releases {
		release.Environment = ""
		if name := cmp.Or(release.String(), g.names[i]); len(names) <= mostNames && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	if len(names) > mostNames {
		names[mostNames] = "…"
	}
	return fmt.Sprintf("%s (%s)", report.Plural(len(g.names), "release"), strings.Join(names, ", "))
}
