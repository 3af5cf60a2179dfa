// Package yamledit changes values in YAML text by splicing bytes, so that all else stays as it was written.
package yamledit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Splice replaces the bytes [Start, End) of a text.
type Splice struct {
	Start, End int
	Text       string
}

// Apply makes the splices. Insertions at one place keep their order, and a repeated splice is made once.
func Apply(text string, splices []Splice) (string, error) {
	splices = slices.Clone(splices)
	slices.SortStableFunc(splices, func(a, b Splice) int {
		return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.End, b.End))
	})
	var result strings.Builder
	done := 0
	for _, splice := range slices.Compact(splices) {
		if splice.Start < 0 || splice.End < splice.Start || splice.End > len(text) {
			return "", fmt.Errorf("an edit of bytes %d to %d lies outside the file", splice.Start, splice.End)
		}
		if splice.Start < done {
			return "", fmt.Errorf("two edits overlap on line %d", 1+strings.Count(text[:splice.Start], "\n"))
		}
		result.WriteString(text[done:splice.Start])
		result.WriteString(splice.Text)
		done = splice.End
	}
	result.WriteString(text[done:])
	return result.String(), nil
}
