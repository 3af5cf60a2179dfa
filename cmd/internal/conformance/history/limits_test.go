package history_test

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"sync/atomic"
	"testing"
)

// readBusy reads workloads with every kind of data, as a recording.
func readBusy(t *testing.T, url string) []byte {
	t.Helper()
	h := read(t, url, "bare/Deployment/doubled", "bare/Deployment/restarted", "bare/CronJob/short", "bare/CronJob/once",
		"dense/Deployment/spiky", "sparse/Deployment/slow", "state/Deployment/web", "state/StatefulSet/cache", "state/Job/import")
	var recording bytes.Buffer
	if err := h.Encode(&recording); err != nil {
		t.Fatal(err)
	}
	return recording.Bytes()
}

// counter stands before a store and counts its answers.
type counter struct {
	url               string
	queries, refusals atomic.Int64
}

func count(t testing.TB, store string) *counter {
	t.Helper()
	address, err := url.Parse(store)
	if err != nil {
		t.Fatal(err)
	}
	c, proxy := &counter{}, httputil.NewSingleHostReverseProxy(address)
	proxy.ModifyResponse = func(response *http.Response) error {
		if c.queries.Add(1); response.StatusCode != http.StatusOK {
			c.refusals.Add(1)
		}
		return nil
	}
	server := httptest.NewServer(proxy)
	t.Cleanup(server.Close)
	c.url = server.URL
	return c
}

func testSplitting(t *testing.T, limitedStore string, whole []byte) {
	c := count(t, limitedStore)
	if !bytes.Equal(readBusy(t, c.url), whole) {
		t.Error("the history differs when its queries are split")
	}
	if c.refusals.Load() == 0 {
		t.Error("no query hit the limit")
	}
}

func testQueryCount(t *testing.T, store string) {
	one, many := count(t, store), count(t, store)
	read(t, one.url, "bare/Deployment/api", "bare/Deployment/absent")
	names := []string{"bare/Deployment/api", "bare/StatefulSet/db", "bare/CronJob/short", "bare/CronJob/once", "owned/CronJob/nightly"}
	for i := range 300 {
		names = append(names, fmt.Sprintf("bare/Deployment/%d-%s", i, longName))
	}
	read(t, many.url, names...)
	if one.queries.Load() != many.queries.Load() {
		t.Errorf("one pod takes %d queries, and many take %d", one.queries.Load(), many.queries.Load())
	}
}
