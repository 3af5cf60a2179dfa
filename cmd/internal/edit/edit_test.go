package edit

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/chartfit/chartfit/cmd/internal/estate"
	"github.com/chartfit/chartfit/cmd/internal/run"
	"github.com/chartfit/chartfit/cmd/internal/testenv"
	"github.com/chartfit/chartfit/recommend"
	"github.com/chartfit/chartfit/render"
)

// trial is a repository in the working directory, with what the last run said.
type trial struct {
	*testing.T
	notices []string
}

func newTrial(t *testing.T, files string, uses ...string) *trial {
	t.Helper()
	testenv.EnterFiles(t, testenv.WebChart+files)
	if len(uses) > 0 {
		if err := testenv.WriteSteadyRecording("usage.history", uses...); err != nil {
			t.Fatal(err)
		}
	}
	return &trial{T: t}
}

func (t *trial) must(err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (t *trial) start(query estate.Query) *run.Runner {
	t.Helper()
	r, err := run.Start(t.Context(), query, run.Options{Notice: func(text string) { t.notices = append(t.notices, text) }})
	t.must(err)
	t.Cleanup(r.Close)
	return r
}

func (t *trial) plan(query estate.Query) (*Editor, []*run.Advice) {
	t.Helper()
	query.Installed, query.History.Given.Recording = true, "usage.history"
	r := t.start(query)
	advised, _, err := r.Recommend()
	t.must(err)
	editor := New(r)
	unwritten, err := editor.Resize(advised, "")
	t.must(err)
	for _, left := range unwritten {
		t.notices = append(t.notices, fmt.Sprintf("%s: %v", left.Release, left.Reason))
	}
	t.notices = append(t.notices, editor.Held()...)
	return editor, advised
}

// write also requires that a second run changes nothing.
func (t *trial) write(query estate.Query, wantFiles ...string) []*run.Advice {
	t.Helper()
	editor, advised := t.plan(query)
	if got := editor.Files(); !slices.Equal(got, wantFiles) {
		t.Fatalf("it edits %q, not %q: %q", got, wantFiles, t.notices)
	}
	t.must(editor.Write())
	if again, _ := t.plan(query); len(again.Files()) > 0 {
		t.Errorf("a second run edits %q", again.Files())
	}
	return advised
}

func (t *trial) fix(query estate.Query) {
	t.Helper()
	r := t.start(query)
	result, err := r.Lint()
	t.must(err)
	editor := New(r)
	_, err = editor.Fix(result.Findings)
	t.must(err)
	t.must(editor.Write())
}

func (t *trial) holds(file, pattern string) {
	t.Helper()
	data, err := os.ReadFile(file)
	if t.must(err); !regexp.MustCompile(pattern).Match(data) {
		t.Errorf("%s does not match %s:\n%s", file, pattern, data)
	}
}

func (t *trial) said(text string) {
	t.Helper()
	if !strings.Contains(strings.Join(t.notices, "\n"), text) {
		t.Errorf("no notice has %q: %q", text, t.notices)
	}
}

const sharing = `
-- common.yaml --
resources:
  limits:
    memory: 4Gi # for all
-- .chartfit.yaml --
releases:
  - {name: cart, chart: web, environment: prod, namespace: live, values: [common.yaml]}
  - {name: cart, chart: web, environment: staging, namespace: test, values: [common.yaml]}
`

var staging = estate.Query{Environments: []string{"staging"}}

func TestASharedKeyIsEnoughForEachReader(test *testing.T) {
	t := newTrial(test, sharing, "live/cart=0.3,1500", "test/cart=0.01,100")
	advised := t.write(estate.Query{}, "common.yaml")
	t.holds("common.yaml", `memory: 1\d\d\dMi # for all`)
	prod, small := advised[0].Report.Containers[0], advised[1].Report.Containers[0]
	if !small.Proposed.Limits.Memory().Equal(*prod.Proposed.Limits.Memory()) || !slices.Contains(small.SharedWith, "prod/live/cart") {
		t.Errorf("staging's report has %v, shared with %q", small.Proposed, small.SharedWith)
	}
}

func TestOneReadersCutDoesNotUndoAnothersSaving(test *testing.T) {
	t := newTrial(test, sharing, "live/cart=0.3,700", "test/cart=0.01,100")
	t.must(os.WriteFile("common.yaml", []byte("resources: {requests: {memory: 1Gi}, limits: {memory: 1Gi}}\n"), 0o644))
	t.write(estate.Query{}, "common.yaml")
	t.holds("common.yaml", `requests: \{memory: 8\d\dMi, cpu: 3\d\dm\}, limits: \{memory: 1Gi\}`)
}

func TestNothingIsCutWhileAReaderHasNoHistory(test *testing.T) {
	t := newTrial(test, sharing, "test/cart=0.01,100")
	for _, query := range []estate.Query{staging, {}} {
		advised := t.write(query)
		if report := advised[len(advised)-1].Report; len(report.Patch) > 0 || report.Containers[0].Status != recommend.Keep {
			t.Errorf("the report has the patch %v", report.Patch)
		}
	}
	t.said("such as values-cart-staging.yaml, at .chartfit.yaml:3")
}

func TestARaiseReachesAReaderThatIsNotSelected(test *testing.T) {
	t := newTrial(test, sharing, "test/cart=0.01,5000")
	t.write(staging, "common.yaml")
	t.holds("common.yaml", `memory: 5\S+i # for all`)
	if data, _ := os.ReadFile("common.yaml"); strings.Contains(string(data), "cpu") {
		t.Errorf("prod's CPU is cut:\n%s", data)
	}
}

func TestALayerOfItsOwnIsBetter(test *testing.T) {
	own := strings.Replace(sharing, "test, values: [common.yaml]", "test, values: [common.yaml, {file: staging.yaml, optional: true}]", 1)
	t := newTrial(test, own, "test/cart=0.01,100")
	t.write(staging, "staging.yaml")
	t.holds("staging.yaml", `limits:\n    memory: 1\d\dMi`)
}

func TestReleasesThatTakeInAnAnchorGetItsEdit(test *testing.T) {
	t := newTrial(test, `
-- helmfile.yaml --
templates:
  web: &web
    chart: ./web
    values: [resources: &sizes {limits: {memory: 4Gi}}]
releases:
  - {<<: *web, name: cart, namespace: live}
  - {<<: *web, name: cart, namespace: test}
  - {name: mail, chart: ./web, values: [resources: *sizes]}
`, "live/cart=0.3,1500", "test/cart=0.01,100")
	t.write(estate.Query{}, "helmfile.yaml")
	t.holds("helmfile.yaml", `&sizes \{limits: \{memory: 1\d\d\dMi.*\n.*\n.*\*web, name: cart, namespace: live\}\n.*\*web, name: cart, namespace: test\}\n.*memory: 4Gi`)
}

func TestAKeyIsEditedWhereItStands(test *testing.T) {
	t := newTrial(test, `
-- sizes.yaml --
apps:
  - {name: mail, values: {resources: {limits: {memory: 3Gi}}}}
  - {name: cart, values: {resources: {limits: {memory: 3Gi}}}}
-- .chartfit.yaml --
releases:
  - {name: mail, chart: web, values: [{file: sizes.yaml, at: "apps[0].values"}]}
  - {name: cart, chart: web, values: [{file: sizes.yaml, at: "apps[1].values"}, {inline: {replicas: 3}}]}
  - name: shop
    chart: web
    values:
      - inline:
          resources: {requests: {cpu: 2}}
`, "default/cart=0.01,100", "default/shop=0.1,800")
	t.write(estate.Query{}, ".chartfit.yaml", "sizes.yaml")
	t.holds("sizes.yaml", `mail, values: \{resources: \{limits: \{memory: 3Gi\}\}\}\}\n.*cart.*limits: \{memory: 1\d\dMi`)
	t.holds(".chartfit.yaml", `\{inline: \{replicas: 3\}\}(?s:.*)cpu: 1\d\dm`)
}

func TestAnotherReaderGainsNoErrorAndNoSideEffect(test *testing.T) {
	for name, other := range map[string]string{
		"request-above-limit": "-- other.yaml --\nresources: {limits: {memory: 2Gi}}\n",
		"also change data.size": "-- other.yaml --\nshow: true\nresources: {limits: {memory: 9Gi}}\n-- web/templates/map.yaml --\n" +
			"{{- if .Values.show }}\n{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {size: {{ .Values.resources.requests.memory }} }}\n{{- end }}\n",
		"does not render":   "-- other.yaml --\nresources: [\n",
		"cannot be checked": "-- other.yaml --\n",
	} {
		test.Run(name, func(test *testing.T) {
			chart := "web"
			if name == "cannot be checked" {
				chart = `"oci://registry.example/web"`
			}
			t := newTrial(test, other+`
-- common.yaml --
-- .chartfit.yaml --
releases:
  - {name: cart, chart: web, values: [common.yaml]}
  - {name: mail, chart: `+chart+`, values: [common.yaml, other.yaml]}
`, "default/cart=0.9,3000")
			_, advised := t.plan(estate.Query{Render: render.Options{Release: "cart"}})
			t.write(estate.Query{Render: render.Options{Release: "cart"}})
			t.notices = append(t.notices, advised[0].Report.Notes...)
			t.said(name)
		})
	}
}

func TestADependencysValuesHaveItsParentAsAReader(test *testing.T) {
	t := newTrial(test, `
-- shop/Chart.yaml --
{apiVersion: v2, name: shop, version: 1.0.0, dependencies: [{name: web, version: 1.0.0, repository: "file://../web"}]}
-- .chartfit.yaml --
releases: [{name: cart, chart: web}, {name: shop, chart: shop}]
`, "default/cart=0.01,100")
	t.write(estate.Query{Render: render.Options{Release: "cart"}})
	t.said("shop reads it too, and has no history")
}

func TestRaisesMustFitAQuotaTogether(test *testing.T) {
	for hard, refusal := range map[string]string{
		"requests.cpu: 6500m": "bring the error quota-exceeded",
		// An error that stands already excuses no raise.
		"requests.cpu: 6500m, pods: 1": "go further over requests.cpu of quota default/team",
	} {
		test.Run(hard, func(test *testing.T) {
			t := newTrial(test, `
-- cluster.yaml --
{apiVersion: v1, kind: ResourceQuota, metadata: {name: team, namespace: default}, spec: {hard: {`+hard+`}}}
-- .chartfit.yaml --
defaults: {cluster: [cluster.yaml]}
releases:
  - {name: a, chart: web, values: [{file: a.yaml, optional: true}]}
  - {name: b, chart: web, values: [{file: b.yaml, optional: true}]}
`, "default/a=1.4,900", "default/b=1.9,900")
			t.write(estate.Query{}, "a.yaml")
			t.said("b: with the other releases it would " + refusal)
		})
	}
}

func TestSomeFilesAreNeverEdited(test *testing.T) {
	for file, text := range map[string]string{
		"secrets.yaml":     "token: ENC[AES256_GCM,data:AAAA]\nsops:\n  mac: ENC[AES256_GCM,data:AAAA]\n",
		"prod.yaml.gotmpl": "replicas: 2\n",
		"release.yaml":     "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: web}\n",
	} {
		test.Run(file, func(test *testing.T) {
			t := newTrial(test, "-- "+file+" --\n"+text, "default/web=0.01,100")
			t.write(estate.Query{Paths: []string{"web"}, Render: render.Options{ValuesFiles: []string{file}}})
			t.said("cannot edit " + file)
		})
	}
}

func TestAWriteIsAllOrNothing(test *testing.T) {
	t := newTrial(test, `
-- a.yaml --
-- b.yaml --
-- .chartfit.yaml --
releases: [{name: a, chart: web, values: [a.yaml]}, {name: b, chart: web, values: [b.yaml]}]
`, "default/a=0.01,100", "default/b=0.01,100")
	editor, _ := t.plan(estate.Query{})
	t.must(os.WriteFile("b.yaml", []byte("replicas: 9\n"), 0o644))
	if err := editor.Write(); err == nil || !strings.Contains(err.Error(), "b.yaml changed while") {
		t.Errorf("got %v", err)
	}
	t.holds("a.yaml", `\A\z`)
	t.holds("b.yaml", `\Areplicas: 9\n\z`)
}

const configMap = "-- web/templates/map.yaml --\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata:\n"

func TestAFixSparesAReaderThatIsNotSelected(test *testing.T) {
	t := newTrial(test, configMap+`  size: "{{ .Values.size }}"
-- small.yaml --
size: 5000000
-- large.yaml --
size: 512mb
-- .chartfit.yaml --
releases: [{name: a, chart: web, environment: staging, values: [small.yaml]}, {name: b, chart: web, values: [large.yaml]}]
`)
	t.fix(staging)
	t.holds("web/templates/map.yaml", `\.Values\.size \}\}`)
	t.holds("small.yaml", `size: "5000000"`)
}

func TestAFixSwitchesNothingOn(test *testing.T) {
	t := newTrial(test, configMap+`  {{- toYaml .Values.env | nindent 2 }}
{{- if .Values.env.DEBUG }}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: debug}}
{{- end }}
-- env.yaml --
env: {DEBUG: false, PORT: 80}
`)
	t.fix(estate.Query{Paths: []string{"web"}, Render: render.Options{ValuesFiles: []string{"env.yaml"}}})
	t.holds("env.yaml", `DEBUG: false, PORT: "80"`)
	t.said("would add ConfigMap/debug")
}

func TestNoConfigDoesNotHideTheConfiguredReadersOfAFile(test *testing.T) {
	t := newTrial(test, sharing, "test/cart=0.01,100")
	t.write(estate.Query{Paths: []string{"web"}, NoConfig: true, Render: render.Options{Release: "cart", Namespace: "test", ValuesFiles: []string{"common.yaml"}}})
	t.said("prod/live/cart reads it too")
}

func TestASharedRaiseMustFitTheQuotaOfTheCommandLine(test *testing.T) {
	t := newTrial(test, `
-- common.yaml --
resources: {requests: {cpu: 1}}
-- quota.yaml --
{kind: ResourceQuota, metadata: {name: team, namespace: shop}, spec: {hard: {requests.cpu: "7"}}}
-- .chartfit.yaml --
releases:
  - {name: mail, chart: web, namespace: shop, values: [common.yaml]}
  - {name: cart, chart: web, namespace: shop, values: [common.yaml]}
`, "shop/cart=1.8,900")
	t.write(estate.Query{Render: render.Options{Release: "cart"}, Cluster: []string{"quota.yaml"}})
	t.said("quota-exceeded")
}

func TestASharedRaiseMustFitTheQuotaOfAnotherEnvironment(test *testing.T) {
	for _, query := range []estate.Query{{}, {Environments: []string{"prod"}}} {
		t := newTrial(test, `
-- common.yaml --
resources: {requests: {cpu: 1}}
-- quota.yaml --
{kind: ResourceQuota, metadata: {name: team, namespace: test}, spec: {hard: {requests.cpu: "7"}}}
-- .chartfit.yaml --
environments: {staging: {cluster: [quota.yaml]}}
releases:
  - {name: cart, chart: web, environment: prod, namespace: live, values: [common.yaml]}
  - {name: cart, chart: web, environment: staging, namespace: test, values: [common.yaml]}
  - {name: mail, chart: web, environment: staging, namespace: test, values: [{inline: {replicas: 4}}]}
`, "live/cart=1.6,900", "test/cart=0.1,900")
		editor, _ := t.plan(query)
		t.must(editor.Write())
		t.holds("common.yaml", `cpu: 1\b`)
		t.said("quota-exceeded")
	}
}

func TestOneReleaseOverALimitRangeDoesNotExcuseAnother(test *testing.T) {
	t := newTrial(test, `
-- platform/Chart.yaml --
{apiVersion: v2, name: platform, version: 1.0.0}
-- platform/templates/range.yaml --
{apiVersion: v1, kind: LimitRange, metadata: {name: small, namespace: test}, spec: {limits: [{type: Container, max: {memory: 2Gi}}]}}
-- common.yaml --
resources: {limits: {memory: 2Gi}}
-- .chartfit.yaml --
releases:
  - {name: platform, chart: platform, namespace: platform}
  - {name: cart, chart: web, namespace: live, values: [common.yaml]}
  - {name: mail, chart: web, namespace: test, values: [common.yaml]}
  - {name: over, chart: web, namespace: test, values: [common.yaml, {inline: {resources: {limits: {memory: 3Gi}}}}]}
`, "live/cart=0.9,2000")
	t.write(estate.Query{Render: render.Options{Release: "cart"}})
	t.said("limitrange-violated in test/mail")
}

func TestARaiseMustFitTheQuotaBesideALargerReleaseThatStays(test *testing.T) {
	t := newTrial(test, `
-- cart.yaml --
replicas: 2
-- quota.yaml --
{kind: ResourceQuota, metadata: {name: team, namespace: shop}, spec: {hard: {requests.cpu: "7"}}}
-- .chartfit.yaml --
releases:
  - {name: cart, chart: web, namespace: shop, values: [cart.yaml]}
  - {name: mail, chart: web, namespace: shop, values: [{inline: {replicas: 4}}]}
`, "shop/cart=1.6,900")
	t.write(estate.Query{Cluster: []string{"quota.yaml"}})
	t.said("quota-exceeded")
}
