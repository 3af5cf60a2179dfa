package remote

import "testing"

func TestNameIsStableAndHoldsNoCredentials(t *testing.T) {
	for reference, want := range map[string]string{
		"bitnami/redis": "bitnami/redis",
		"oci://registry.example:5000/charts/redis":                "oci://registry.example:5000/charts/redis",
		"oci://registry.example/redis:1.2.3":                      "oci://registry.example/redis",
		"oci://registry.example/redis:1.2.3@sha256:0a1b":          "oci://registry.example/redis",
		"https://me:secret@charts.example/redis-1.2.3.tgz?sig=ab": "https://charts.example/redis-1.2.3.tgz",
	} {
		if got := (Chart{Reference: reference}).Name(); got != want {
			t.Errorf("%s is called %s, want %s", reference, got, want)
		}
	}
}

func TestPathsAreNotTakenForCharts(t *testing.T) {
	for _, path := range []string{"./a/b", "../b", "a", "a/b/c", "/a/b", "a/b/", "dist/b-1.0.0.tgz", "a/Chart.yaml", "-a/b", "file:///a"} {
		if MayBeInRepository(path) || IsURL(path) {
			t.Errorf("%s counts as remote", path)
		}
	}
}
