package distribution_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/chartfit/chartfit/cmd/internal/testenv"
)

// helm is Helm 3 or 4 with no plugins or repositories, in a folder that holds the chart shop.
type helm struct {
	shell
	path string
	is4  bool
}

func withEachHelm(t *testing.T, test func(*testing.T, helm)) {
	for _, name := range []string{"helm", "helm4"} {
		t.Run(name, func(t *testing.T) { test(t, newHelm(t, name)) })
	}
}

func newHelm(t *testing.T, name string) helm {
	home := t.TempDir()
	env := []string{
		"HELM_DATA_HOME=" + home + "/my data", "HELM_PLUGINS=" + home + "/my data/plugins", "HELM_CACHE_HOME=" + home + "/cache",
		"HELM_CONFIG_HOME=" + home + "/config", "KUBECONFIG=" + home + "/kubeconfig",
	}
	return helm{shell{t, testenv.NewRepository(t, shop).Dir, env}, testenv.Program(t, name), name == "helm4"}
}

func (h helm) run(code int, args ...string) string {
	h.t.Helper()
	return h.exits(code, h.path, args...)
}

func (h helm) installUnsigned(code int, source string) string {
	h.t.Helper()
	if h.is4 {
		return h.run(code, "plugin", "install", "--verify=false", source)
	}
	return h.run(code, "plugin", "install", source)
}

func (h helm) usePlugin(version string) {
	h.t.Helper()
	requireText(h.t, h.run(0, "chartfit", "--version"), version)
	requireText(h.t, h.run(0, "chartfit", "lint", "./chart"), "No findings")
	requireText(h.t, h.run(1, "chartfit", "lint", "./chart", "-f", "prod.yaml", "-n", "shop", "-o", "json"),
		`"request-above-limit"`, `"file": "prod.yaml"`, `"namespace": "shop"`)
	requireText(h.t, h.run(2, "chartfit", "lint", "./nowhere"), "no chart at")
	requireText(h.t, h.run(0, "__complete", "chartfit", "li"), "lint\t")
	requireText(h.t, h.run(0, "__complete", "chartfit", "lint", "-o", "sa"), "sarif\n")
}

func TestPluginFromSource(t *testing.T) {
	source := checkout(t)
	version := "+" + source.Git("rev-parse", "--short", "HEAD")
	t.Run("git URL", func(t *testing.T) {
		url := serveGit(t, source)
		withEachHelm(t, func(_ *testing.T, h helm) {
			h.installUnsigned(0, url)
			h.usePlugin(version)
			h.run(0, "plugin", "update", "chartfit")
		})
	})
	t.Run("checkout", func(t *testing.T) {
		withEachHelm(t, func(_ *testing.T, h helm) {
			h.run(0, "plugin", "install", source.Dir)
			h.usePlugin(version)
		})
	})
	t.Run("without Go", func(t *testing.T) {
		h := newHelm(t, "helm")
		h.shell = h.with(pathOf(t, "sh", "mkdir"))
		requireText(t, h.installUnsigned(1, source.Dir), "needs Go")
	})
}

// pathOf is a PATH with only these programs.
func pathOf(t *testing.T, programs ...string) string {
	folder := t.TempDir()
	for _, program := range programs {
		if err := os.Symlink(testenv.Program(t, program), filepath.Join(folder, program)); err != nil {
			t.Fatal(err)
		}
	}
	return "PATH=" + folder
}
