package advice

import (
	"fmt"
	"io"
	"strings"

	"github.com/chartfit/chartfit/cmd/internal/output"
	"github.com/chartfit/chartfit/recommend"
)

func writeText(w io.Writer, report *recommend.Report, _ bool) error {
	var text strings.Builder
	write := func(name string, row recommend.Row) {
		fmt.Fprintf(&text, "%s: %s\n", name, row.Status)
		for _, reason := range row.Reasons {
			fmt.Fprintf(&text, "  %s: %s\n", reason.Field, reason.Text)
		}
		for _, note := range row.Notes {
			fmt.Fprintf(&text, "  %s\n", note)
		}
	}
	for _, row := range report.Containers {
		write(row.String()+", container "+row.Container, row.Row)
	}
	for _, row := range report.Autoscalers {
		write(row.String(), row.Row)
	}
	for _, notice := range Notices(report) {
		fmt.Fprintln(&text, notice)
	}
	if err := writeValues(&text, report); err != nil {
		return err
	}
	_, err := io.WriteString(w, output.PlainLines(text.String()))
	return err
}
