package memory_test

import (
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/rules/memory"
)

// poolsOf reads the containers of a pod, in which the volume "files" holds one file.
func poolsOf(t *testing.T, containers, file string, added ...memory.Setting) [][]memory.Pool {
	t.Helper()
	w := &render.Workload{Object: &render.Object{}}
	pod := "volumes: [{name: files, configMap: {name: files}}, {name: copy, emptyDir: {}}]\n" + containers
	if err := yaml.UnmarshalStrict([]byte(pod), &w.Pod.Spec); err != nil {
		t.Fatal(err)
	}
	for role, list := range map[render.Role][]corev1.Container{render.Init: w.Pod.Spec.InitContainers, render.Regular: w.Pod.Spec.Containers} {
		for i := range list {
			w.Containers = append(w.Containers, &render.Container{Container: &list[i], Role: role})
		}
	}
	files := &render.Object{ObjectID: render.ObjectID{Kind: "ConfigMap", Name: "files"}, Typed: &corev1.ConfigMap{Data: map[string]string{"file": file}}}
	var pools [][]memory.Pool
	for _, c := range w.Containers {
		if c.Role == render.Regular {
			pools = append(pools, memory.Pools(&render.Release{Objects: []*render.Object{files}}, w, c, added))
		}
	}
	return pools
}

func TestPools(t *testing.T) {
	const mounts = "volumeMounts: [{name: files}]"
	const limit = "valueFrom: {resourceFieldRef: {resource: limits.memory, divisor: %s}}"
	tests := []struct{ containers, file, want string }{
		{"{image: 'redis:7', " + mounts + "}", "# maxmemory 9gb\r\nmaxmemory-policy lru\r\nmaxmemory 3gb # all\r\n", "maxmemory 3gb: 3072Mi"},
		{"{image: valkey, args: [--maxmemory, 1gb], " + mounts + "}", "maxmemory 3gb", "--maxmemory 1gb: 1024Mi"},
		{"{image: redis, " + mounts + "}", "maxmemory 1gb\nmaxmemory-clients 2gb", "maxmemory 1gb: 1024Mi"},
		{"{image: redis, " + mounts + "}", "maxmemory 0", ""},
		{"{image: redis, volumeMounts: [{name: files, subPath: other}]}", "maxmemory 1gb", ""},
		{"{image: redis-exporter, " + mounts + "}, {image: redis, name: sentinel, " + mounts + "}, {image: busybox, " + mounts + "}, {image: redis, " + mounts + "}",
			"maxmemory 1gb", "|||maxmemory 1gb: 1024Mi"},
		{"{image: registry/our-cache, " + mounts + "}", "maxmemory 1gb", "maxmemory 1gb: 1024Mi"},
		{"{image: redis, volumeMounts: [{name: copy}]}]\ninitContainers: [{volumeMounts: [{name: files}, {name: copy}]}", "maxmemory 1gb", "maxmemory 1gb: 1024Mi"},
		{"{image: postgres, args: [-c, shared_buffers=2GB]}", "", "shared_buffers=2GB: 2048Mi"},
		{"{image: postgres, " + mounts + "}", "shared_buffers = '131072'\t# pages", "shared_buffers 131072: 1024Mi"},
		{"{image: mariadb, " + mounts + "}", "[mysqld]\ninnodb_buffer_pool_size = 4G", "innodb_buffer_pool_size 4G: 4096Mi"},
		{"{image: mysql, args: [--innodb-buffer-pool-size=512M]}", "", "--innodb-buffer-pool-size=512M: 512Mi"},
		{"{image: memcached, args: ['-m 2048']}", "", "-m 2048: 2048Mi"},
		{"{image: memcached, args: [-m64]}", "", "-m64: 64Mi"},
		{"{image: varnish, args: [-s, 'malloc,4G']}", "", "malloc 4G: 4096Mi"},
		{"{image: app, args: [-m, '2048']}", "", ""},
		{"{image: 'mongo:8', " + mounts + "}", "storage:\n  wiredTiger:\n    engineConfig:\n      cacheSizeGB: 1.5", "cacheSizeGB: 1.5: 1536Mi"},
		{"{image: 'mongo:8'}", "", "MongoDB's default cache: 50%"},
		{"{image: app, env: [{name: DOTNET_GCHeapHardLimit, value: C800000}]}", "", "DOTNET_GCHeapHardLimit=C800000: 200Mi"},
		{"{image: app, env: [{name: DOTNET_GCHeapHardLimitPercent, value: '0x1E'}]}", "", "DOTNET_GCHeapHardLimitPercent=0x1E: 30%"},
		{"{image: app, " + mounts + "}", `{"System.GC.HeapHardLimit": 209715200}`, "System.GC.HeapHardLimit 209715200: 200Mi"},
		{"{image: app, command: [dotnet, app.dll]}", "", ".NET's default heap: 75%"},
		{"{image: app, env: [{name: GOMEMLIMIT, " + fmt.Sprintf(limit, "0") + "}]}", "", "GOMEMLIMIT: 100%"},
		{"{image: app, args: [-Xmx$(ALL)m], env: [{name: ALL, " + fmt.Sprintf(limit, "2Mi") + "}]}", "", "-Xmx: 50%"},
		{"{image: app, command: [sh, -c, 'exec /opt/bin/java -jar app.jar']}", "", "the JVM's default heap: 25%"},
		{"{image: 'shop:2-jre17'}", "", "the JVM's default heap: 25%"},
		{"{image: app, env: [{name: JAVA_OPTS, valueFrom: {secretKeyRef: {key: k}}}]}", "", "the JVM's default heap: 25%"},
		{"{image: javascript-app}, {image: kafka-exporter}, {env: [{name: SKIP_JAVA_DB_UPDATE}]}", "", "||"},
		{"{image: opensearch, " + mounts + "}", "-Xms2g\n-Xmx2g", "-Xmx2g: 2048Mi"},
		{"{image: app, args: [-Xms2g]}, {image: app, command: [java, -Xms2g]}", "", "-Xms2g: 2048Mi|-Xms2g: 2048Mi, the JVM's default heap: 25%"},
		{"{image: app, args: [server.js]}, {image: node-exporter, env: [{name: NODE_NAME}], args: [--collector, node]}", "", "Node.js's default heap: 50%|"},
		{"{image: 'rabbitmq:4'}, {image: rabbitmq-exporter}", "", "RabbitMQ's default watermark: 40%|"},
		{"{image: rabbitmq, " + mounts + "}", "vm_memory_high_watermark.absolute = 2GB", "vm_memory_high_watermark.absolute 2GB: 2048Mi"},
		{"{image: otelcol, " + mounts + "}", "limit_percentage: 80\nspike_limit_percentage: 25", "limit_percentage: 80: 80%"},
		{"{image: ours, args: [-Xmx1g, --off-heap, '512']}, {image: theirs, args: [--off-heap, '512']}", "", "-Xmx1g: 1024Mi, --off-heap 512: 512Mi|"},
	}
	for _, test := range tests {
		var got []string
		for _, pools := range poolsOf(t, "containers: ["+test.containers+"]", test.file, memory.Setting{Name: "OFF_HEAP", Image: "ours", Unit: "1Mi"}) {
			var texts []string
			for _, pool := range pools {
				if pool.Bytes > 0 {
					texts = append(texts, fmt.Sprintf("%s: %dMi", pool.Text, pool.Bytes>>20))
				} else {
					texts = append(texts, fmt.Sprintf("%s: %g%%", pool.Text, pool.Percent))
				}
			}
			got = append(got, strings.Join(texts, ", "))
		}
		if got := strings.Join(got, "|"); got != test.want {
			t.Errorf("%s with %q: got %q, want %q", test.containers, test.file, got, test.want)
		}
	}
}

func TestUnread(t *testing.T) {
	const volumes = `
volumes:
  - {name: hidden, secret: {secretName: db-config}}
  - {name: absent, projected: {sources: [{configMap: {name: db-config}}]}}
  - {name: tls, secret: {secretName: db-tls}}`
	for container, want := range map[string]string{
		"image: redis, volumeMounts: [{name: hidden}]":                                       "the volume hidden",
		"image: postgres, volumeMounts: [{name: absent}]":                                    "the volume absent",
		"image: redis, volumeMounts: [{name: tls}]":                                          "",
		"image: app, volumeMounts: [{name: hidden}]":                                         "",
		"image: redis, args: [--maxmemory, 1gb], volumeMounts: [{name: hidden}]":             "",
		"env: [{name: GOMEMLIMIT, valueFrom: {configMapKeyRef: {name: other, key: limit}}}]": "the variable GOMEMLIMIT",
		"image: temurin, envFrom: [{secretRef: {name: vault}}]":                              "envFrom vault",
		"command: [node, app.js], envFrom: [{configMapRef: {name: shared}}]":                 "envFrom shared",
		"image: temurin, args: [-Xmx1g], envFrom: [{secretRef: {name: vault}}]":              "",
		"image: app, envFrom: [{secretRef: {name: vault}}]":                                  "",
		"env: [{name: PASSWORD, valueFrom: {secretKeyRef: {key: k}}}]":                       "",
	} {
		w := &render.Workload{Object: &render.Object{}}
		if err := yaml.UnmarshalStrict([]byte("containers: [{"+container+"}]"+volumes), &w.Pod.Spec); err != nil {
			t.Fatal(err)
		}
		if got := memory.Unread(&render.Release{}, w, &render.Container{Container: &w.Pod.Spec.Containers[0], Role: render.Regular}); got != want {
			t.Errorf("%s: got %q, want %q", container, got, want)
		}
	}
}

func TestUnlisted(t *testing.T) {
	for container, want := range map[string]string{
		"args: [--chunk-cache=1GB, --index-cache-size, 2GB]":                "--index-cache-size 2GB",
		"env: [{name: MAX_MEMORY_STORE, value: 512Mi}]":                     "MAX_MEMORY_STORE=512Mi",
		"args: [--cache-size=50G], resources: {limits: {memory: 1Gi}}":      "",
		"args: [--cache-ttl=300m, --disk-cache=1G, --cache-entries=900000]": "",
		"args: [--cache-freshness=10m]":                                     "",
		"args: [--maxmemory, 1gb, --off-heap=1g]":                           "",
	} {
		w := &render.Workload{Object: &render.Object{}}
		if err := yaml.UnmarshalStrict([]byte("containers: [{"+container+"}]"), &w.Pod.Spec); err != nil {
			t.Fatal(err)
		}
		if got, _ := memory.Unlisted(&render.Release{}, w, &render.Container{Container: &w.Pod.Spec.Containers[0]}, []memory.Setting{{Name: "off-heap"}}); got != want {
			t.Errorf("%s: got %q, want %q", container, got, want)
		}
	}
}

func TestTextForKeepsTheProgramsSpelling(t *testing.T) {
	for written, want := range map[string]string{
		"-Xmx4g": "-Xmx900m", "--maxmemory 3gb": "--maxmemory 900mb", "shared_buffers=2GB": "shared_buffers=900MB", "shared_buffers=1000": "shared_buffers=115200",
		"GOMEMLIMIT=2GiB": "GOMEMLIMIT=900MiB", "--wiredTigerCacheSizeGB=4": "--wiredTigerCacheSizeGB=1",
		"DOTNET_GCHeapHardLimit=C800000": "DOTNET_GCHeapHardLimit=0x38400000",
	} {
		if got := poolsOf(t, "containers: [{args: ['"+written+"']}]", "")[0][0].TextFor(900 << 20); got != want {
			t.Errorf("%s: got %s, want %s", written, got, want)
		}
	}
}
