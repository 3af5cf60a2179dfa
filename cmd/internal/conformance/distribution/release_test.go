package distribution_test

import (
	"debug/buildinfo"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/chartfit/chartfit/cmd/internal/testenv"
)

const (
	snapshotVersion = "1.2.4-snapshot"
	archiveName     = "chartfit-" + snapshotVersion + "-" + runtime.GOOS + "-" + runtime.GOARCH + ".tgz"
)

// release is a signed snapshot for this platform.
type release struct {
	source, dist, url, keyring string
}

func buildRelease(t *testing.T) release {
	goreleaser, gpg := testenv.Program(t, "goreleaser"), testenv.Program(t, "gpg")
	testenv.Program(t, "curl")
	source := checkout(t)
	source.Git("tag", "v1.2.3")
	source.Git("remote", "add", "origin", "https://example.com/chartfit/chartfit.git")

	config := readYAML[map[string]any](t, source.Dir, ".goreleaser.yaml")
	build := config["builds"].([]any)[0].(map[string]any)
	build["goos"], build["goarch"] = []string{runtime.GOOS}, []string{runtime.GOARCH}
	writeFile(t, filepath.Join(source.Dir, ".goreleaser.yaml"), string(must(yaml.Marshal(config))))

	keys := must(os.MkdirTemp("", "gpg")) // short, since it holds a socket
	sh := shell{t, source.Dir, []string{"GNUPGHOME=" + keys, "CHARTFIT_SIGNING_KEY=throwaway"}}
	t.Cleanup(func() { _ = os.RemoveAll(keys) }) // the agent ends when its folder goes
	r := release{source: source.Dir, dist: filepath.Join(source.Dir, "dist"), keyring: filepath.Join(keys, "public.gpg")}
	sh.exits(0, gpg, "--batch", "--passphrase=", "--quick-generate-key", "throwaway", "rsa2048", "sign", "never")
	sh.exits(0, gpg, "--batch", "--output", r.keyring, "--export")
	sh.exits(0, goreleaser, "release", "--snapshot")
	sh.exits(0, "gpgconf", "--kill", "gpg-agent")
	r.url = serve(t, r.dist)
	return r
}

func TestRelease(t *testing.T) {
	r := buildRelease(t)
	t.Run("plugin", func(t *testing.T) { withEachHelm(t, r.testPlugin) })
	t.Run("download", r.testDownload)
	t.Run("tampered", r.testTampered)
	t.Run("action", r.testAction)
	t.Run("gitlab", r.testGitLab)
	t.Run("pre-commit", r.testPreCommit)
	t.Run("rightsizing job", r.testRightsizingJob)
}

func (r release) testPlugin(t *testing.T, h helm) {
	h.shell = h.with(pathOf(t)) // neither Go nor a shell
	if h.is4 {
		requireText(t, h.run(0, "plugin", "install", "--keyring", r.keyring, r.url+"/"+archiveName), "throwaway")
		requireText(t, h.run(0, "plugin", "list"), "signed")
		if strings.Contains(h.run(0, "plugin", "list"), "unsigned") {
			t.Error("Helm lists the plugin as unsigned")
		}
	} else {
		h.installUnsigned(0, r.url+"/"+archiveName)
	}
	requireText(t, h.run(0, "plugin", "list"), snapshotVersion)
	h.usePlugin(snapshotVersion)
}

// install downloads the program into a new folder.
func (r release) install(t *testing.T) (folder string) {
	folder = t.TempDir()
	shell{t, r.source, []string{"CHARTFIT_RELEASE_URL=" + r.url}}.exits(0, "sh", "packaging/install.sh", folder)
	return folder
}

func (r release) testDownload(t *testing.T) {
	program := filepath.Join(r.install(t), "chartfit")
	requireText(t, shell{t: t}.exits(0, program, "--version"), snapshotVersion)
	requireText(t, must(buildinfo.ReadFile(program)).String(), "CGO_ENABLED=0")
}

func (r release) testTampered(t *testing.T) {
	mirror, folder := t.TempDir(), t.TempDir()
	for _, name := range []string{"checksums.txt", archiveName + ".prov"} {
		writeFile(t, filepath.Join(mirror, name), readFile(r.dist, name))
	}
	writeFile(t, filepath.Join(mirror, archiveName), readFile(r.dist, archiveName)+strings.Repeat("\x00", 512))
	url := serve(t, mirror)

	out := shell{t, r.source, []string{"CHARTFIT_RELEASE_URL=" + url}}.exits(1, "sh", "packaging/install.sh", folder)
	requireText(t, out, "does not match its checksum")
	if files := must(os.ReadDir(folder)); len(files) > 0 {
		t.Errorf("installed %v", files)
	}
	requireText(t, newHelm(t, "helm4").run(1, "plugin", "install", "--keyring", r.keyring, url+"/"+archiveName), "sum does not match")
}
