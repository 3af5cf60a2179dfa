package promapi

import (
	"cmp"
	"encoding/base64"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/prometheus/common/config"
)

const (
	// shortestSecret spares values such as a tenant "1", whose removal would garble every message.
	shortestSecret = 4
	longestQuote   = 400
)

// secrets are the strings to remove from whatever a server or a library says.
type secrets []string

// add notes values in each spelling that an echo may have.
func (s *secrets) add(values ...string) {
	for _, value := range values {
		if value = strings.TrimSpace(value); len(value) >= shortestSecret {
			quoted := strconv.Quote(value)
			*s = append(*s, value, url.QueryEscape(value), url.PathEscape(value), quoted[1:len(quoted)-1])
		}
	}
}

func (s *secrets) addFiles(paths ...string) {
	for _, path := range paths {
		// A file that cannot be read is reported when a request needs it. A pipe can be read only once.
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			content, _ := os.ReadFile(path)
			s.add(string(content))
		}
	}
}

func (s *secrets) addURL(address *url.URL) {
	if address == nil {
		return
	}
	if address.User != nil {
		password, _ := address.User.Password()
		user := address.User.Username()
		// A name without a password is a token.
		s.add(cmp.Or(password, user), base64.StdEncoding.EncodeToString([]byte(user+":"+password)))
	}
	s.add(address.RawQuery)
	for _, values := range address.Query() {
		s.add(values...)
	}
}

func (s *secrets) addConfig(c *config.HTTPClientConfig) {
	if basic := c.BasicAuth; basic != nil {
		s.add(string(basic.Password))
		s.addFiles(basic.PasswordFile)
	}
	if bearer := c.Authorization; bearer != nil {
		s.add(string(bearer.Credentials))
		s.addFiles(bearer.CredentialsFile)
	}
	if oauth := c.OAuth2; oauth != nil {
		s.add(string(oauth.ClientSecret))
		s.addFiles(oauth.ClientSecretFile)
		s.addURL(oauth.ProxyURL.URL)
		if address, err := url.Parse(oauth.TokenURL); err == nil {
			s.addURL(address)
		}
	}
	s.addURL(c.ProxyURL.URL)
	for _, values := range c.ProxyConnectHeader {
		for _, value := range values {
			s.addHeader(string(value))
		}
	}
	if c.HTTPHeaders != nil {
		for name, header := range c.HTTPHeaders.Headers {
			if strings.EqualFold(name, "X-Scope-OrgID") || strings.EqualFold(name, "Thanos-Tenant") {
				continue // a tenant is no secret, and often is also a namespace's name
			}
			s.add(header.Values...)
			s.addFiles(header.Files...)
			for _, value := range header.Secrets {
				s.addHeader(string(value))
			}
		}
	}
}

// addHeader notes a value such as "Bearer TOKEN", whole and without its scheme.
func (s *secrets) addHeader(value string) {
	_, credentials, _ := strings.Cut(value, " ")
	s.add(value, credentials)
}

// quote makes foreign text safe to show: one short line with no secret and no control character.
// The request as sent, if any, has the credentials that were made on the way: OAuth2 tokens and signatures.
func (s secrets) quote(text string, sent *http.Request) string {
	all := slices.Clone(s)
	if sent != nil {
		all.addHeader(sent.Header.Get("Authorization"))
		all.add(sent.Header.Get("X-Amz-Security-Token"))
	}
	slices.SortFunc(all, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	for _, secret := range all {
		text = strings.ReplaceAll(text, secret, "<hidden>")
	}
	words := strings.FieldsFunc(text, func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) })
	line := []rune(strings.Join(words, " "))
	if len(line) > longestQuote { // VictoriaMetrics repeats the query first and gives the cause last
		return string(line[:longestQuote/4]) + " … " + string(line[len(line)-3*longestQuote/4:])
	}
	return string(line)
}

// Quote makes a label value safe to show.
func (c *Client) Quote(text string) string { return c.secrets.quote(text, nil) }
