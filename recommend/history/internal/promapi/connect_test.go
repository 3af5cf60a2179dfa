package promapi

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const secret = "s3cret/+value"

func writeFile(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// Each login must reach the server, and must not come back when the server echoes the request.
func TestLoginsAreSentAndNeverShown(t *testing.T) {
	t.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	t.Setenv("AWS_CONFIG_FILE", os.DevNull)
	t.Setenv("AWS_SHARED_CREDENTIALS_FILE", os.DevNull)
	t.Setenv("AWS_PROFILE", "")
	t.Setenv("AWS_ACCESS_KEY_ID", "MADEUP")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "made-up")
	t.Setenv("AWS_SESSION_TOKEN", secret)
	encoded := base64.StdEncoding.EncodeToString([]byte("ada:" + secret))
	bearer, basic := "Authorization: Bearer "+secret, "Authorization: Basic "+encoded
	tokens := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"access_token": %q, "token_type": "Bearer"}`, secret)
	})
	relative := writeFile(t, "authorization: {credentials_file: token}")
	if err := os.WriteFile(filepath.Join(filepath.Dir(relative), "token"), []byte(secret), 0o600); err != nil {
		t.Fatal(err)
	}
	for name, test := range map[string]struct {
		server Server
		want   string
	}{
		"token":         {Server{Token: secret + "\n"}, bearer},
		"token file":    {Server{TokenFile: writeFile(t, "\ufeff"+secret+"\r\n")}, bearer},
		"token header":  {Server{Headers: []string{"authorization: Bearer " + secret}}, bearer},
		"relative file": {Server{ConfigFile: relative}, bearer},
		"OAuth2":        {Server{ConfigFile: writeFile(t, "oauth2: {client_id: id, client_secret: other, token_url: "+tokens+"}")}, bearer},
		"user":          {Server{User: "ada", Password: secret}, basic},
		"user in URL":   {Server{URL: "http://ada:s3cret%2F+value@HOST"}, basic},
		"user in file":  {Server{ConfigFile: writeFile(t, "\ufeffbasic_auth:\r\n  username: ada\r\n  password: "+secret+"\r\n")}, basic},
		"query":         {Server{URL: "http://HOST?key=s3cret%2F%2Bvalue"}, "key=s3cret%2F%2Bvalue"},
		"header":        {Server{Headers: []string{"X-Key: " + secret}}, "X-Key: " + secret},
		"file header":   {Server{ConfigFile: writeFile(t, "http_headers: {X-Key: {values: ["+secret+"]}}")}, "X-Key: " + secret},
		"SigV4":         {Server{SigV4Region: "eu-west-1"}, "/eu-west-1/aps/aws4_request"},
		"SigV4 in file": {Server{ConfigFile: writeFile(t, "sigv4: {region: us-east-2, access_key: OTHER, secret_key: made-up}")}, "Credential=OTHER/"},
		"proxy":         {Server{URL: "http://HOST/proxied", ConfigFile: "PROXY"}, "Proxy-" + basic},
	} {
		t.Run(name, func(t *testing.T) {
			url := serve(t, func(w http.ResponseWriter, r *http.Request) {
				var echo strings.Builder
				_, password, _ := r.BasicAuth()
				fmt.Fprintln(&echo, r.URL.RawQuery, password)
				_ = r.Header.Write(&echo)
				if !strings.Contains(echo.String(), test.want) {
					t.Errorf("the request lacks %q:\n%s", test.want, &echo)
				}
				reply(http.StatusForbidden, echo.String())(w, r)
			})
			host := strings.TrimPrefix(url, "http://")
			if test.server.URL = strings.Replace(test.server.URL, "HOST", host, 1); test.server.URL == "" {
				test.server.URL = url
			}
			if test.server.ConfigFile == "PROXY" {
				test.server.ConfigFile = writeFile(t, "proxy_url: http://ada:s3cret%2F+value@"+host)
			}
			err := probe(t.Context(), test.server)
			wantError(t, err, "403 Forbidden")
			if text := fmt.Sprint(err); strings.Contains(text, "s3cret") || strings.Contains(text, encoded) || strings.Contains(text, "Signature=") {
				t.Errorf("the error shows a credential: %v", err)
			}
		})
	}
}

func TestMutualTLS(t *testing.T) {
	server := httptest.NewUnstartedServer(reply(200, oneSample))
	server.TLS = &tls.Config{ClientAuth: tls.RequireAnyClientCert}
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	keyBytes, err := x509.MarshalPKCS8PrivateKey(server.TLS.Certificates[0].PrivateKey)
	if err != nil {
		t.Fatal(err)
	}
	cert := writeFile(t, string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
	key := writeFile(t, string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: keyBytes})))

	wantError(t, probe(t.Context(), Server{URL: server.URL}), "is not trusted")
	wantError(t, probe(t.Context(), Server{URL: server.URL, CAFile: cert}), "cannot be reached")
	for _, login := range []Server{
		{CAFile: cert, CertFile: cert, KeyFile: key},
		{SkipVerify: true, CertFile: cert, KeyFile: key},
		{ConfigFile: writeFile(t, fmt.Sprintf("tls_config: {ca_file: %q, cert_file: %[1]q, key_file: %q}", cert, key))},
	} {
		login.URL = server.URL
		if err := probe(t.Context(), login); err != nil {
			t.Error(err)
		}
	}
}

func TestBadSettingsAreNamedWithoutTheirSecrets(t *testing.T) {
	url := serve(t, reply(401, `{"error_description": "wrong: `+secret+`"}`))
	for want, server := range map[string]Server{
		"must look like https://":             {URL: "ada:" + secret + "@localhost"},
		"percent-encoded":                     {URL: "http://ada:1/" + secret + "@localhost"},
		`must look like "Name: value"`:        {Headers: []string{"X-Key " + secret}},
		"give a token and a user name":        {Token: secret, User: "ada"},
		"cannot read the Prometheus config":   {ConfigFile: filepath.Join(t.TempDir(), "absent")},
		"line 2: unknown key passwort":        {ConfigFile: writeFile(t, "basic_auth:\n  passwort: "+secret)},
		"line 1: cannot unmarshal !!str into": {ConfigFile: writeFile(t, "basic_auth: "+secret)},
		"is not a Prometheus HTTP client":     {ConfigFile: writeFile(t, `proxy_url: "http://ada:`+secret+`@localhost"`)},
		"token service answered 401":          {ConfigFile: writeFile(t, "oauth2: {client_id: id, client_secret: "+secret+", token_url: "+url+"}")},
		"cannot read the login file":          {ConfigFile: writeFile(t, "bearer_token_file: absent")},
		"cannot read the token file":          {TokenFile: filepath.Join(t.TempDir(), "absent")},
		"must hold one token":                 {TokenFile: writeFile(t, "Bearer "+secret)},
	} {
		if server.URL == "" {
			server.URL = url
		}
		err := probe(t.Context(), server)
		wantError(t, err, want)
		if strings.Contains(fmt.Sprint(err), "s3cret") {
			t.Errorf("the error shows a credential: %v", err)
		}
	}
}
