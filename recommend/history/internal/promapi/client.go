// Package promapi runs PromQL queries on Prometheus and the stores that copy its API. An answer is
// whole or an error, and no error holds a credential.
package promapi

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/client_golang/api"
)

const (
	// maxAnswerBytes bounds memory: a larger answer is asked for again in halves.
	maxAnswerBytes = 48 << 20
	attempts       = 5
	longestPause   = 30 * time.Second
)

// exactAnswerParameters asks Thanos and VictoriaMetrics for whole, raw and unshifted answers. Prometheus ignores it.
var exactAnswerParameters = url.Values{
	"partial_response": {"false"}, "dedup": {"true"}, "max_source_resolution": {"0"},
	"deny_partial_response": {"1"}, "nocache": {"1"},
}

// Client queries one server. After Probe it is safe for concurrent use.
type Client struct {
	api        api.Client
	address    string // without credentials
	timeout    time.Duration
	firstPause time.Duration
	secrets    secrets
	extras     url.Values
	method     string
}

// Probe checks that the server answers, and learns which form of request it takes.
func (c *Client) Probe(ctx context.Context) error {
	for {
		_, err := c.Instant(ctx, "vector(1)", time.Now().Unix())
		var failed *failure
		switch {
		case !errors.As(err, &failed):
			return err
		case refusesPost(failed.status) && c.method == http.MethodPost:
			c.method = http.MethodGet
		case failed.status == http.StatusBadRequest && c.extras != nil:
			c.extras = nil // some gateways refuse parameters that they do not know
		default:
			return err
		}
	}
}

// refusesPost holds the answers that gateways give to a method that they do not pass on.
func refusesPost(status int) bool {
	return status == http.StatusForbidden || status == http.StatusMethodNotAllowed || status == http.StatusNotImplemented
}

// Address is the server's URL, without credentials.
func (c *Client) Address() string { return c.address }

// Close frees the client's connections.
func (c *Client) Close() {
	if idler, ok := c.api.(api.CloseIdler); ok {
		idler.CloseIdleConnections()
	}
}

// Instant evaluates a query at one time, in Unix seconds.
func (c *Client) Instant(ctx context.Context, query string, at int64) ([]Series, error) {
	return c.query(ctx, "/api/v1/query", url.Values{"query": {query}, "time": {decimal(at)}})
}

// Range evaluates a query every step seconds from start to end.
func (c *Client) Range(ctx context.Context, query string, start, end, step int64) ([]Series, error) {
	return c.query(ctx, "/api/v1/query_range",
		url.Values{"query": {query}, "start": {decimal(start)}, "end": {decimal(end)}, "step": {decimal(step)}})
}

func decimal(n int64) string { return strconv.FormatInt(n, 10) }

func (c *Client) query(ctx context.Context, endpoint string, form url.Values) ([]Series, error) {
	maps.Copy(form, c.extras)
	pause := c.firstPause
	for attempt := 1; ; attempt++ {
		series, failed := c.send(ctx, endpoint, form)
		switch {
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case failed == nil:
			return series, nil
		case !failed.transient:
			return nil, failed
		case attempt == attempts:
			failed.text += fmt.Sprintf(" (tried %d times)", attempts)
			return nil, failed
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(min(max(pause, failed.retryAfter), longestPause)):
			pause *= 2
		}
	}
}

func (c *Client) send(ctx context.Context, endpoint string, form url.Values) ([]Series, *failure) {
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	request, err := c.request(ctx, endpoint, form)
	if err != nil {
		return nil, c.unreachable(err)
	}
	response, body, err := c.do(ctx, request) //nolint:bodyclose // api.Client closes it
	if err != nil {
		return nil, c.unreachable(err)
	}
	answer, err := decodeAnswer(body)
	if response.StatusCode != http.StatusOK || answer.status == "error" {
		return nil, c.refused(response, body, answer)
	}
	if errors.Is(err, errBroken) || len(body) == 0 {
		failed := c.fail("sent an answer that is cut short or garbled")
		failed.transient = true
		return nil, failed
	}
	if err != nil || answer.status != "success" {
		return nil, c.fail("did not answer as a Prometheus API does: check the URL and its path prefix, and that it is no login page")
	}
	if failed := c.incomplete(response, answer); failed != nil {
		return nil, failed
	}
	return answer.series, nil
}

// do returns as soon as ctx ends, even while OAuth2 waits for a token, which heeds no deadline.
func (c *Client) do(ctx context.Context, request *http.Request) (*http.Response, []byte, error) {
	type result struct {
		response *http.Response
		body     []byte
		err      error
	}
	done := make(chan result, 1)
	go func() {
		response, body, err := c.api.Do(ctx, request) //nolint:bodyclose // api.Client closes it
		done <- result{response, body, err}
	}()
	select {
	case r := <-done:
		return r.response, r.body, r.err
	case <-ctx.Done():
		return nil, nil, ctx.Err()
	}
}

func (c *Client) request(ctx context.Context, endpoint string, form url.Values) (*http.Request, error) {
	address := c.api.URL(endpoint, nil)
	if c.method == http.MethodGet {
		address.RawQuery = strings.TrimPrefix(address.RawQuery+"&"+form.Encode(), "&")
		return http.NewRequestWithContext(ctx, c.method, address.String(), http.NoBody)
	}
	request, err := http.NewRequestWithContext(ctx, c.method, address.String(), strings.NewReader(form.Encode()))
	if err == nil {
		request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	}
	return request, err
}
