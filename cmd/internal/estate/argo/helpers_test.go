package argo

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/chartfit/chartfit/cmd/internal/estate/declared"
	"github.com/chartfit/chartfit/render"
)

const self = "https://git.example.com/shop/deploy.git"

// echo is a chart that prints its values.
var echo = map[string]string{
	"charts/echo/Chart.yaml":        "apiVersion: v2\nname: echo\nversion: 1.0.0\n",
	"charts/echo/values.yaml":       "{}\n",
	"charts/echo/templates/cm.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: echo}\ndata:\n  values: {{ toJson .Values | quote }}\n",
}

func chartNamed(name string) string { return "apiVersion: v2\nname: " + name + "\nversion: 1.0.0\n" }

// checkout lays out the files, and the chart echo, as the working directory.
func checkout(t testing.TB, files map[string]string) *declared.Repository {
	t.Helper()
	root := t.TempDir()
	t.Chdir(root)
	all := maps.Clone(echo)
	maps.Copy(all, files)
	for name, text := range all {
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return &declared.Repository{Root: root, Remotes: []string{self}}
}

// app is an Application of the chart echo. Its first line of helm is line 9.
func app(name, helm string) string {
	return appOf(name, "charts/echo", helm)
}

func appOf(name, chart, helm string) string {
	return "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata:\n  name: " + name + "\nspec:\n  destination: {namespace: shop}\n" +
		"  source:\n    helm:\n" + indent(6, helm) + "    repoURL: " + self + "\n    path: " + chart + "\n"
}

// appOfFolder is an Application that deploys the manifests in a folder.
func appOfFolder(name, folder string) string {
	return strings.Replace(appOf(name, folder, ""), "    helm:\n", "", 1)
}

func indent(n int, text string) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		out.WriteString(strings.Repeat(" ", n) + strings.TrimSuffix(line, "\n") + "\n")
	}
	return out.String()
}

// describe renders each release of the chart echo, and tells each value with its line and whether an
// edit could go there. Of a release that is skipped it gives the reason.
func describe(t *testing.T, repo *declared.Repository) string {
	t.Helper()
	var out strings.Builder
	for _, r := range Find(repo) {
		fmt.Fprintf(&out, "%s/%s/%s", r.Environment, r.Namespace, r.Name)
		switch {
		case r.Broken:
			fmt.Fprintf(&out, " broken: %s", r.Skipped)
		case r.Skipped != "":
			fmt.Fprintf(&out, " skipped: %s", r.Skipped)
		case r.Chart.Path == "":
			fmt.Fprintf(&out, " %s %s %s", r.Chart.URL, r.Chart.Name, r.Chart.Version)
		}
		for _, placeholder := range r.Placeholders {
			fmt.Fprintf(&out, " without %s", placeholder.Source)
		}
		out.WriteString("\n")
		if r.Skipped == "" && r.Chart.Path == "charts/echo" {
			describeValues(t, &out, repo, r)
		}
	}
	return out.String()
}

func describeValues(t *testing.T, out *strings.Builder, repo *declared.Repository, r declared.Release) {
	t.Helper()
	r.Render.Contents = repo.Contents
	chart, err := render.Load(r.Chart.Path, r.Render)
	if err != nil {
		t.Fatal(err)
	}
	rendered := chart.Render()
	if len(rendered.Failures) > 0 {
		t.Fatal(rendered.Failures)
	}
	for _, key := range render.Leaves(rendered.Values) {
		origin, _ := rendered.KeyOrigin(key)
		fmt.Fprintf(out, "  %s=%#v %s:%d", key, key.Lookup(rendered.Values), origin.Location.File, origin.Location.Line)
		fixed := false
		for _, layer := range r.Render.Layers {
			if _, sets := key.Get((&finder{repo: repo}).valuesOf(layer)); sets {
				fixed = layer.ReadOnly
			}
		}
		if fixed {
			out.WriteString(" fixed")
		}
		out.WriteString("\n")
	}
}

func expect(t *testing.T, repo *declared.Repository, want string) {
	t.Helper()
	got := describe(t, repo)
	if diff := cmp.Diff(strings.Split(strings.TrimPrefix(want, "\n"), "\n"), strings.Split(got, "\n")); diff != "" {
		t.Errorf("(-want +got)\n%s\ngot:\n%s", diff, got)
	}
}

// editPlace tells the last writable layer of a release that starts at the top of its values.
func editPlace(t *testing.T, repo *declared.Repository, name string) (place string) {
	t.Helper()
	for _, r := range Find(repo) {
		for _, layer := range r.Render.Layers {
			if r.Name == name && !layer.ReadOnly && len(layer.Key) == 0 {
				place = strings.TrimSpace(fmt.Sprint(layer.File, " ", layer.At, " ", layer.Inside))
			}
		}
	}
	return place
}
