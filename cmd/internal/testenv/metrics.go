package testenv

import (
	"bufio"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Labels are the labels of a series.
type Labels map[string]string

// With returns a copy with more labels, given as name, value, name, value. An empty value removes the label.
func (l Labels) With(pairs ...string) Labels {
	all := Labels{}
	maps.Copy(all, l)
	for i := 0; i+1 < len(pairs); i += 2 {
		all[pairs[i]] = pairs[i+1]
	}
	return all
}

// Scrapes are the times From, From+Every and so on, up to and including To, in Unix seconds.
type Scrapes struct{ From, To, Every int64 }

// Metrics takes the history that a test server is to hold.
type Metrics struct {
	out *bufio.Writer
	// timeSuffix turns seconds into the unit that the server imports.
	timeSuffix string
}

// Series adds one series. It calls value once for each scrape, in order.
func (m *Metrics) Series(metric string, labels Labels, scrapes Scrapes, value func(at int64) float64) {
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(labels)) {
		if labels[name] != "" {
			pairs = append(pairs, name+"="+strconv.Quote(labels[name]))
		}
	}
	head := []byte(metric + "{" + strings.Join(pairs, ",") + "} ")
	var line []byte
	for at := scrapes.From; at <= scrapes.To; at += scrapes.Every {
		line = strconv.AppendFloat(append(line[:0], head...), value(at), 'f', -1, 64)
		line = strconv.AppendInt(append(line, ' '), at, 10)
		_, _ = m.out.Write(append(append(line, m.timeSuffix...), '\n')) // Flush reports the error
	}
}

// Container adds cAdvisor's CPU counter, from zero, and its working set for one container instance.
// cores is the rate up to each scrape. Without an id label, it gets one of its own.
func (m *Metrics) Container(labels Labels, scrapes Scrapes, cores, bytes func(at int64) float64) {
	if _, set := labels["id"]; !set {
		sum := sha256.Sum256(fmt.Append(nil, labels, scrapes.From))
		labels = labels.With("id", fmt.Sprintf("/%x", sum[:6]))
	}
	var milliseconds int64
	m.Series("container_cpu_usage_seconds_total", labels, scrapes, func(at int64) float64 {
		if at > scrapes.From {
			milliseconds += int64(cores(at)*float64(scrapes.Every)*1000 + 0.5)
		}
		return float64(milliseconds) / 1000
	})
	m.Series("container_memory_working_set_bytes", labels, scrapes, bytes)
}

// Constant is the same value at every scrape.
func Constant(value float64) func(int64) float64 { return func(int64) float64 { return value } }

// GeneratedName is a name as the API server makes it from a prefix. Each serial gives another.
// A Deployment's prefix is like "web-7d9f8b6c5d-".
func GeneratedName(prefix string, serial int) string {
	const alphabet = "bcdfghjklmnpqrstvwxz2456789"
	name := []byte(prefix[:min(len(prefix), 58)])
	for range 5 {
		name, serial = append(name, alphabet[serial%len(alphabet)]), serial/len(alphabet)
	}
	return string(name)
}
