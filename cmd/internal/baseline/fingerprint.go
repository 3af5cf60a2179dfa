package baseline

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/chartfit/chartfit/cmd/internal/report"
	"github.com/chartfit/chartfit/render/lazy"
	"github.com/chartfit/chartfit/rules"
)

var (
	archiveVersion  = lazy.Regexp(`-v?\d+\.\d+\.\d+[^/]*\.tgz(/|$)`)
	trailingComment = lazy.Regexp(`\s+#.*`)
)

// Identity says what a finding is about, with no line number, path or amount. The names are
// those of the release and its chart, which differ between environments, in the object's name too.
func Identity(f rules.Finding, names ...string) string {
	what := slices.DeleteFunc(slices.Clone(f.Field), func(step string) bool {
		_, err := strconv.Atoi(step)
		return err == nil // an item of a list may move
	}).String()
	if what == "" {
		what = f.Key.String()
	}
	if what == "" {
		what = strings.Join(strings.Fields(trailingComment().ReplaceAllString(f.Location.Text, "")), " ")
	}
	return digest(f.Rule, string(f.Severity), f.Object.Kind, WithoutNames(f.Object.Name, names...), WithoutNames(f.Container, names...), what)
}

// WithoutNames takes names out of a text, wherever they stand as whole words, with the dashes that join them.
func WithoutNames(text string, names ...string) string {
	words := func(text string) string {
		return "-" + strings.ReplaceAll(separators().ReplaceAllString(text, "-"), "-", "--") + "-"
	}
	text = words(text)
	for _, name := range slices.SortedFunc(slices.Values(names), func(a, b string) int { return len(b) - len(a) }) {
		if name != "" {
			text = strings.ReplaceAll(text, words(name), "")
		}
	}
	return strings.Trim(text, "-")
}

var separators = lazy.Regexp(`[^\pL\pN]+`)

// Fingerprint gives each finding its fingerprint, from its Identity, its chart and its file. Paths
// count from root, the repository, so that the working directory does not matter.
func Fingerprint(findings []report.Finding, root string) {
	seen := map[string]int{}
	for i, f := range findings {
		key := digest(f.Identity, Portable(f.Chart, root), Portable(f.Location.File, root))
		findings[i].Fingerprint = digest(key, strconv.Itoa(seen[key]))
		seen[key]++
	}
}

// Portable spells a path from root, and without the version in an archive's name. The name of a
// remote chart or of a pipe stays as it is.
func Portable(path, root string) string {
	first, _, _ := strings.Cut(path, "/")
	if _, err := os.Lstat(first); err == nil || filepath.IsAbs(path) {
		if full, err := filepath.Abs(path); err == nil {
			if rest, err := filepath.Rel(root, full); err == nil {
				path = filepath.ToSlash(rest)
			}
		}
	}
	return archiveVersion().ReplaceAllString(path, ".tgz$1")
}

func digest(parts ...string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", parts))
	return hex.EncodeToString(sum[:16])
}
