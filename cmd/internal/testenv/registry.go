package testenv

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// Registry is as much of an OCI registry as `helm push` and `helm pull` use. The zero value is empty.
type Registry struct {
	mutex sync.Mutex
	// content holds blobs and manifests by their URL's path, and tags the tags of each chart.
	content map[string][]byte
	tags    map[string][]string
}

var registryPath = regexp.MustCompile(`^(/v2/.+)/(blobs/uploads|blobs|manifests|tags)/(.*)$`)

func (r *Registry) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	route := registryPath.FindStringSubmatch(request.URL.Path)
	if route == nil {
		return // the ping, /v2/
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.content == nil {
		r.content, r.tags = map[string][]byte{}, map[string][]string{}
	}
	chart, kind, reference := route[1], strings.TrimSuffix(route[2], "/uploads"), route[3]
	digest := func(data []byte) string { return fmt.Sprintf("sha256:%x", sha256.Sum256(data)) }
	data, found := r.content[request.URL.Path]
	switch {
	case request.Method == http.MethodPost:
		w.Header().Set("Location", chart+"/blobs/uploads/any")
		w.WriteHeader(http.StatusAccepted)
	case request.Method == http.MethodPut:
		data, _ = io.ReadAll(request.Body)
		r.content[chart+"/"+kind+"/"+digest(data)] = data
		if kind == "manifests" && reference != digest(data) {
			r.content[request.URL.Path], r.tags[chart] = data, append(r.tags[chart], reference)
		}
		w.Header().Set("Docker-Content-Digest", digest(data))
		w.WriteHeader(http.StatusCreated)
	case kind == "tags":
		_ = json.NewEncoder(w).Encode(map[string][]string{"tags": r.tags[chart]})
	case !found:
		http.NotFound(w, request)
	default:
		if kind == "manifests" {
			w.Header().Set("Content-Type", "application/vnd.oci.image.manifest.v1+json")
		}
		w.Header().Set("Docker-Content-Digest", digest(data))
		w.Header().Set("Content-Length", strconv.Itoa(len(data)))
		_, _ = w.Write(data)
	}
}
