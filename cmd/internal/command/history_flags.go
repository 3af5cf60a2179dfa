package command

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/prometheus/common/model"
	"github.com/urfave/cli/v2"

	"github.com/chartfit/chartfit/recommend/history"
)

const (
	historyCategory = "History:"
	loginCategory   = "Prometheus login:"

	// Secrets have no flags, since any user of a machine can read a command line.
	tokenVariable    = "CHARTFIT_PROMETHEUS_TOKEN"
	passwordVariable = "CHARTFIT_PROMETHEUS_PASSWORD"
	urlVariable      = "CHARTFIT_PROMETHEUS_URL"
)

// historyFlags are the flags of a command that calls readHistory, followed by the command's own.
func historyFlags(own ...cli.Flag) []cli.Flag {
	return prometheusFlags(append(own, &cli.StringFlag{
		Name: "history", Usage: "read usage from `FILE`, made by chartfit record", Category: historyCategory, TakesFile: true,
	})...)
}

func prometheusFlags(own ...cli.Flag) []cli.Flag {
	text := func(name, usage string) cli.Flag {
		return &cli.StringFlag{Name: name, Usage: usage, Category: historyCategory}
	}
	login := func(name, usage string, variables ...string) cli.Flag {
		return &cli.StringFlag{Name: name, Usage: usage, Category: loginCategory, EnvVars: variables, TakesFile: strings.Contains(usage, "`FILE`")}
	}
	return append([]cli.Flag{
		text("prometheus", "read usage from the Prometheus at `URL`"),
		text("window", "read `DURATION` of history, such as 36h or 4w (default: 14d)"),
		text("until", "end the window at `TIME`, such as 2026-01-15T00:00:00Z (default: now)"),
		text("selector", "add label `MATCHERS` to every query, such as cluster=prod"),
		&cli.DurationFlag{Name: "timeout", Usage: "wait `DURATION` for each answer from Prometheus", Value: time.Minute, Category: historyCategory},
		login("prometheus-config", "read a Prometheus HTTP client configuration from `FILE`", "CHARTFIT_PROMETHEUS_CONFIG"),
		login("prometheus-token-file", "read a bearer token from `FILE`; or set $"+tokenVariable),
		login("prometheus-user", "log in as `NAME`, with the password in $"+passwordVariable, "CHARTFIT_PROMETHEUS_USER"),
		&cli.StringSliceFlag{Name: "prometheus-header", Usage: "send `HEADER`, such as 'X-Scope-OrgID: shop'", Category: loginCategory},
		login("prometheus-ca", "trust the certificate authority in `FILE`"),
		login("prometheus-cert", "present the client certificate in `FILE`"),
		login("prometheus-key", "read the client certificate's key from `FILE`"),
		&cli.BoolFlag{Name: "prometheus-insecure", Usage: "do not verify the server's certificate", Category: loginCategory},
		login("prometheus-sigv4-region", "sign requests with AWS credentials for `REGION`"),
	}, own...)
}

// historySource says where a target's history is.
type historySource struct {
	Recording, Prometheus string
	Window, Selector      string
}

// historySource lays the flags over the configuration. A URL from anywhere but the command line
// counts only if the command cannot work without history: a plain lint contacts nothing.
func (s *session) historySource(t target, required bool) (historySource, error) {
	source := historySource{
		Recording: s.flags.String("history"), Prometheus: s.flags.String("prometheus"),
		Window: cmp.Or(s.flags.String("window"), t.History.Window), Selector: cmp.Or(s.flags.String("selector"), t.History.Selector),
	}
	takesRecording := s.flags.Value("history") != nil
	switch {
	case source.Recording != "" && source.Prometheus != "":
		return source, errors.New("give either --prometheus or --history, not both")
	case s.flags.IsSet("prometheus") && source.Prometheus == "":
		return source, errors.New("--prometheus is empty")
	case s.flags.IsSet("history") && source.Recording == "":
		return source, errors.New("--history is empty")
	case source.Recording != "" || source.Prometheus != "":
	case takesRecording && t.History.Recording != "":
		source.Recording = t.History.Recording
	case required && os.Getenv(urlVariable) != "":
		source.Prometheus = os.Getenv(urlVariable)
	case required && t.History.Prometheus != "" && s.hasLogin():
		// Whoever can change the repository chooses that URL.
		return source, fmt.Errorf("credentials are never sent to a URL from the configuration file: give the URL with --prometheus or $%s", urlVariable)
	case required:
		source.Prometheus = t.History.Prometheus
	}
	switch {
	case !required || source.Recording != "" || source.Prometheus != "":
		return source, nil
	case takesRecording:
		return source, fmt.Errorf("%s needs history: give --prometheus URL, or --history FILE from `chartfit record`", s.flags.Command.Name)
	default:
		return source, fmt.Errorf("%s needs --prometheus URL", s.flags.Command.Name)
	}
}

func (s *session) hasLogin() bool {
	logins := []string{"prometheus-config", "prometheus-token-file", "prometheus-user", "prometheus-cert", "prometheus-sigv4-region"}
	return os.Getenv(tokenVariable) != "" || os.Getenv(passwordVariable) != "" || s.flags.IsSet("prometheus-header") ||
		slices.ContainsFunc(logins, func(flag string) bool { return s.flags.String(flag) != "" })
}

func (s *session) prometheusServer(url string) (history.Server, error) {
	server := history.Server{
		URL: url, ConfigFile: s.flags.String("prometheus-config"),
		Token: os.Getenv(tokenVariable), TokenFile: s.flags.String("prometheus-token-file"),
		User: s.flags.String("prometheus-user"), Password: os.Getenv(passwordVariable),
		Headers: s.flags.StringSlice("prometheus-header"),
		CAFile:  s.flags.String("prometheus-ca"), CertFile: s.flags.String("prometheus-cert"), KeyFile: s.flags.String("prometheus-key"),
		SkipVerify: s.flags.Bool("prometheus-insecure"), SigV4Region: s.flags.String("prometheus-sigv4-region"),
		Timeout: s.flags.Duration("timeout"),
	}
	if server.Timeout <= 0 {
		return server, errors.New("--timeout must be above zero")
	}
	if strings.Contains(server.User, ":") {
		return server, fmt.Errorf("--prometheus-user takes only the name: put the password in $%s", passwordVariable)
	}
	return server, nil
}

// historyOptions leaves zero what the user did not set.
func (s *session) historyOptions(source historySource) (history.Options, error) {
	options := history.Options{Selector: source.Selector}
	var err error
	if source.Window != "" {
		if options.Window, err = parseWindow(source.Window); err != nil {
			return options, err
		}
	}
	if text := s.flags.String("until"); text != "" && text != "now" {
		if options.Until, err = time.Parse(time.RFC3339, text); err != nil {
			return options, fmt.Errorf("--until %q is not an RFC 3339 time with a zone, such as 2026-01-15T00:00:00Z", text)
		}
	}
	return options, nil
}

func parseWindow(text string) (time.Duration, error) {
	window, err := model.ParseDuration(text)
	if err != nil || window <= 0 {
		return 0, fmt.Errorf("the window %q is not a duration in whole units, such as 14d, 36h or 1d12h", text)
	}
	return time.Duration(window), nil
}
