package argo

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestOrderOfValues(t *testing.T) {
	expect(t, checkout(t, map[string]string{
		"charts/echo/one.yaml": "a: 1\nb: 1\nc: 1\nd: 1\nlist: [x, z]\n", "env/cart.yaml": "b: 2\n", "charts/echo/text": "a,{b}\\\n",
		"cart.yaml": app("cart", `valueFiles: [one.yaml, /env/$ARGOCD_APP_NAME.yaml]
values: 'ignored: true'
valuesObject: {c: 3, d: 3}
parameters:
  - {name: d, value: "5", forceString: true}
  - {name: d, value: "4"}
  - {name: 'list[1]', value: "a,b"}
  - {name: 'x\.y', value: '{1,b}'}
  - {name: count, value: "1000000"}
  - {name: at, value: '$ARGOCD_APP_NAMESPACE$$$NONE'}
fileParameters: [{name: text, path: text}]`),
	}), `
/shop/cart
  a=1 charts/echo/one.yaml:1
  at="shop$" cart.yaml:18 fixed
  b=2 env/cart.yaml:1
  c=3 cart.yaml:11
  count=1000000 cart.yaml:17
  d="5" cart.yaml:13
  list[0]="x" charts/echo/one.yaml:5
  list[1]="a,b" cart.yaml:15
  text="a,{b}\\\n" charts/echo/text:1 fixed
  x\.y[0]=1 cart.yaml:16 fixed
  x\.y[1]="b" cart.yaml:16 fixed
`)
}

func TestGlobsReferencesAndOverrides(t *testing.T) {
	expect(t, checkout(t, map[string]string{
		"env/a.yaml": "k: a\n", "env/deep/b.yaml": "k: b\nb: 1\n", "charts/echo/.argocd-source-cart.yaml": "helm:\n  valuesObject: {tag: new}\n",
		"cart.yaml": "\ufeff" + strings.ReplaceAll(`apiVersion: v1
kind: List
items:
  - apiVersion: argoproj.io/v1alpha1
    kind: Application
    metadata: {name: cart}
    spec:
      destination: {name: eu-1, namespace: shop}
      sources:
        - {repoURL: 'git@git.example.com:shop/deploy', ref: here}
        - {repoURL: 'https://git.example.com/shop/other', ref: there}
        - repoURL: `+self+`
          path: ./charts/echo/
          helm:
            releaseName: basket
            ignoreMissingValueFiles: true
            valueFiles: ['$here/env/**/*.yaml', $here/env/a.yaml, none.yaml, $there/v.yaml, 'https://me:pw@example.com/v.yaml?t=1']
            valuesObject: {tag: old, own: 1}
        - {repoURL: registry.example.com/charts, chart: redis, targetRevision: 1.2}
`, "\n", "\r\n"),
	}), `
eu-1/shop/basket without shop/other/v.yaml without example.com/v.yaml
  b=1 env/deep/b.yaml:2
  k="a" env/a.yaml:1
  own=1 cart.yaml:18
  tag="new" charts/echo/.argocd-source-cart.yaml:2
eu-1/shop/cart oci://registry.example.com/charts redis 1.2
`)
}

func TestWhatIsNotCheckedIsNamed(t *testing.T) {
	repo := checkout(t, map[string]string{
		"a.yaml": app("a", "valueFiles: [none.yaml]"), "b.yaml": appOf("b", "charts/gone", ""), "c.yaml": app("c", "valueFiles: [/link.yaml]"),
		"d.yaml": app("d", "valueFiles: [../../../out.yaml]"), "e.yaml": app("e", "valueFiles: one"), "f.yaml": app("f", "values: ["),
		"g.yaml": "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: g}\nspec: {source: {targetRevision: v2}}\n",
		"h.yaml": appOfFolder("h", "plain"), "plain/pod.yaml": "kind: Pod\n", "i.yaml": app("i", "valueFiles: [$none/v.yaml]"),
		"k.yaml":    strings.Replace(app("k", ""), "Application", "application", 1),
		"root.yaml": strings.Replace(appOfFolder("root", "z"), "{namespace", "{name: west, namespace", 1), "z/j.yaml": app("j", ""),
	})
	outside := filepath.Join(t.TempDir(), "out.yaml")
	if err := os.WriteFile(outside, nil, 0o644); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink(outside, "link.yaml"); err != nil {
		t.Skip(err)
	}
	expect(t, repo, `
//f.yaml broken: f.yaml:9 is not valid YAML: did not find expected ',' or ']'
/shop/a broken: its values file charts/echo/none.yaml does not exist
/shop/b broken: its path charts/gone is not in the repository
/shop/c skipped: read link.yaml: leads outside the repository
/shop/d skipped: read ../out.yaml: leads outside the repository
//e broken: it is not a valid Application: spec.source.helm.valueFiles must be a list
//g skipped: it has no source with a repoURL, so it may be a patch for another Application
/shop/h skipped: its source is plain manifests, not a Helm chart
/shop/i broken: its values file $none/v.yaml names no source's ref
//k broken: its kind is "application", and not Application
west/shop/j
`)
}

func TestEnvironments(t *testing.T) {
	expect(t, checkout(t, map[string]string{
		"charts/echo/values-prod-eu.yaml": "", "a.yaml": app("a", "valueFiles: [values-prod-eu.yaml]"),
		"clusters/staging/b.yaml": app("b", ""), "sites/north/c.yaml": app("c", ""), "sites/south/c.yaml": app("c", ""), "test-runner.yaml": app("test-runner", ""),
	}), "prod-eu/shop/a\nstaging/shop/b\nnorth/shop/c\nsouth/shop/c\n/shop/test-runner\n")
}

func TestEachApplicationInAFolderInheritsItsEnvironment(t *testing.T) {
	root := func(name string) string {
		return strings.Replace(appOfFolder(name, "apps"), "{namespace", "{name: west, namespace", 1)
	}
	expect(t, checkout(t, map[string]string{
		"one.yaml": root("one"), "two.yaml": root("two"), "apps/a.yaml": app("a", ""), "apps/b.yaml": app("b", ""),
	}), "west/shop/a\nwest/shop/b\n")
}

func TestAReleaseHasALayerOfItsOwn(t *testing.T) {
	repo := checkout(t, map[string]string{
		"shared.yaml": "", "own.yaml": "", "a.yaml": app("a", "valueFiles: [/shared.yaml]"), "b.yaml": app("b", "valueFiles: [/shared.yaml, /own.yaml]"),
		"c.yaml": appOf("c", "charts/c", ""), "charts/c/Chart.yaml": chartNamed("c"), "charts/c/values.yaml": "",
	})
	for name, want := range map[string]string{"a": "a.yaml spec.source.helm.valuesObject", "b": "own.yaml", "c": "charts/c/values.yaml"} {
		if got := editPlace(t, repo, name); got != want {
			t.Errorf("%s is edited in %q, want %q", name, got, want)
		}
	}
}

func BenchmarkFind500(b *testing.B) {
	files := map[string]string{}
	for i := range 500 {
		files[fmt.Sprintf("apps/%d.yaml", i)] = app(fmt.Sprint("app-", i), "valuesObject: {resources: {requests: {cpu: 1}}}")
	}
	repo := checkout(b, files)
	for b.Loop() {
		if fresh := *repo; len(Find(&fresh)) != 500 {
			b.Fatal("some are missing")
		}
	}
}

func TestKustomizeOverlays(t *testing.T) {
	repo := checkout(t, map[string]string{
		"base/cart.yaml": app("cart", "valuesObject: {cpu: 1, memory: 1Gi}"), "base/kustomization.yaml": "resources: [cart.yaml]\n",
		"prod/kustomization.yaml": "resources: [../base]\npatches: [{path: cart.yaml}]\n",
		"prod/cart.yaml":          "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: cart}\nspec: {source: {helm: {valuesObject: {cpu: 2}}}}\n",
		"dev/kustomization.yaml": `resources: [../base]
patches:
  - target: {kind: Application}
    patch: |
      - {op: replace, path: /spec/source/helm/valuesObject/memory, value: 2Gi}
`,
	})
	expect(t, repo, `
dev/shop/cart
  cpu=1 base/cart.yaml:9
  memory="2Gi" dev/kustomization.yaml:5
prod/shop/cart
  cpu=2 prod/cart.yaml:4
  memory="1Gi" base/cart.yaml:9
`)
}

// patching is an Application that deploys the folder apps to a cluster, with a patch at line 12.
func patching(cluster, values string) string {
	return `apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: root-` + cluster + `}
spec:
  destination: {name: ` + cluster + `}
  source:
    repoURL: ` + self + `
    path: apps
    kustomize:
      patches:
        - patch: |
            {apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: cart}, spec: {source: {helm: {valuesObject: ` + values + `}}}}
`
}

func TestAnApplicationsOwnPatches(t *testing.T) {
	const west = "west/shop/cart\n  cpu=2 west.yaml:12\n  memory=\"1Gi\" apps/cart.yaml:9\n"
	for name, test := range map[string]struct {
		files map[string]string
		want  string
	}{
		"two clusters": {
			map[string]string{"east.yaml": patching("east", "{memory: 4Gi}"), "west.yaml": patching("west", "{cpu: 2}")},
			"east/shop/cart\n  cpu=1 apps/cart.yaml:9\n  memory=\"4Gi\" east.yaml:12\n" + west,
		},
		"also deployed as it is": {
			map[string]string{"home.yaml": appOfFolder("home", "apps"), "west.yaml": patching("west", "{cpu: 2}")},
			"/shop/cart\n  cpu=1 apps/cart.yaml:9\n  memory=\"1Gi\" apps/cart.yaml:9\n" + west,
		},
		"a root in its own folder": {
			map[string]string{"apps/kustomization.yaml": "resources: [cart.yaml, west.yaml]\n", "apps/west.yaml": patching("west", "{cpu: 2}")},
			strings.Replace(west, "west.yaml", "apps/west.yaml", 1),
		},
		"a patch that does not apply": {
			map[string]string{"west.yaml": strings.Replace(patching("west", "{cpu: 2}"), "{name: cart}", "{name: mail}", 1)},
			"//Applications of apps skipped: kustomize does not build them: no resource matches strategic merge patch \"Application.v1alpha1.argoproj.io/mail.[noNs]\": " +
				"no matches for Id Application.v1alpha1.argoproj.io/mail.[noNs]; failed to find unique target for patch Application.v1alpha1.argoproj.io/mail.[noNs]\n",
		},
		"from an ApplicationSet": {
			map[string]string{"set.yaml": `apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: roots}
spec:
  generators: [{list: {elements: [{cluster: west, cpu: "2"}]}}]
  template:
` + indent(4, strings.SplitN(patching("'{{cluster}}'", "{cpu: {{cpu}} }"), "\n", 4)[3]) + "    metadata: {name: 'root-{{cluster}}'}\n"},
			"west/shop/cart\n  cpu=2 set.yaml:14 fixed\n  memory=\"1Gi\" apps/cart.yaml:9\n",
		},
	} {
		t.Run(name, func(t *testing.T) {
			files := map[string]string{"apps/cart.yaml": app("cart", "valuesObject: {cpu: 1, memory: 1Gi}"), "apps/kustomization.yaml": "resources: [cart.yaml]\n"}
			maps.Copy(files, test.files)
			expect(t, checkout(t, files), test.want)
		})
	}
}

func TestABaseThatIsDeployedIsARelease(t *testing.T) {
	for field, source := range map[string]string{"source": "{repoURL: " + self + ", path: base}", "sources": "[{repoURL: " + self + ", path: base}]"} {
		t.Run(field, func(t *testing.T) {
			expect(t, checkout(t, map[string]string{
				"root.yaml": "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: root}\n" +
					"spec: {destination: {name: west}, " + field + ": " + source + "}\n",
				"base/cart.yaml": app("cart", ""), "base/kustomization.yaml": "resources: [cart.yaml]\n",
				"prod/kustomization.yaml": "resources: [../base]\nnameSuffix: -eu\n",
			}), "west/shop/cart\nprod/shop/cart-eu\n")
		})
	}
}

func TestAFolderThatBuildsMoreThanApplicationsIsNamed(t *testing.T) {
	for name, more := range map[string]string{
		"remote resource": "kind: Kustomization\nresources: [cart.yaml, 'https://git.example.com/other/apps']\n",
		"helmCharts":      "resources: [cart.yaml]\nhelmCharts: [{name: redis}]\n",
	} {
		t.Run(name, func(t *testing.T) {
			expect(t, checkout(t, map[string]string{
				"root.yaml": appOfFolder("root", "apps"), "apps/cart.yaml": app("cart", ""), "apps/kustomization.yaml": more,
			}), "/shop/cart\n/shop/root skipped: its source is a kustomization, not a Helm chart\n")
		})
	}
}
