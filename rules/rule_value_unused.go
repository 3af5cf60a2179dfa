package rules

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/rules/internal/spelling"
)

func init() {
	register(Rule{
		ID:       "value-unused",
		Severity: Warning,
		Summary:  "no template can read a values key",
		Explanation: "Helm accepts any key, so a misspelt or misplaced one is ignored without a word and the default stays " +
			"in force.\n\nThe finding suggests the key that was probably meant. " +
			"A key counts as read if any branch of any template could read it: through helpers, `index`, `range`, `toYaml`, " +
			"`tpl`, a subchart (switched off or not), a condition in `Chart.yaml`, or a YAML anchor that is used elsewhere. " +
			"Whatever the analysis cannot follow counts as read.\n\n" +
			"A chart's own default that resembles no key that is read is reported, as a note, only if it is a switch, or " +
			"looks like a setting of the pods, such as a `securityContext` with content. An unread key under `global`, which " +
			"values files often share between charts, is a note too. While a template stops the render, only likely " +
			"misspellings are reported.",
		Bad:            "# extra-values.yaml\nloglevel: debug",
		Good:           "# extra-values.yaml\nlogLevel: debug",
		ReadsTemplates: true,
		check:          checkUnusedValues,
	})
}

// unusedKeys walks values against what the templates read.
type unusedKeys struct {
	*pass
	reads render.Reads
	// source is the file being walked, and aliased are its nodes that an alias refers to.
	source  valuesSource
	aliased map[*yaml.Node]bool
	// lastNoted is the map of defaults that drew the last note.
	lastNoted render.Path
}

func checkUnusedValues(p *pass) {
	// Without the merged values, a tpl string that reads a key could be missed.
	if len(p.Charts) == 0 || p.Charts[0].Library || p.Values == nil || p.SkipStatic {
		return
	}
	u := &unusedKeys{pass: p, reads: p.reads()}
	if u.reads.All() {
		return
	}
	for _, u.source = range p.valuesSources() {
		if member := u.source.member; p.hasInvisibleChars(u.source.Path) || member != nil && (member.Library || p.hasOtherAlias(member)) {
			continue
		}
		u.aliased = map[*yaml.Node]bool{}
		u.findAliased(u.source.Document())
		u.walk(u.source.Document(), u.source.scope, u.reads.At(u.source.scope...))
	}
	for _, flag := range p.Flags {
		u.checkFlag(flag)
	}
}

func (u *unusedKeys) findAliased(node *yaml.Node) {
	if node == nil {
		return
	}
	if node.Alias != nil {
		u.aliased[node.Alias] = true
	}
	// The rest of a layer's file may use its anchors.
	if node.Anchor != "" && u.source.IsPart() {
		u.aliased[node] = true
	}
	for _, child := range node.Content {
		u.findAliased(child)
	}
}

func (u *unusedKeys) holdsAliased(node *yaml.Node) bool {
	return u.aliased[node] || slices.ContainsFunc(node.Content, u.holdsAliased)
}

func (u *unusedKeys) walk(node *yaml.Node, path render.Path, reads render.Reads) {
	if node == nil || reads.All() || u.aliased[node] {
		return
	}
	if node.Kind == yaml.SequenceNode {
		for i, item := range node.Content {
			u.walk(item, path.Index(i), reads.At(strconv.Itoa(i)))
		}
	}
	for key, value := range entries(node) {
		below := reads.At(key.Value)
		switch {
		case key.ShortTag() == "!!merge":
		case key.Value == "global" && len(value.Content) == 0: // Helm's own key, declared for parents to fill
		case !below.None():
			u.walk(value, path.Child(key.Value), below)
		case !u.holdsAliased(value):
			u.reportKey(path.Child(key.Value), key, value)
		}
	}
}

func (u *unusedKeys) reportKey(key render.Path, node, value *yaml.Node) {
	member := u.source.member
	// What a parent sets for a subchart is an override, as a -f file is.
	isDefault := member != nil && len(u.scopeOf(key)) == len(member.Scope)
	finding, meant := u.describe(key, isDefault)
	if finding.Severity == Note && len(u.source.scope) > 0 {
		return // a subchart's leftovers are its own business
	}
	if finding.Severity == Note && isDefault && !u.looksInForce(key, value) || u.isStopped() && meant == nil {
		return
	}
	// The keys of one block have one cause, and one note will do.
	if parent, _ := splitKey(key); finding.Severity == Note && isDefault {
		if len(parent) > 0 && slices.Equal(parent, u.lastNoted) {
			return
		}
		u.lastNoted = parent
	}
	finding.Location, finding.Vendored = u.source.AtNode(node), u.source.Vendored
	if isDefault && meant != nil {
		finding = finding.related(u.firstReader(member, meant[len(member.Scope):]))
	}
	// In the chart's own values, the typo may as well be the template's.
	if !isDefault && node.Style == 0 && u.isTypoOf(key, meant) {
		_, name := splitKey(meant)
		start := u.source.Offset(finding.Location)
		// A tool may have added the key, and its place is then that of a parent.
		if strings.HasPrefix(u.source.Text[start:], node.Value) && finding.Location.Width == utf8.RuneCountInString(node.Value) {
			rename := replacing(u.source.Source, start, start+len(node.Value), name, "rename the key to "+name)
			rename.Snippet = "" // the line's value may be a password
			finding.Fixes = []Fix{rename}
		}
	}
	u.report(finding)
}

// isTypoOf reports whether a key can simply be renamed. One that only resembles another, as userKey does
// user, or that holds another kind of value, means something else.
func (u *unusedKeys) isTypoOf(key, meant render.Path) bool {
	if meant == nil {
		return false
	}
	name, other := key[len(key)-1], meant[len(meant)-1]
	_, isTypo := spelling.Typo(name, []string{other})
	isTypo = isTypo || max(len(name)-len(other), len(other)-len(name)) == 1
	shape := func(value any) reflect.Kind {
		if kind := reflect.ValueOf(value).Kind(); kind == reflect.Map || kind == reflect.Slice {
			return kind
		}
		return reflect.String
	}
	given, present := key.Lookup(u.Values), meant.Lookup(u.Values)
	return isTypo && (present == nil || shape(given) == shape(present))
}

// looksInForce reports whether an unread default looks like a switch or a setting of the pods that is in force.
// Any other does no harm until someone sets it, and that draws a warning.
func (u *unusedKeys) looksInForce(key render.Path, value *yaml.Node) bool {
	if feature, name := splitKey(key); len(feature) > 0 && isSwitch(name, value) {
		return key.Lookup(u.Values) == true && u.lacksSwitch(feature)
	}
	// An image that is only handed to an operator has no pull policy to set.
	field := fieldOfKey(key[len(key)-1])
	return isFilled(value) && field != "" && field != "imagePullPolicy" && key[0] != "global"
}

// isStopped reports whether a template stopped the render. It may lack a helper that reads any key.
func (p *pass) isStopped() bool {
	return slices.ContainsFunc(p.Failures, func(failure render.Failure) bool { return failure.Kind == render.FailedExecution })
}

// checkFlag reports at Chart.yaml, since a flag has no line of its own.
func (u *unusedKeys) checkFlag(flag render.SetFlag) {
	for _, key := range flag.Keys {
		for length := 1; length <= len(key); length++ {
			if u.reads.At(key[:length]...).None() {
				finding, meant := u.describe(key[:length], false)
				if u.isStopped() && meant == nil {
					break
				}
				finding.Message += ", which " + flag.Name + " sets"
				finding.Location, finding.Flag = u.Charts[0].Metadata.At(0, 0), flag.Name
				u.report(finding)
				break
			}
		}
	}
}

// describe says what is wrong with an unread key, and which key was probably meant.
func (u *unusedKeys) describe(key render.Path, isDefault bool) (finding Finding, meant render.Path) {
	finding = Finding{Message: fmt.Sprintf("no template reads %s", key), Origin: render.Origin{Key: key}}
	parent, name := splitKey(key)
	siblings := u.reads.At(parent...).Names()
	if steps := strings.Split(name, "."); len(steps) > 1 && !u.reads.At(parent.Child(steps...)...).None() {
		return finding.help("a dot in a key does not nest it; write %s below `%s:`", strings.Join(steps[1:], "."), steps[0]), nil
	}
	if aliases := u.aliasesOf(key); len(aliases) > 0 {
		return finding.help("the subchart %s takes its values from below its alias, %s", name, strings.Join(aliases, " or ")), nil
	}
	if near, ok := spelling.Typo(name, siblings); ok && (!isDefault || !areHTTPAndHTTPS(name, near)) {
		meant = parent.Child(near)
	} else if moved := u.misplaced(key, isDefault); len(moved) > 0 {
		return finding.help("did you mean %s? A template reads the key there", strings.Join(moved[:min(len(moved), 3)], " or ")), nil
	} else if isDefault || len(key) > len(u.scopeOf(key)) && key[len(u.scopeOf(key))] == "global" {
		finding.Severity = Note
	}
	if near, ok := spelling.Near(name, siblings); ok && meant == nil {
		if _, taken := parent.Child(near).Get(u.Values); !taken || !isDefault {
			meant = parent.Child(near)
		}
	}
	if meant == nil {
		return finding.help("setting it has no effect; remove it, or use it in a template"), nil
	}
	finding.Message += fmt.Sprintf("; did you mean %s?", meant)
	return finding.help("Helm ignores a key that nothing reads, so %s does not get this value", meant), meant
}

// aliasesOf lists the keys under which a subchart is installed, for a key that is its name.
func (p *pass) aliasesOf(key render.Path) (aliases []string) {
	parent, name := splitKey(key)
	for _, member := range p.Charts[1:] {
		own := nodeBelow(member.Metadata.Document(), render.Path{"name"})
		if above, _ := splitKey(member.Scope); own != nil && own.Value == name && member.Name != name && slices.Equal(above, parent) {
			aliases = append(aliases, member.Scope.String())
		}
	}
	return aliases
}

// areHTTPAndHTTPS tells https from a misspelt http.
func areHTTPAndHTTPS(a, b string) bool {
	return strings.HasSuffix(strings.ToLower(min(a, b)), "http") && max(a, b) == min(a, b)+"s"
}

// misplaced lists the keys of the same name that are read one level above or below an unread one. For a
// chart's own default, such a key must be unset: otherwise the two only share a name.
func (u *unusedKeys) misplaced(key render.Path, isDefault bool) (keys []string) {
	parent, name := splitKey(key)
	if isDefault && (name == "name" || name == "enabled") {
		return nil // nearly every map has these
	}
	var parents []render.Path
	if len(parent) > len(u.scopeOf(key)) {
		parents = append(parents, parent[:len(parent)-1])
	}
	for _, sibling := range u.reads.At(parent...).Names() {
		// A chart's default is not meant for a subchart, or for all of them.
		if other := parent.Child(sibling); !isDefault || sibling != "global" && len(u.scopeOf(other.Child(name))) < len(other) {
			parents = append(parents, other)
		}
	}
	for _, other := range parents {
		_, taken := other.Child(name).Get(u.Values)
		if slices.Contains(u.reads.At(other...).Names(), name) && (!isDefault || !taken) {
			keys = append(keys, other.Child(name).String())
		}
	}
	return keys
}
