// Package versions checks what the rules say of Helm 3 and Helm 4 against both programs.
package versions

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chartfit/chartfit/cmd/internal/testenv"
)

const fixtures = "../../../../charts-testdata/rules"

func template(t *testing.T, program, chart string) ([]byte, error) {
	t.Helper()
	args := []string{"template", "shop", chart}
	if _, err := os.Stat(filepath.Join(chart, "extra-values.yaml")); err == nil {
		args = append(args, "-f", filepath.Join(chart, "extra-values.yaml"))
	}
	output, err := exec.CommandContext(t.Context(), testenv.Program(t, program), args...).Output()
	return bytes.TrimSpace(output), err
}

func TestTheVersionsDifferOnExactlyTheBadCharts(t *testing.T) {
	charts, _ := filepath.Glob(filepath.Join(fixtures, "helm-version-difference", "*"))
	if len(charts) == 0 {
		t.Fatal("no fixtures")
	}
	for _, chart := range charts {
		t.Run(filepath.Base(chart), func(t *testing.T) {
			t.Parallel()
			three, err3 := template(t, "helm", chart)
			four, err4 := template(t, "helm4", chart)
			if err3 != nil || err4 != nil {
				t.Fatalf("Helm 3: %v; Helm 4: %v", err3, err4)
			}
			if differ := !bytes.Equal(three, four); differ != strings.HasPrefix(filepath.Base(chart), "bad") {
				t.Errorf("Helm 3 prints\n%s\n\nHelm 4 prints\n%s", three, four)
			}
		})
	}
}

func TestOnlyHelm4HasItsFunction(t *testing.T) {
	chart := filepath.Join(fixtures, "template-error", "bad-helm4-function")
	if _, err := template(t, "helm", chart); err == nil {
		t.Error("Helm 3 renders the chart")
	}
	if _, err := template(t, "helm4", chart); err != nil {
		t.Errorf("Helm 4 does not render the chart: %v", err)
	}
}
