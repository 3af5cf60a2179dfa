package promapi

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/prometheus/client_golang/api"
	"github.com/prometheus/common/config"
	"github.com/prometheus/sigv4"
	yaml "go.yaml.in/yaml/v2" // the version that Prometheus's configuration types are written for

	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/render/lazy"
)

const defaultTimeout = time.Minute

// Server is history.Server, which documents it.
type Server struct {
	URL, ConfigFile           string
	Token, TokenFile          string
	User, Password            string
	Headers                   []string
	CAFile, CertFile, KeyFile string
	SkipVerify                bool
	SigV4Region               string
	Timeout                   time.Duration
	Proxy                     http.RoundTripper
}

// settings are what a remote_write entry of Prometheus takes to reach its server.
type settings struct {
	HTTP  config.HTTPClientConfig `yaml:",inline"`
	SigV4 *sigv4.SigV4Config      `yaml:"sigv4"`
}

// Connect prepares a client. It sends nothing.
func Connect(server Server) (*Client, error) {
	address, err := parseAddress(server.URL)
	if err != nil {
		return nil, err
	}
	s, err := loadSettings(server.ConfigFile)
	if err != nil {
		return nil, err
	}
	c := &Client{
		address: bareAddress(address), timeout: cmp.Or(server.Timeout, defaultTimeout),
		firstPause: 250 * time.Millisecond, extras: exactAnswerParameters, method: http.MethodPost,
	}
	c.secrets.addURL(address)
	if address.User != nil {
		password, _ := address.User.Password()
		server.User, server.Password = address.User.Username(), cmp.Or(password, server.Password)
		address.User = nil
	}
	if err := s.apply(server); err != nil {
		return nil, err
	}
	c.secrets.addConfig(&s.HTTP)
	if server.Proxy != nil {
		c.method = http.MethodGet
	}
	transport, err := s.transport(address, server.Proxy)
	if err != nil {
		return nil, fmt.Errorf("cannot set up the connection to Prometheus: %s", c.secrets.quote(err.Error(), nil))
	}
	c.api, err = api.NewClient(api.Config{
		Address: address.String(),
		Client:  &http.Client{Transport: transport, CheckRedirect: s.checkRedirect},
	})
	return c, err
}

// parseAddress never repeats text, which may hold a password.
func parseAddress(text string) (*url.URL, error) {
	address, err := url.Parse(strings.TrimSpace(text))
	if err != nil || address.Hostname() == "" || address.Scheme != "http" && address.Scheme != "https" ||
		address.User == nil && strings.Contains(address.Path+address.Fragment, "@") {
		return nil, errors.New("the Prometheus URL must look like https://host:9090/prefix, with special characters of a password percent-encoded")
	}
	// Cloud consoles show the query endpoint itself.
	address.Path = strings.TrimSuffix(strings.TrimRight(address.Path, "/"), "/api/v1/query")
	return address, nil
}

var (
	yamlExcerpt = lazy.Regexp(" `[^`]*`| '[^']*'| \"[^\"]*\"")
	yamlGoType  = lazy.Regexp(`field (\S+) not found in type \S+`)
)

func loadSettings(path string) (*settings, error) {
	s := &settings{HTTP: config.DefaultHTTPClientConfig}
	if path == "" {
		return s, nil
	}
	content, err := os.ReadFile(path)
	if cause := (*fs.PathError)(nil); errors.As(err, &cause) {
		return nil, fmt.Errorf("cannot read the Prometheus configuration %s: %w", path, cause.Err)
	}
	if err := yaml.UnmarshalStrict(content, s); err != nil {
		// The parser quotes the values that it cannot take, and those may be secrets.
		reason := yamlGoType().ReplaceAllString(yamlExcerpt().ReplaceAllString(err.Error(), ""), "unknown key $1")
		reason = strings.TrimPrefix(strings.TrimPrefix(reason, "yaml: "), "unmarshal errors:")
		return nil, fmt.Errorf("%s is not a Prometheus HTTP client configuration: %s", path, secrets{}.quote(reason, nil))
	}
	if err := s.HTTP.Validate(); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	s.HTTP.SetDirectory(filepath.Dir(path))
	return s, nil
}

// apply lays flags over the file.
func (s *settings) apply(server Server) error {
	tls := &s.HTTP.TLSConfig
	tls.CAFile, tls.CertFile, tls.KeyFile = cmp.Or(server.CAFile, tls.CAFile), cmp.Or(server.CertFile, tls.CertFile), cmp.Or(server.KeyFile, tls.KeyFile)
	tls.InsecureSkipVerify = tls.InsecureSkipVerify || server.SkipVerify
	if s.HTTP.ProxyURL.URL == nil && s.HTTP.NoProxy == "" {
		s.HTTP.ProxyFromEnvironment = true
	}
	for _, header := range server.Headers {
		if err := s.addHeader(header); err != nil {
			return err
		}
	}
	if err := s.applyLogin(server); err != nil {
		return err
	}
	if err := s.HTTP.Validate(); err != nil {
		return fmt.Errorf("cannot set up the connection to Prometheus: %w", err)
	}
	return nil
}

var headerLine = lazy.Regexp(`^([\w-]+)\s*[:=]\s*([[:print:]]*)$`)

func (s *settings) addHeader(line string) error {
	parts := headerLine().FindStringSubmatch(strings.TrimSpace(line))
	if parts == nil {
		return errors.New(`a header for Prometheus must look like "Name: value"`)
	}
	name, value := http.CanonicalHeaderKey(parts[1]), parts[2]
	if name == "Authorization" {
		scheme, credentials, found := strings.Cut(value, " ")
		if !found {
			return errors.New(`an Authorization header must look like "Authorization: Bearer TOKEN"`)
		}
		s.HTTP.Authorization = &config.Authorization{Type: scheme, Credentials: config.Secret(credentials)}
		return nil
	}
	if s.HTTP.HTTPHeaders == nil || s.HTTP.HTTPHeaders.Headers == nil {
		s.HTTP.HTTPHeaders = &config.Headers{Headers: map[string]config.Header{}}
	}
	for written := range s.HTTP.HTTPHeaders.Headers {
		if strings.EqualFold(written, name) {
			delete(s.HTTP.HTTPHeaders.Headers, written)
		}
	}
	s.HTTP.HTTPHeaders.Headers[name] = config.Header{Secrets: []config.Secret{config.Secret(value)}}
	return nil
}

func (s *settings) applyLogin(server Server) error {
	if server.TokenFile != "" {
		var err error
		if server.Token, err = readToken(server.TokenFile); err != nil {
			return err
		}
	}
	if server.Token != "" {
		s.HTTP.Authorization = &config.Authorization{Credentials: config.Secret(strings.TrimSpace(server.Token))}
	}
	if server.User != "" {
		s.HTTP.BasicAuth = &config.BasicAuth{Username: server.User, Password: config.Secret(server.Password)}
	}
	if server.SigV4Region != "" {
		s.SigV4 = cmp.Or(s.SigV4, &sigv4.SigV4Config{})
		s.SigV4.Region = server.SigV4Region
	}
	var logins []string
	for _, login := range []struct {
		name string
		set  bool
	}{{"a token", s.HTTP.Authorization != nil}, {"a user name", s.HTTP.BasicAuth != nil}, {"OAuth2", s.HTTP.OAuth2 != nil}, {"SigV4", s.SigV4 != nil}} {
		if login.set {
			logins = append(logins, login.name)
		}
	}
	if len(logins) > 1 {
		return fmt.Errorf("only one way to log in to Prometheus can be used, but the flags, environment and configuration give %s", strings.Join(logins, " and "))
	}
	return nil
}

// readToken reads the file once, where Prometheus's client would for each request: it may be a pipe.
func readToken(path string) (string, error) {
	content, err := os.ReadFile(path)
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		return "", fmt.Errorf("cannot read the token file %s: %w", path, cause.Err)
	}
	text := render.DecodeText(content)
	if len(strings.Fields(text)) != 1 {
		return "", fmt.Errorf("the token file %s must hold one token and nothing else", path)
	}
	return text, nil
}
