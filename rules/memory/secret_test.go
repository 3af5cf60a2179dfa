package memory_test

import (
	"encoding/base64"
	"fmt"
	"testing"

	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/rules/memory"
)

func TestSettingsInASecret(t *testing.T) {
	const (
		whole  = "envFrom: [{secretRef: {name: s}}]"
		oneKey = "env: [{name: JAVA_OPTS, valueFrom: {secretKeyRef: {name: s, key: k}}}]"
	)
	encoded := base64.StdEncoding.EncodeToString([]byte("-Dpassword=hunter2 -Xmx2g"))
	for _, test := range []struct{ container, secret, heap, unread, unlisted string }{
		{container: whole, secret: "data: {JAVA_OPTS: " + encoded + "}", heap: "-Xmx2g"},
		{container: oneKey, secret: "data: {k: " + encoded + "}", heap: "-Xmx2g"},
		{container: oneKey, secret: "data: {k: " + encoded + "}, stringData: {k: -Xmx3g}", heap: "-Xmx3g"},
		{container: "envFrom: [{prefix: GO, secretRef: {name: s}}]", secret: "stringData: {MEMLIMIT: 1GiB}", heap: "GOMEMLIMIT=1GiB"},
		{container: whole + ", env: [{name: JAVA_OPTS, value: -Xmx1g}]", secret: "stringData: {JAVA_OPTS: -Xmx2g}", heap: "-Xmx1g"},
		{container: oneKey, secret: "stringData: {k: -Dpassword=hunter2}"},
		{container: oneKey, secret: "stringData: {other: -Xmx2g}", unread: "the variable JAVA_OPTS"},
		{container: oneKey, secret: "stringData: {k: ''}", unread: "the variable JAVA_OPTS"},
		{container: whole, secret: "stringData: {JAVA_OPTS: '<path:vault/app#options>'}", unread: "the variable JAVA_OPTS"},
		{container: whole, secret: "stringData: {CACHE_PASSWORD: 731g}", unlisted: "a size in Secret/s"},
		{container: "envFrom: [{secretRef: {name: elsewhere}}]", secret: "stringData: {JAVA_OPTS: -Xmx2g}"},
	} {
		manifests := fmt.Sprintf(`{apiVersion: v1, kind: Secret, metadata: {name: s}, %s}
---
{apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: app, image: app, %s}]}}`, test.secret, test.container)
		release, err := render.Manifests("all.yaml", []byte(manifests), render.Options{})
		if err != nil {
			t.Fatal(err)
		}
		w := release.Workloads[0]
		heap, found := memory.WrittenHeap(release, w, w.Containers[0])
		unlisted, _ := memory.Unlisted(release, w, w.Containers[0], nil)
		if unread := memory.Unread(release, w, w.Containers[0]); heap.Text != test.heap || unread != test.unread || unlisted != test.unlisted {
			t.Errorf("%+v: got %q, %q and %q", test, heap.Text, unread, unlisted)
		}
		if found && heap.Object.Kind == "Secret" && heap.Origin().Location.Text+heap.Origin().Template.Text != "" {
			t.Errorf("%+v: its origin quotes the Secret", test)
		}
	}
}
