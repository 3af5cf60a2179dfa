package promapi

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"golang.org/x/oauth2"

	"github.com/chartfit/chartfit/render/lazy"
)

// failure is a query that went wrong. It wraps no cause, since a cause may hold credentials.
type failure struct {
	text       string
	status     int
	tooLarge   bool // a shorter span of time may succeed
	transient  bool // the same query may succeed later
	retryAfter time.Duration
}

func (f *failure) Error() string { return f.text }

// TooLarge reports whether a query hit a limit of size or time that a shorter span may not.
func TooLarge(err error) bool {
	var failed *failure
	return errors.As(err, &failed) && failed.tooLarge
}

// Denied reports whether the server would not take a query, as one that confines a login to a namespace does.
func Denied(err error) bool {
	var failed *failure
	return errors.As(err, &failed) && !failed.transient && failed.status/100 == 4
}

const cloudflareTimeout = 524

var (
	// sizeLimit matches how Prometheus, Thanos, Mimir, Cortex and VictoriaMetrics word their limits on one query.
	sizeLimit = lazy.Regexp(`(?i)too many (samples|points|chunks|series)|too (large|big)|exceed|not enough memory|` +
		`limit .*violated|hit the max|resource ?exhausted|search\.max(Samples|Unique|Points|Series|Export|QueryDuration)|timed out in`)
	rateLimit = lazy.Regexp(`(?i)\brate[ -]?(limit|exceeded)|quota|too many (outstanding )?requests|maxConcurrent`)
)

func (c *Client) fail(format string, arguments ...any) *failure {
	return &failure{text: "Prometheus at " + c.address + " " + fmt.Sprintf(format, arguments...)}
}

func (c *Client) unreachable(err error) *failure {
	if wrapper := (*url.Error)(nil); errors.As(err, &wrapper) {
		err = wrapper.Err // the wrapper repeats the URL, with its query
	}
	var (
		oversized   *http.MaxBytesError
		token       *oauth2.RetrieveError
		certificate *tls.CertificateVerificationError
		network     *net.OpError
		file        *fs.PathError
	)
	switch {
	case errors.As(err, &oversized):
		failed := c.fail("sent an answer of more than %d MiB", maxAnswerBytes>>20)
		failed.tooLarge = true
		return failed
	case errors.Is(err, context.DeadlineExceeded):
		failed := c.fail("did not answer within %s: raise --timeout", c.timeout)
		failed.tooLarge = true
		return failed
	case errors.As(err, &token):
		return c.fail("needs an OAuth2 token, and the token service answered %s", strings.TrimSpace(
			statusText(token.Response.StatusCode)+" "+c.secrets.quote(token.ErrorCode, nil)))
	case errors.As(err, &file):
		return &failure{text: fmt.Sprintf("cannot read the login file %s: %v", file.Path, file.Err)}
	case errors.As(err, &certificate):
		return c.fail("is not trusted: %s; give its CA with --prometheus-ca", c.secrets.quote(certificate.Err.Error(), nil))
	}
	failed := c.fail("cannot be reached: %s", c.secrets.quote(err.Error(), nil))
	failed.transient = errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.As(err, &network) && network.Op == "read"
	return failed
}

func (c *Client) refused(response *http.Response, body []byte, answer answer) *failure {
	status, reason := response.StatusCode, answer.message
	if answer.status == "" && !strings.Contains(response.Header.Get("Content-Type"), "html") {
		reason = string(body)
	}
	text := "answered " + statusText(status)
	if status == http.StatusOK {
		text = "failed part-way through its answer"
	}
	if quoted := c.secrets.quote(reason, response.Request); quoted != "" {
		text += ": " + quoted
	}
	denied := status == http.StatusUnauthorized || status == http.StatusForbidden
	switch target, err := response.Location(); {
	case denied:
		text += "; check the credentials and the tenant (--prometheus-config, --prometheus-header)"
	case status == http.StatusNotFound:
		text += "; check the URL's path prefix, such as /prometheus for Mimir"
	case err == nil:
		text += "; its redirect to " + c.secrets.quote(bareAddress(target), response.Request) + " was not followed"
	}
	failed := c.fail("%s", text)
	failed.status = status
	busy := status == http.StatusTooManyRequests || rateLimit().MatchString(reason)
	slow := status == http.StatusGatewayTimeout || status == cloudflareTimeout || answer.errorType == "timeout"
	failed.tooLarge = !denied && !busy && (slow || status == http.StatusRequestEntityTooLarge || sizeLimit().MatchString(reason))
	failed.transient = !denied && !failed.tooLarge && status != http.StatusNotImplemented && (busy || status >= http.StatusInternalServerError)
	if seconds, err := strconv.ParseUint(response.Header.Get("Retry-After"), 10, 16); err == nil {
		failed.retryAfter = time.Duration(seconds) * time.Second
	}
	return failed
}

// incomplete refuses an answer that lacks a store's data. PromQL's own annotations are no sign of that,
// nor is the warning that Thanos before 0.31 gives for a time before its history begins.
func (c *Client) incomplete(response *http.Response, answer answer) *failure {
	for _, warning := range answer.warnings {
		if !strings.HasPrefix(warning, "PromQL ") && warning != "No StoreAPIs matched for this query" {
			return c.fail("gave a partial answer: %s", c.secrets.quote(warning, response.Request))
		}
	}
	if answer.partial {
		return c.fail("gave a partial answer: some of its storage nodes did not respond")
	}
	return nil
}

func statusText(code int) string {
	return strings.TrimSpace(strconv.Itoa(code) + " " + http.StatusText(code))
}

func bareAddress(address *url.URL) string {
	return (&url.URL{Scheme: address.Scheme, Host: address.Host, Path: strings.TrimRight(address.Path, "/")}).String()
}
