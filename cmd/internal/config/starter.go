package config

import (
	"cmp"
	_ "embed"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Schema is the JSON Schema of the file. A test generates it from Config.
//
//go:embed chartfit.schema.json
var Schema []byte

const starterHead = `# chartfit's configuration. Paths start at this folder.
version: 1

# What holds for every chart.
# defaults:
#   kubeVersion: "1.33"

# A bare "chartfit lint" checks each of these in each of its environments; --env picks one.
`

const starterTail = `
# error, warning, note or off, by rule. "chartfit explain" lists the rules.
# rules:
#   memory-limit-missing: error

# suppress:
#   - rule: request-missing
#     subchart: redis
#     reason: not ours to change
#     expires: 2030-01-31

# To fail only on new findings, enable this and run "chartfit lint --update-baseline".
# baseline: .chartfit-baseline.json
`

const starterExample = `# charts:
#   - path: charts/shop
#     environments:
#       prod:
#         values: [charts/shop/values-prod.yaml]
#         namespace: shop
`

var (
	environmentFile = regexp.MustCompile(`^(?:values[-._](.+)|([^/]+)[-._]values|(?:values|envs?|environments)/(.+))\.ya?ml$`)
	plainScalar     = regexp.MustCompile(`^[\pL.][\pL\pN./_-]*$`)
)

// Starter is a first configuration for chart folders, with an environment for each file such as values-prod.yaml.
func Starter(charts []string) []byte {
	if len(charts) == 0 {
		return []byte(starterHead + starterExample + starterTail)
	}
	var text strings.Builder
	text.WriteString(starterHead + "charts:\n")
	for _, chart := range charts {
		fmt.Fprintf(&text, "  - path: %s\n", scalar(filepath.ToSlash(chart)))
		files := environmentFiles(chart)
		if len(files) > 0 {
			text.WriteString("    environments:\n")
		}
		for _, name := range slices.Sorted(maps.Keys(files)) {
			fmt.Fprintf(&text, "      %s:\n        values: [%s]\n", scalar(name), scalar(path.Join(filepath.ToSlash(chart), files[name])))
		}
	}
	return []byte(text.String() + starterTail)
}

func environmentFiles(chart string) map[string]string {
	files := map[string]string{}
	for _, pattern := range []string{"*/*", "*"} {
		names, _ := fs.Glob(os.DirFS(chart), pattern) // the patterns are valid
		for _, name := range names {
			if match := environmentFile.FindStringSubmatch(name); match != nil && match[1] != "schema" {
				files[cmp.Or(match[1:]...)] = name
			}
		}
	}
	return files
}

func scalar(text string) string {
	if plainScalar.MatchString(text) && !strings.EqualFold(text, "null") {
		return text
	}
	return strconv.Quote(text)
}
