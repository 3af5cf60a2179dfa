package rules

import (
	"strings"
	"testing"
)

func TestMeantQuantities(t *testing.T) {
	for _, c := range []struct {
		text, want string
		cpu, sure  bool
	}{
		{text: "256MB", want: "256Mi 256M"},
		{text: "1g", want: "1Gi 1G"},
		{text: "64K", want: "64Ki 64k"},
		{text: "256 m", want: "256Mi 256M"},
		{text: "256MiB", want: "256Mi", sure: true},
		{text: "2\u00a0gi", want: "2Gi", sure: true},
		{text: "2 G", want: "2G", sure: true},
		{text: "1,5Gi", want: "1.5Gi", sure: true},
		{text: "1,024Mi"},
		{text: "2 gigs"},
		{text: "0,5", want: "0.5", cpu: true, sure: true},
		{text: "500 millicores", want: "500m", cpu: true, sure: true},
		{text: "500mi", want: "500m", cpu: true},
		{text: "50%", cpu: true},
	} {
		if got, sure := meantQuantities(c.text, c.cpu); strings.Join(got, " ") != c.want || sure != c.sure {
			t.Errorf("%q: got %q, sure %v; want %q, sure %v", c.text, got, sure, c.want, c.sure)
		}
	}
}
