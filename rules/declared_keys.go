package rules

import (
	"bytes"
	"cmp"
	"math"
	"path"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/render/lazy"
	"github.com/chartfit/chartfit/rules/internal/spelling"
)

// defaultAt is the node of a chart's values.yaml at one of its own keys, or nil.
func defaultAt(member *render.Member, key render.Path) *yaml.Node {
	if member.Values == nil {
		return nil
	}
	return nodeBelow(member.Values.Document(), key)
}

// offers reports whether a chart's key is set, or is shown as one that may be: in a comment of values.yaml or in the README.
func (p *pass) offers(member *render.Member, key render.Path) bool {
	if _, present := member.Scope.Child(key...).Get(p.Values); present || defaultAt(member, key) != nil {
		return true
	}
	if member.Values == nil {
		return false
	}
	return isInReadme(member, key) || len(key) > 1 && holdsWord(member.Values.Text, strings.Join(key, ".")) || isCommentedOut(member.Values, key)
}

func isInReadme(member *render.Member, key render.Path) bool {
	return bytes.Contains(member.Files["README.md"], []byte("`"+strings.Join(key, ".")+"`"))
}

// holdsWord reports whether a text has a dotted key that is not only a part of a longer name.
func holdsWord(text, word string) bool {
	var whole *regexp.Regexp
	for line := range strings.Lines(text) { // an expression is slow on a whole values file
		if strings.Contains(line, word) {
			if whole == nil {
				whole = regexp.MustCompile(`(?:^|[^\w.]|Values\.)` + regexp.QuoteMeta(word) + `\b`)
			}
			if whole.MatchString(line) {
				return true
			}
		}
	}
	return false
}

var commentedKey = lazy.Regexp(`^( *)#+ *([\w-]+):`)

// isCommentedOut reports whether a comment shows a key among the lines of its nearest parent.
func isCommentedOut(values *render.Source, key render.Path) bool {
	node, first, last, depth := values.Document(), 0, math.MaxInt, 0
	for ; len(key) > 1 && nodeBelow(node, key[:1]) != nil; key = key[1:] {
		var below *yaml.Node
		for name, value := range entries(node) {
			if below != nil {
				last = name.Line
				break
			}
			if name.Value == key[0] {
				below, first, depth = value, name.Line, name.Column+3
			}
		}
		node = below
	}
	number := 0
	for line := range strings.Lines(values.Text) {
		if number++; number > first && number < last && strings.Contains(line, key[0]) {
			if match := commentedKey().FindStringSubmatch(line); match != nil && match[2] == key[0] && len(match[1]) <= depth {
				return true
			}
		}
	}
	return false
}

// unreadKey is a key that a chart's values.yaml offers, and no template can read.
type unreadKey struct {
	member *render.Member
	// key is below the chart's own values.
	key         render.Path
	name, value *yaml.Node
	// isTop is false below another unread key.
	isTop bool
}

func (u unreadKey) fromRoot() render.Path { return u.member.Scope.Child(u.key...) }

// unreadKeys lists them for the charts whose templates the user can edit.
func (p *pass) unreadKeys() []unreadKey {
	if p.unread != nil || p.SkipStatic || p.Values == nil || len(p.Failures) > 0 || p.valuesHaveInvisibleChars() {
		return p.unread
	}
	p.unread = []unreadKey{}
	var walk func(member *render.Member, node *yaml.Node, key render.Path, reads render.Reads)
	walk = func(member *render.Member, node *yaml.Node, key render.Path, reads render.Reads) {
		for name, value := range entries(node) {
			below, child := reads.At(name.Value), key.Child(name.Value)
			isOwn := name.Value != "global" && len(p.scopeOf(member.Scope.Child(child...).Child(""))) == len(member.Scope)
			if below.All() || !isOwn || value.Anchor != "" || name.ShortTag() == "!!merge" {
				continue
			}
			if below.None() {
				p.unread = append(p.unread, unreadKey{member, child, name, value, !reads.None()})
			}
			walk(member, value, child, below)
		}
	}
	for _, source := range p.valuesSources() {
		if member := source.member; member != nil && !member.Library && !p.hasOtherAlias(member) {
			walk(member, source.Document(), nil, p.reads().At(member.Scope...))
		}
	}
	return p.unread
}

// aboutUnread ties a finding to the key that it explains, in the chart's values and wherever it was set last.
func (p *pass) aboutUnread(finding Finding, unread unreadKey) Finding {
	declared := render.Origin{Location: unread.member.Values.AtNode(unread.name)}
	finding = finding.related(declared)
	finding.Key = unread.fromRoot()
	if origin, ok := p.KeyOrigin(finding.Key); ok && origin.Location.File != declared.Location.File {
		return finding.related(origin)
	}
	return finding
}

// isAbout reports whether a template belongs to one component of a chart: its path or its define is named after it.
func (t outlined) isAbout(component string) bool {
	_, file, _ := strings.Cut(t.Path, path.Dir(t.member.Metadata.Path)+"/templates/")
	return strings.Contains(spelling.Fold(cmp.Or(file, strings.TrimPrefix(t.Path, "templates/"))+" "+t.name), spelling.Fold(component))
}

// countRefs counts the words of a template that name a key, or something below it.
func (t outlined) countRefs(key render.Path) (count int) {
	for _, ref := range t.refs {
		if ref.Key.HasPrefix(key) {
			count++
		}
	}
	return count
}

// firstReader finds the first word of a chart's templates that names one of its keys, or something below it.
func (p *pass) firstReader(member *render.Member, key render.Path) render.Origin {
	for t := range p.chartOutlines {
		if t.member != member {
			continue
		}
		for _, ref := range t.refs {
			if ref.Key.HasPrefix(key) {
				return t.at(ref.Node, "").Origin
			}
		}
	}
	return render.Origin{}
}
