package distribution_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chartfit/chartfit/cmd/internal/testenv"
)

// fakeGitHub stands for the gh program: it logs its calls, and lists the pull request that it made.
const fakeGitHub = `#!/bin/sh
echo "$*" >>"$RUNNER_TEMP/gh.log"
if [ "$2" = list ] && grep -q create "$RUNNER_TEMP/gh.log"; then echo 7; fi
`

func (r release) testRightsizingJob(t *testing.T) {
	now := time.Now().Unix()
	prometheus := testenv.Prometheus(t, func(m *testenv.Metrics) {
		m.Container(testenv.Labels{"namespace": "shop", "pod": "shop", "container": "app", "image": "shop"},
			testenv.Scrapes{From: now - 2*86400, To: now, Every: 300}, testenv.Constant(0.1), testenv.Constant(100<<20))
	})
	workflow := readYAML[struct {
		Env  map[string]string
		Jobs map[string]struct{ Steps []step }
	}](t, r.source, "packaging/recipes/github-rightsize.yml")

	pod, _, _ := strings.Cut(strings.ReplaceAll(shop, "chart/", "charts/shop/"), "      resources:")
	work := testenv.NewRepository(t, pod+"      resources: {{ toJson .Values.resources }}\n"+
		"-- environments/prod.yaml --\n# Sized by guess.\nresources:\n  requests: {cpu: 2, memory: 4Gi}\n  limits: {memory: 4Gi}\n")
	origin, temp, bin := t.TempDir(), t.TempDir(), r.install(t)
	work.Git("init", "--bare", origin)
	work.Git("remote", "add", "origin", origin)
	writeFile(t, filepath.Join(bin, "gh"), fakeGitHub)
	sh := shell{t, work.Dir, []string{"RUNNER_TEMP=" + temp, "PATH=" + bin + ":" + os.Getenv("PATH")}}
	for name, value := range workflow.Env {
		sh = sh.with(name + "=" + value)
	}
	runJob := func() (out string) {
		work.Git("switch", "main")
		for _, step := range workflow.Jobs["rightsize"].Steps {
			out += step.run(sh, 0, map[string]string{"vars.PROMETHEUS_URL": prometheus.URL})
		}
		return out
	}

	runJob()
	requireText(t, readFile(temp, "gh.log"), "pr create --head rightsize/shop")
	requireText(t, readFile(temp, "evidence.md"), "4Gi")
	if pushed := work.Git("-C", origin, "show", "rightsize/shop:environments/prod.yaml"); strings.Contains(pushed, "4Gi") || !strings.Contains(pushed, "# Sized") {
		t.Errorf("pushed:\n%s", pushed)
	}
	runJob()
	requireText(t, readFile(temp, "gh.log"), "pr edit 7")
	work.Git("branch", "--force", "main", "rightsize/shop")
	requireText(t, runJob(), "Nothing to change.")
}
