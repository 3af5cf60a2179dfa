package secret

import (
	"cmp"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/chartfit/chartfit/cmd/internal/testenv"
	"github.com/chartfit/chartfit/render"
)

func TestSourceHidesWhatGoesOrWasMeantToGoIntoASecret(t *testing.T) {
	const template = `apiVersion: v1
kind: Secret
metadata: {name: a}
stringData:
  dsn: {{ printf "%s:5432;u=%s;" .Values.host .Values.pw | quote }}
  url: "db://?p={{ urlquery .Values.pin }}&x"
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {host: {{ .Values.host }}}}
`
	t.Chdir(t.TempDir())
	if err := os.CopyFS(".", fstest.MapFS{
		"Chart.yaml":       {Data: []byte("{apiVersion: v2, name: c, version: 1.0.0}")},
		"values.yaml":      {Data: []byte("{host: database, pw: '', pin: ''}")},
		"templates/a.yaml": {Data: []byte(template)},
	}); err != nil {
		t.Fatal(err)
	}
	for _, entry := range []string{
		"pw: CANARY-1", "pw: 'it''s CANARY'", `pw: "a\"CANARY\\"`, "pin: CANARY/a b", "pww: CANARY", "wp: CANARY", "a: {passwrod: CANARY}",
	} {
		line := "{host: database, " + entry + ", size: 512Mi}"
		chart, err := render.Load(".", render.Options{ValuesFiles: []string{"f"}, Contents: map[string][]byte{"f": []byte(line)}})
		if err != nil {
			t.Fatal(err)
		}
		release := chart.Render()
		got := In(release).Source(line)
		if len(release.Objects) != 2 || strings.Contains(got, "CANARY") || !strings.Contains(got, "database") || !strings.Contains(got, "512Mi") {
			t.Errorf("%s is shown as %s (%v)", line, got, release.Failures)
		}
	}
}

func TestMessageKeepsNamesAndKeysThatHoldASecretsValue(t *testing.T) {
	testenv.EnterFiles(t, testenv.WebChart+`
-- web/templates/secret.yaml --
{apiVersion: v1, kind: Secret, metadata: {name: a}, stringData: {user: exporter, role: sidecar, mode: memory}}
-- web/templates/pod.yaml --
{apiVersion: v1, kind: Pod, metadata: {name: db-exporter}, spec: {containers: [{name: exporter-1}]}}
`)
	chart, err := render.Load("web", render.Options{Set: []string{"sidecar.size=1"}})
	if err != nil {
		t.Fatal(err)
	}
	hide := In(chart.Render())
	for text, want := range map[string]string{
		"container exporter-1 of Pod/db-exporter has no memory: see .Values.sidecar.size (sidecar.size)": "",
		`cannot log in as exporter, db-exporter-2 or "sidecar"`:                                          `cannot log in as [hidden], db-[hidden]-2 or "[hidden]"`,
	} {
		if got := hide.Message(text); got != cmp.Or(want, text) {
			t.Errorf("got %s", got)
		}
	}
}
