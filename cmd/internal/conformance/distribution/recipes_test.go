package distribution_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/chartfit/chartfit/cmd/internal/testenv"
)

// step is a step of a GitHub workflow or composite action.
type step struct {
	ID, Run string
	Env     map[string]string
}

type action struct {
	Inputs map[string]struct{ Default string }
	Runs   struct{ Steps []step }
}

var expression = regexp.MustCompile(`\$\{\{ *(.*?) *\}\}`)

// run runs a step's script as GitHub does, with the expressions in its env taken from context.
func (s step) run(sh shell, code int, context map[string]string) string {
	sh.t.Helper()
	for name, value := range s.Env {
		sh = sh.with(name + "=" + expression.ReplaceAllStringFunc(value, func(match string) string {
			return context[expression.FindStringSubmatch(match)[1]]
		}))
	}
	return sh.exits(code, "bash", "-e", "-o", "pipefail", "-c", s.Run)
}

func TestWorkflowsAreValid(t *testing.T) {
	actionlint := testenv.Program(t, "actionlint")
	r := testenv.NewRepository(t, "-- .github/chartfit/action.yml --\n"+readFile(projectRoot, "action.yml"))
	for _, recipe := range must(filepath.Glob(projectRoot + "/packaging/recipes/github-*")) {
		r.Write("-- .github/workflows/" + filepath.Base(recipe) + " --\n" + readFile(recipe))
	}
	shell{t: t, dir: r.Dir}.exits(0, actionlint)

	for _, step := range readYAML[action](t, projectRoot, "action.yml").Runs.Steps {
		if expression.MatchString(step.Run) {
			t.Errorf("step %s has an expression in its script", step.ID)
		}
	}
}

// pullRequest is a clone whose branch breaks the chart "new shop", while "old" was broken before.
func pullRequest(t *testing.T) testenv.Repository {
	chart := func(name, memory string) string {
		return strings.NewReplacer("chart/", name+"/", "128Mi", memory).Replace(shop)
	}
	r := testenv.NewRepository(t, chart("old", "1Gi")+chart("new shop", "128Mi"))
	r.Git("update-ref", "refs/remotes/origin/main", "HEAD")
	r.Git("switch", "-c", "topic")
	r.Write(chart("new shop", "512Mi"))
	r.Commit()
	return r
}

func (r release) testAction(t *testing.T) {
	temp, definition := t.TempDir(), readYAML[action](t, r.source, "action.yml")
	sh := shell{t, pullRequest(t).Dir, []string{
		"GITHUB_ACTION_PATH=" + r.source, "RUNNER_TEMP=" + temp, "GITHUB_BASE_REF=main",
		"GITHUB_OUTPUT=" + temp + "/output", "GITHUB_PATH=" + temp + "/path", "GITHUB_STEP_SUMMARY=" + temp + "/summary",
	}}
	steps := map[string]step{}
	for _, step := range definition.Runs.Steps {
		steps[step.ID] = step
	}
	run := func(id string, code int, with map[string]string) string {
		t.Helper()
		context := map[string]string{}
		for name, input := range definition.Inputs {
			value, given := with[name]
			if !given {
				value = input.Default
			}
			context["inputs."+name] = value
		}
		return steps[id].run(sh, code, context)
	}

	run("source", 0, nil)
	run("install", 0, map[string]string{"release-url": r.url})
	requireText(t, readFile(temp, "path"), "chartfit-bin")
	requireText(t, run("lint", 1, nil), "::error file=new shop/values.yaml,line=1,", "1 error in 1 chart")
	requireText(t, readFile(temp, "summary"), "`new shop/values.yaml:1`")
	outputs := regexp.MustCompile(`^hash=[0-9a-f]+\ngo=1\.\d+\nsarif=(.+)\n`).FindStringSubmatch(readFile(temp, "output"))
	if outputs == nil {
		t.Fatalf("outputs: %s", readFile(temp, "output"))
	}
	requireText(t, readFile(outputs[1]), "new%20shop/values.yaml")

	requireText(t, run("lint", 0, map[string]string{"base": "", "fail-on": "never"}), "2 errors in 2 charts")
	requireText(t, run("lint", 0, map[string]string{"base": "", "paths": "old\nnew shop\n", "args": "--set\n memory=64Mi"}), "No findings in 2 charts")
	requireText(t, run("lint", 2, map[string]string{"base": "", "paths": "$(echo old)"}), "no chart at $(echo old)")

	recipe := readYAML[struct {
		Jobs map[string]struct {
			Steps []struct{ With map[string]string }
		}
	}](t, r.source, "packaging/recipes/github-lint.yml").Jobs["chartfit"].Steps[2].With
	recipe["base"] = "HEAD"
	run("lint", 0, recipe)
	sh.exits(0, "cp", "old/values.yaml", "values-qa.yaml")
	requireText(t, run("lint", 1, recipe), "values-qa.yaml: no known release reads it")
}

func (r release) testGitLab(t *testing.T) {
	job := readYAML[map[string]struct {
		Before    []string `yaml:"before_script"`
		Script    []string
		Artifacts struct{ Reports map[string]string }
	}](t, r.source, "packaging/recipes/gitlab-ci.yml")["chartfit"]
	script := strings.Join(append(job.Before, job.Script...), "\n")
	clone := pullRequest(t)
	sh := shell{t, clone.Dir, []string{
		"CHARTFIT_GIT_URL=" + r.source, "CHARTFIT_REF=v1.2.3", "CHARTFIT_RELEASE_URL=" + r.url,
		"CI_MERGE_REQUEST_TARGET_BRANCH_SHA=", "CI_MERGE_REQUEST_DIFF_BASE_SHA=",
	}}

	out := sh.with("CI_MERGE_REQUEST_DIFF_BASE_SHA="+clone.Git("rev-parse", "main")).exits(1, "sh", "-ec", script)
	requireText(t, out, "1 error in 1 chart")
	requireText(t, readFile(clone.Dir, job.Artifacts.Reports["codequality"]), "new shop/values.yaml", "old/values.yaml")
	requireText(t, readFile(clone.Dir, job.Artifacts.Reports["junit"]), `failures="1"`)
	requireText(t, sh.exits(1, "sh", "-ec", script), "2 errors in 2 charts")

	sh = sh.with("CI_MERGE_REQUEST_DIFF_BASE_SHA=" + clone.Git("rev-parse", "HEAD"))
	sh.exits(0, "sh", "-ec", script)
	clone.Write("-- values-qa.yaml --\nmemory: 1Gi\n")
	requireText(t, sh.exits(1, "sh", "-ec", script), "values-qa.yaml: no known release reads it")
}

func (r release) testPreCommit(t *testing.T) {
	preCommit := testenv.Program(t, "pre-commit")
	work := pullRequest(t)
	work.Write("-- .pre-commit-config.yaml --\nrepos:\n  - {repo: " + r.source + ", rev: v1.2.3, hooks: [{id: chartfit-system}]}\n")
	work.Commit()
	sh := shell{t, work.Dir, []string{"PRE_COMMIT_HOME=" + t.TempDir(), "PATH=" + r.install(t) + ":" + os.Getenv("PATH")}}
	sh.exits(0, preCommit, "install")

	work.Write("-- old/values.yaml --\n# still too much\nmemory: 1Gi\n")
	sh.exits(0, "git", "commit", "--all", "--message=comment")
	work.Write("-- old/values.yaml --\nmemory: 1GB\n")
	requireText(t, sh.exits(1, "git", "commit", "--all", "--message=break"), "quantity-invalid", "old/values.yaml:1")
}
