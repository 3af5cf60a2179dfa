package rules_test

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/chartfit/chartfit/rules"
)

var update = flag.Bool("update", false, "write docs/rules.md")

const (
	manualPath  = "../docs/rules.md"
	regenerate  = "go test ./rules -run TestManual -update"
	manualIntro = "# Rules\n\n<!-- Made from the rules' source by `" + regenerate + "`. -->\n\n" +
		"An **error** will not render, be admitted, or work. A **warning** is very likely a mistake. A **note** is worth " +
		"knowing. This page says why each rule matters. `chartfit explain RULE` adds its thresholds, its exceptions, and a bad " +
		"and a good example. [Configuration](configuration.md) shows how to change a severity or suppress a finding.\n\n" +
		"A rule sees a pod as the cluster would. A missing request takes the container's own limit, and then " +
		"LimitRange defaults apply. Init containers count by their maximum, native sidecars add, and pod-level " +
		"`resources` count from Kubernetes 1.34 (`--kube-version`). One fault gives one finding, under its most specific " +
		"rule. For Helm test pods, only errors are reported. In a custom resource whose operator makes the pods, an error about " +
		"something left unset is a warning, since the operator may supply it.\n"
)

func TestManual(t *testing.T) {
	want := manual()
	if *update {
		if err := os.WriteFile(manualPath, []byte(want), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	got, err := os.ReadFile(manualPath)
	if err != nil {
		t.Fatal(err)
	}
	if strings.ReplaceAll(string(got), "\r\n", "\n") != want {
		t.Errorf("docs/rules.md is stale: run %s", regenerate)
	}
}

func manual() string {
	var entries strings.Builder
	for _, rule := range rules.All() {
		severity := map[rules.Severity]string{rules.Error: "Error", rules.Warning: "Warning", rules.Note: "Note"}[rule.Severity]
		if rule.NeedsCluster {
			severity += ", with `--cluster`"
		}
		if rule.NeedsHistory {
			severity += ", with history"
		}
		why, _, _ := strings.Cut(strings.TrimSpace(rule.Explanation), "\n\n")
		fmt.Fprintf(&entries, "\n## %s\n\n**%s:** %s.\n\n%s\n", rule.ID, severity, rule.Summary, why)
	}
	return manualIntro + entries.String()
}
