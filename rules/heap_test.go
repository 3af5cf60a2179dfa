package rules

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/chartfit/chartfit/render"
)

var heapCases = []struct {
	env     []string
	args    []string
	bytes   int64
	percent float64
}{
	{env: []string{"JAVA_OPTS=-Xms256m -Xmx1g"}, bytes: 1 << 30},
	{env: []string{"JAVA_OPTS=-Xmx2G -Xmx512M"}, bytes: 512 << 20},
	{env: []string{"JAVA_OPTS=-XX:MaxHeapSize=1048576k"}, bytes: 1 << 30},
	{env: []string{"JAVA_OPTS=-XX:MaxRAMPercentage=72.5"}, percent: 72.5},
	{env: []string{"JAVA_OPTS=-Xmx1g -XX:MaxRAMPercentage=100"}, bytes: 1 << 30},
	{env: []string{"JAVA_TOOL_OPTIONS=-Xmx1g"}, args: []string{"-XX:MaxRAMPercentage=100"}, bytes: 1 << 30},
	{env: []string{"JAVA_TOOL_OPTIONS=-Xmx4g"}, args: []string{"-Xmx1g", "-jar"}, bytes: 1 << 30},
	{env: []string{"_JAVA_OPTIONS=-Xmx1g"}, args: []string{"-Xmx4g"}, bytes: 1 << 30},
	{env: []string{"SERVER_OPTS=-Xmx1g", "TOOLS_OPTS=-Xmx64m"}, bytes: 1 << 30},
	{env: []string{"JAVA_OPTS=-Xmx4g", "JAVA_OPTS=-Xmx1g"}, bytes: 1 << 30},
	{env: []string{"HEAP=768", "JAVA_OPTS=-Xmx$(HEAP)m"}, bytes: 768 << 20},
	{env: []string{"JAVA_OPTS=-Xmx$(UNSET)m"}},
	{args: []string{"-c", "export OPTS=\"-Xmx1g\"\n# OPTS=-Xmx8g\nexec java $OPTS"}, bytes: 1 << 30},
	{args: []string{"-c", "NODE_OPTIONS=--max_old_space_size=512 node ."}, bytes: 512 << 20},
	{env: []string{"NODE_OPTIONS=--max-old-space-size=4096"}, bytes: 4 << 30},
	{env: []string{"GOMEMLIMIT=900MiB"}, bytes: 900 << 20},
	{env: []string{"GOMEMLIMIT=1000000"}, bytes: 1000000},
	{env: []string{"GOMEMLIMIT=off"}},
	{env: []string{"GOMEMLIMIT=9223372036854775807"}},
	{args: []string{"-Xmx99999999999999999999g", "-Xmx", "--no-Xmx1g", "-Xmx1gb"}},
}

func heapFrom(env, args []string) (Heap, bool) {
	container := &corev1.Container{Args: args}
	for _, variable := range env {
		name, value, _ := strings.Cut(variable, "=")
		container.Env = append(container.Env, corev1.EnvVar{Name: name, Value: value})
	}
	return HeapOf(&render.Release{}, &render.Workload{Object: &render.Object{}}, &render.Container{Container: container})
}

func TestHeapOf(t *testing.T) {
	for _, c := range heapCases {
		heap, found := heapFrom(c.env, c.args)
		if heap.Bytes != c.bytes || heap.Percent != c.percent || found != (c.bytes > 0 || c.percent > 0) {
			t.Errorf("env %q, args %q: got %+v, want %d bytes or %v%%", c.env, c.args, heap, c.bytes, c.percent)
		}
	}
}

func FuzzHeapOf(f *testing.F) {
	for _, c := range heapCases {
		f.Add(strings.Join(c.env, "\x00"), strings.Join(c.args, "\x00"))
	}
	f.Fuzz(func(t *testing.T, env, args string) {
		heap, found := heapFrom(strings.Split(env, "\x00"), strings.Split(args, "\x00"))
		if !found {
			return
		}
		if heap.Bytes < 0 || (heap.Bytes > 0) == (heap.Percent > 0) || heap.LeastLimit() < heap.Bytes {
			t.Fatalf("not exactly one of a size and a share: %+v", heap)
		}
		if again, _ := heapFrom([]string{heap.Flag}, []string{heap.Flag}); again.Bytes != heap.Bytes || again.Percent != heap.Percent {
			t.Fatalf("%+v reads differently by itself: %+v", heap, again)
		}
	})
}
