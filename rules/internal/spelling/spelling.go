// Package spelling finds the name that a misspelt one was meant to be.
package spelling

import (
	"strings"

	"github.com/agnivade/levenshtein"
)

var separators = strings.NewReplacer("_", "", "-", "")

// Fold returns a name in lower case, without dashes and underscores.
func Fold(name string) string { return separators.Replace(strings.ToLower(name)) }

// Typo returns the candidate of which name is a typo. They may differ in case,
// separators, two swapped letters, or one letter of a longer word. Names that differ in a digit are distinct.
func Typo(name string, candidates []string) (string, bool) {
	return closest(name, candidates, func(a, b string, distance int) bool {
		if digits(a) != digits(b) {
			return false
		}
		return distance == 0 || distance == 1 && max(len(a), len(b)) >= 5 || distance == 2 && len(a) >= 4 && swapped(a, b)
	})
}

// Near returns the candidate that is most like name, if any is close enough to suggest.
func Near(name string, candidates []string) (string, bool) {
	if meant, ok := Typo(name, candidates); ok {
		return meant, true
	}
	return closest(name, candidates, func(a, b string, distance int) bool {
		shorter, longer := min(len(a), len(b)), max(len(a), len(b))
		return distance <= min(3, (longer+1)/4) || shorter >= 3 && 3*shorter >= longer && sharedPrefix(a, b) >= shorter-shorter/5
	})
}

func closest(name string, candidates []string, accept func(a, b string, distance int) bool) (best string, found bool) {
	const longestName = 100 // the distance takes quadratic time
	folded, least := Fold(name), 0
	for _, candidate := range candidates {
		if candidate == name || max(len(name), len(candidate)) > longestName {
			continue
		}
		other := Fold(candidate)
		if distance := levenshtein.ComputeDistance(folded, other); accept(folded, other, distance) && (!found || distance < least) {
			best, least, found = candidate, distance, true
		}
	}
	return best, found
}

func sharedPrefix(a, b string) int {
	n := 0
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}

func swapped(a, b string) bool {
	i := sharedPrefix(a, b)
	return len(a) == len(b) && i+1 < len(a) && a[i] == b[i+1] && a[i+1] == b[i] && a[i+2:] == b[i+2:]
}

func digits(name string) string {
	return strings.Map(func(r rune) rune {
		if r < '0' || r > '9' {
			return -1
		}
		return r
	}, name)
}
