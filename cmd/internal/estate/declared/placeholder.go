package declared

import (
	"slices"

	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/render/lazy"
)

// PlaceholderText stands in a string for a value from outside git.
const PlaceholderText = "chartfit-placeholder"

var placeholderPattern = lazy.Regexp(PlaceholderText + `[a-z0-9-]*`)

// ReplacePlaceholders puts other text in place of the placeholders in a string.
func ReplacePlaceholders(text, other string) string {
	return placeholderPattern().ReplaceAllLiteralString(text, other)
}

// Placeholder is a source of values that the repository does not hold in the clear.
type Placeholder struct {
	// Source is its name for --values-source, such as Secret/shop/cart or a file's path.
	Source string
	// Whole is true if not even its keys are known, so that it may set any.
	Whole bool
	// Selects is true if it decides where the release is installed, so that the release may stand for several.
	Selects bool
	// Guesses are the values that stand in for it and cannot hold PlaceholderText, such as numbers.
	Guesses []Guess
}

// Guess is a stand-in at a values key, as fmt prints it.
type Guess struct {
	Key   render.Path
	Value string
}

// AddPlaceholder keeps one Placeholder for each source.
func (r *Release) AddPlaceholder(added Placeholder) {
	at := slices.IndexFunc(r.Placeholders, func(p Placeholder) bool { return p.Source == added.Source })
	if at < 0 {
		r.Placeholders = append(r.Placeholders, added)
		return
	}
	known := &r.Placeholders[at]
	known.Whole, known.Selects = known.Whole || added.Whole, known.Selects || added.Selects
	known.Guesses = slices.Concat(known.Guesses, added.Guesses)
}
