package patch_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"sigs.k8s.io/yaml"

	"github.com/chartfit/chartfit/render/patch"
)

func values(t testing.TB, text string) map[string]any {
	t.Helper()
	parsed := map[string]any{}
	if err := yaml.Unmarshal([]byte(text), &parsed); err != nil {
		t.Fatalf("%v in:\n%s", err, text)
	}
	return parsed
}

var mergeCases = []struct{ name, file, overlay, want string }{
	{"one value", "# top\nr:\n  cpu:   100m   # why\n\n  memory: 1Gi\n", "r: {cpu: 250m, memory: 1Gi}", "# top\nr:\n  cpu:   250m   # why\n\n  memory: 1Gi\n"},
	{"quotes stay", "a: \"1m\"\nb: '1m'\nc: !!str 1\n", "{a: 2m, b: 2m, c: 2m}", "a: \"2m\"\nb: '2m'\nc: !!str 2m\n"},
	{"strings stay strings", "a: 1m\n", `{a: "2", b: "1e3", c: "no", "on": 3}`, "a: \"2\"\nb: \"1e3\"\nc: \"no\"\n\"on\": 3\n"},
	{"equal values keep their spelling", "a: 0x10\nb: yes\nc: 1.50\n", "{a: 16, b: true, c: 1.5}", "a: 0x10\nb: yes\nc: 1.50\n"},
	{"empty map grows", "resources: {} # set me\n  # limits:\nnext: 1\n", "resources: {limits: {cpu: 2m}, requests: {cpu: 1m}}",
		"resources: # set me\n  requests:\n    cpu: 1m\n  limits:\n    cpu: 2m\n  # limits:\nnext: 1\n"},
	{"null grows", "a:\nb: ~\nc: null # none\n", "{a: {k: 1}, b: {k: 1}, c: {k: 1}}", "a:\n  k: 1\nb:\n  k: 1\nc: # none\n  k: 1\n"},
	{"absent value", "a: # later\nb:\n", "{a: 1, b: 2}", "a: 1 # later\nb: 2\n"},
	{"indentation is the file's", "a:\n    b: 1\n", "a: {c: {d: 1}}", "a:\n    b: 1\n    c:\n        d: 1\n"},
	{"new key stays above the next one's comment", "a:\n  b: 1\n    # more on b\n\n# about c\nc: 1\n", "a: {z: 1}", "a:\n  b: 1\n    # more on b\n  z: 1\n\n# about c\nc: 1\n"},
	{"no final newline", "a:\n  b: 1", "{a: {c: 2}, d: 3}", "a:\n  b: 1\n  c: 2\nd: 3"},
	{"flow", "r: { requests: {cpu: 1m} } # c\n", "r: {requests: {cpu: 2m, memory: 1Mi}, limits: {cpu: 3m}}", "r: { requests: {cpu: 2m, memory: 1Mi}, limits: {cpu: 3m} } # c\n"},
	{"flow over lines", "r: {\n  a: 1, # one\n}\ns: {\n  a: 1 # one\n}\n", "{r: {b: 2}, s: {b: 2}}", "r: {\n  a: 1, # one\n  b: 2,\n}\ns: {\n  a: 1, # one\n  b: 2\n}\n"},
	{"JSON", "{\n\t\"a\": {},\n\t\"b\": \"1m\"\n}\n", "{a: {k: 1m}, b: 2m, c: {d: 1}}", "{\n\t\"a\": {\n\t\t\"k\": \"1m\"\n\t},\n\t\"b\": \"2m\",\n\t\"c\": {\n\t\t\"d\": 1\n\t}\n}\n"},
	{"JSON on one line", `{"a":{"b":1}}`, "a: {b: 2, c: x}", `{"a":{"b":2, "c": "x"}}`},
	{"empty file", "", "a: {b: 1}", "a:\n  b: 1\n"},
	{"only comments", "# nothing\n# yet", "a: 1", "# nothing\n# yet\na: 1\n"},
	{"only a document start", "---\n# nothing\n", "a: 1", "---\n# nothing\na: 1\n"},
	{"only braces", "# nothing\n{}\n", "a: {b: 1}", "# nothing\na:\n  b: 1\n"},
	{"document markers", "---\na: 1\n...\n", "b: 2", "---\na: 1\nb: 2\n...\n"},
	{"a later document must not override it on Helm 4", "a: {b: 1}\n---\na: {b: 2, c: 3}\n", "a: {b: 5, d: 6}", "a: {b: 5, d: 6}\n---\na: {b: 5, c: 3}\n"},
	{"the last duplicate wins", "a: {b: 1}\na: {b: 2}\n", "a: {b: 3}", "a: {b: 1}\na: {b: 3}\n"},
	{"non-Latin text", "名前: {説明: 値, cpu: 1m} # 注\n", "名前: {cpu: 2m}", "名前: {説明: 値, cpu: 2m} # 注\n"},
	{"list items are edited in place", "l:\n- name: a # first\n  cpu: 1m\n- name: b\n", "l: [{name: a, cpu: 2m}, {name: b, r: {k: 1}}]", "l:\n- name: a # first\n  cpu: 2m\n- name: b\n  r:\n    k: 1\n"},
	{"new list", "a:\n- 1\n", "b: [{image: i, name: x}]", "a:\n- 1\nb:\n- name: x\n  image: i\n"},
	{"after a block scalar", "a:\n  s: |\n    # text\n    b: 1\n\nz: 1\n", "a: {b: 2}", "a:\n  s: |\n    # text\n    b: 1\n  b: 2\n\nz: 1\n"},
	{"a block scalar keeps its blank lines", "s: |+\n  text\n\n", "b: 2", "b: 2\ns: |+\n  text\n\n"},
	{"inside a block scalar", "s: | # tpl\n    a: 1\n    b: 2\nz: 1\n", `s: "a: 1\nb: 3\n"`, "s: | # tpl\n    a: 1\n    b: 3\nz: 1\n"},
	{"an anchor does not leak", "a: &r\n  cpu: 1m\n  memory: '1Mi'\nb: *r # same\n", "a: {cpu: 2m}", "a: &r\n  cpu: 2m\n  memory: '1Mi'\nb: # same\n  <<: *r\n  cpu: 1m\n"},
	{"a scalar's anchor does not leak", "a: &m 1Mi\nb: *m\n", "a: 2Mi", "a: &m 2Mi\nb: 1Mi\n"},
	{"an alias is edited alone", "a: &r {cpu: 1m}\nb: *r\n", "b: {cpu: 2m}", "a: &r {cpu: 1m}\nb:\n  cpu: 2m\n"},
	{"an alias that should follow stays", "a: &r {cpu: 1m}\nb: *r\n", "{a: {cpu: 2m}, b: {cpu: 2m}}", "a: &r {cpu: 2m}\nb: *r\n"},
	{"a merged key is overridden whole", "a: &d\n  r: {cpu: 1m, memory: 1Mi}\nb:\n  <<: *d\n", "b: {r: {cpu: 2m}}", "a: &d\n  r: {cpu: 1m, memory: 1Mi}\nb:\n  <<: *d\n  r:\n    cpu: 2m\n    memory: 1Mi\n"},
	{"a new key does not leak through a merge", "a: &d\n  k: 1\nb:\n  <<: *d\n  own: 1\n", "a: {new: 2}", "a: &d\n  k: 1\n  new: 2\nb:\n  k: 1\n  own: 1\n"},
	{"an anchored empty map grows", "a: &r {}\nb: *r\n", "a: {k: 1}", "a: &r\n  k: 1\nb: {}\n"},
}

func TestMerge(t *testing.T) {
	forms := map[string]func(string) string{
		"plain":    func(text string) string { return text },
		"CRLF":     func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") },
		"BOM":      encoded(unicode.UTF8BOM),
		"UTF-16LE": encoded(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)),
		"UTF-16BE": encoded(unicode.UTF16(unicode.BigEndian, unicode.UseBOM)),
	}
	for _, c := range mergeCases {
		for form, save := range forms {
			if c.file == "" && form != "plain" {
				continue
			}
			t.Run(c.name+"/"+form, func(t *testing.T) {
				for _, file := range []string{c.file, c.want} { // a second run changes nothing
					got, err := patch.Merge([]byte(save(file)), values(t, c.overlay))
					if err != nil {
						t.Fatal(err)
					}
					if diff := cmp.Diff(save(c.want), string(got)); diff != "" {
						t.Fatalf("(-want +got):\n%s", diff)
					}
				}
			})
		}
	}
}

func encoded(codec encoding.Encoding) func(string) string {
	return func(text string) string {
		saved, _ := codec.NewEncoder().String(text)
		return saved
	}
}

func TestMergeRefuses(t *testing.T) {
	for file, want := range map[string]string{
		"a: [1\n":                "line 1",
		"- a\n":                  "not a map of values",
		"\xff\xfea\x00:":         "damaged",
		"k: &k a\n*k : 1\n":      "cannot be edited safely",
		"k: &loop\n  a: *loop\n": "contains itself",
	} {
		if _, err := patch.Merge([]byte(file), map[string]any{"k": "b"}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Merge(%q) = %v, want an error with %q", file, err, want)
		}
	}
}

func TestApply(t *testing.T) {
	save := encoded(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM))
	space := patch.Edit{Start: 3, End: 5, Text: " "}
	got, err := patch.Apply([]byte(save("é:\u00a01\r\n")), []patch.Edit{{Start: 6, End: 6, Text: "0"}, space, space})
	if err != nil || string(got) != save("é: 10\r\n") {
		t.Errorf("got %q, %v", got, err)
	}
	for want, edits := range map[string][]patch.Edit{
		"overlap on line 2": {{Start: 2, End: 4}, {Start: 3, End: 5}},
		"outside the file":  {{Start: 4, End: 9}},
	} {
		if _, err := patch.Apply([]byte("a\nbcd"), edits); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}
