package report

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/chartfit/chartfit/render/lazy"
)

// Plural writes a count with its noun, such as "2 errors".
func Plural(count int, noun string) string {
	if count == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", count, noun)
}

// Time writes a time to the minute.
func Time(at time.Time) string { return at.UTC().Format("2006-01-02 15:04 UTC") }

// FirstFew keeps at most so many items, and counts the others in a last one, "and 3 more".
func FirstFew(items []string, most int) []string {
	if len(items) <= most {
		return items
	}
	return append(slices.Clip(items[:most]), fmt.Sprintf("and %d more", len(items)-most))
}

var shellSafe = lazy.Regexp(`^[\w@%+=:,./-]+$`)

// ShellWords joins words so that a POSIX shell reads each as it is.
func ShellWords(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		if quoted[i] = word; !shellSafe().MatchString(word) {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}
