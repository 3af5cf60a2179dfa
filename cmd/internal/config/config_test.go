package config

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"golang.org/x/text/encoding/unicode"

	"github.com/chartfit/chartfit/rules/capacity"
)

func parse(text string) (*Config, error) {
	c := &Config{Path: "c.yaml"}
	return c, c.parse([]byte(text))
}

func versionOne(t testing.TB) []byte {
	data, err := os.ReadFile("testdata/version1.yaml")
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// load writes a configuration and empty files into a new repository, and reads it from there.
func load(t *testing.T, text string, files ...string) (*Config, error) {
	t.Chdir(t.TempDir())
	for _, name := range append(files, Name) {
		content := ""
		if name == Name {
			content = text
		}
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	here, _ := os.Getwd()
	return Load(Name, here)
}

func TestEnvironmentsAddUp(t *testing.T) {
	c, err := load(t, string(versionOne(t)), "common.yaml", "cluster.yaml", "charts/shop/prod values.yaml")
	if err != nil {
		t.Fatal(err)
	}
	at := func(path string) string { return filepath.Join(c.Folder(), path) }
	got, err := c.Resolve(at("charts/shop"), "prod")
	if err != nil {
		t.Fatal(err)
	}
	want := Environment{
		Values: []string{at("common.yaml"), at("charts/shop/prod values.yaml")}, Set: []string{"a=1,b=2"},
		Release: "магазин", Namespace: "live", KubeVersion: "1.30", APIVersions: []string{"keda.sh/v1alpha1"},
		Cluster: []string{at("cluster.yaml")},
		History: History{Recording: at("history/shop.chartfit"), Prometheus: "https://prometheus.example", Window: "14d", Selector: `cluster="prod"`},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	for chart, want := range map[string]string{at("charts/shop"): "prod", at("charts/other"): "prod staging", "oci://registry.example/cache": "prod staging"} {
		if got := strings.Join(c.EnvironmentsOf(c.ChartFor(chart)), " "); got != want {
			t.Errorf("%s has the environments %q, want %q", chart, got, want)
		}
	}
}

func TestFaultsNameTheirLine(t *testing.T) {
	flood := "x-a: &a [" + strings.Repeat("v,", 999) + "v]\nx-b: &b {path: p, values: *a}\ncharts: [" + strings.Repeat("*b,", 999) + "*b]"
	for text, want := range map[string]string{
		"charts:\n  - path: a\n    valeus: [b]":                      `c.yaml:3:5: unknown key "valeus"; did you mean "values"?`,
		"sizing:\n  overrides:\n  - mincpu: 1":                       `c.yaml:3:5: unknown key "mincpu"; did you mean "minCPU"?`,
		"defaults:\n  values: a.yaml":                                "c.yaml:2:11: defaults.values must be a list",
		"rules: [a]":                                                 "c.yaml:1:8: rules must be a map",
		"rules:\n  supression-stale: note":                           `c.yaml:2:3: unknown rule "supression-stale"; did you mean "suppression-stale"?`,
		"rules:\n  suppression-stale: warn":                          `c.yaml:2:3: unknown severity "warn"`,
		"baseline: a\nbaseline: b":                                   `c.yaml:2:1: "baseline" is set on line 1 already`,
		"version: 2\nfuture: true":                                   "c.yaml:1:10: version 2 needs a newer chartfit",
		"settings: {maxPods: 1.5}":                                   "must be a whole number",
		"settings: {maxCPURatio: .nan}":                              "must be a number",
		"settings: {cpuFloor: 1 core}":                               `c.yaml:1:22: cpuFloor is "1 core"`,
		"prices: {core: $25}":                                        `prices.core must be a number, zero or more, not "$25"`,
		"suppress:\n- rule: suppression-stale":                       "c.yaml:2:3: a suppression needs a reason",
		"suppress:\n- rule: suppression-stale\n  expires: 1/2/2030":  `c.yaml:3:12: "1/2/2030" is not a date`,
		"charts:\n- path: a\n- path: ./a/":                           "c.yaml:3:9: ./a/ is listed on line 2 already",
		"defaults: {kubeVersion: latest}":                            "is not a Kubernetes version",
		"defaults: {history: {prometheus: 'http://u:p@h.example/'}}": "a password does not belong",
		"baseline: a\n\tprices: {}":                                  "c.yaml:2: not valid YAML",
		"prices:\n\tcore: 1":                                         "line 2 has a tab in its indentation",
		"a: 1\nprices:\u00a01\nb: 2":                                 "line 2 has a no-break space",
		"settings: {cpuFloor: 1e-999999999}":                         "exponent that is out of range",
		"baseline: a\n---\nbaseline: b":                              "c.yaml:2: not valid YAML: a second document",
		"defaults: &d {<<: *d}":                                      "expand to more than",
		flood:                                                        "expand to more than",
	} {
		if _, err := parse(text); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%.80s\n got %v\nwant %s", text, err, want)
		}
	}
}

func TestOrdinaryFilesReadAlike(t *testing.T) {
	const plain = "defaults:\n  release: café\n  values: [a b.yaml]\nprices:\n  core: 25\n"
	utf16 := func(order unicode.Endianness, text string) string {
		encoded, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
		if err != nil {
			t.Fatal(err)
		}
		return encoded
	}
	sameLines := map[string]func(string) string{
		"BOM":      func(s string) string { return "\ufeff" + s },
		"CRLF":     func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") },
		"UTF-16LE": func(s string) string { return utf16(unicode.LittleEndian, strings.ReplaceAll(s, "\n", "\r\n")) },
		"UTF-16BE": func(s string) string { return utf16(unicode.BigEndian, s) },
	}
	forms := map[string]string{
		"markers": "---\n" + plain + "---\n",
		"JSON":    "{\n\t\"defaults\": {\"release\": \"caf\\u00e9\", \"values\": [\"a b.yaml\"]},\n\t\"prices\": {\"core\": 25}\n}",
		"anchors": "x-a: &a {release: other, values: [a b.yaml]}\nx-b: &b {values: [c]}\ndefaults: {<<: [*a, *b], release: café}\nprices: {core: 25}",
	}
	for name, form := range sameLines {
		forms[name] = form(plain)
		if _, err := load(t, form("defaults: {release: é, nme: 1}\n")); !strings.Contains(fmt.Sprint(err), ":1:24: unknown key") {
			t.Errorf("%s: %v, want an error at 1:24", name, err)
		}
	}
	want := &Config{Path: Name, Defaults: Environment{Release: "café", Values: []string{"a b.yaml"}}, Prices: capacity.Prices{Core: 25}}
	for name, text := range forms {
		got, err := load(t, text)
		if diff := cmp.Diff(want, got, cmpopts.IgnoreUnexported(Config{})); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", name, err, diff)
		}
	}
	for _, empty := range []string{"", "# nothing yet\n", "---\n"} {
		if _, err := load(t, empty); err != nil {
			t.Errorf("%q: %v", empty, err)
		}
	}
}

func TestPathsStayInTheRepository(t *testing.T) {
	outside := t.TempDir()
	for path, want := range map[string]string{
		"../up.yaml": "leads outside", "link/a.yaml": "leads outside", "/etc/values.yaml": "is absolute",
		".git/config": "git's own folder", "absent.yaml": "there is no file absent.yaml",
	} {
		c, err := load(t, "defaults:\n  values: ["+path+"]", ".git/config")
		if err != nil {
			t.Fatal(err)
		}
		if err := os.Symlink(outside, "link"); err != nil {
			t.Skip(err)
		}
		_, err = c.Resolve(filepath.Join(c.Folder(), "shop"), "")
		if got := fmt.Sprint(err); !strings.HasPrefix(got, Name+":2:12: ") || !strings.Contains(got, want) {
			t.Errorf("%s: got %v, want %s", path, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(string(versionOne(f)))
	f.Add("defaults: &d {<<: [*d, 1]}\n? [a]\n: b")
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := parse(text); err != nil && !strings.HasPrefix(err.Error(), "c.yaml:") {
			t.Errorf("the error does not name the file: %v", err)
		}
	})
}

func TestTheManualsExamplesAreValid(t *testing.T) {
	page, err := os.ReadFile("../../../docs/configuration.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, rest := range strings.Split(string(page), "```yaml\n")[1:] {
		example, _, _ := strings.Cut(rest, "```")
		if _, err := parse(example); err != nil && !strings.Contains(example, "chartfit:ignore") {
			t.Errorf("%s%v", example, err)
		}
	}
}
