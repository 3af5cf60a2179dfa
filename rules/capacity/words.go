package capacity

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
)

// Format writes an amount of a resource or a quota line as people do: 250m, 1.5, 6.45Gi or 1,500.
// CPU is in cores, and memory and storage are in bytes.
func Format(name corev1.ResourceName, amount float64) string {
	switch text := string(name); {
	case amount < 0:
		return "-" + Format(name, -amount)
	case amount == 0:
		return "0"
	case text == "cpu" || text == "requests.cpu" || text == "limits.cpu":
		if amount < 1 {
			return decimal(amount*milliPerUnit, 0) + "m"
		}
		return decimal(amount, 3)
	case strings.HasSuffix(text, "memory") || strings.HasSuffix(text, "storage") || strings.Contains(text, corev1.ResourceHugePagesPrefix):
		units := []string{"", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"}
		for amount >= 1024 && len(units) > 1 {
			amount, units = amount/1024, units[1:]
		}
		return strings.ReplaceAll(decimal(amount, 2), ",", "") + units[0]
	}
	return decimal(amount, 3)
}

func show(name corev1.ResourceName, thousandths float64) string {
	return Format(name, thousandths/milliPerUnit)
}

// decimal rounds to some places, drops trailing zeros, and groups thousands.
func decimal(number float64, places int) string {
	whole, fraction, _ := strings.Cut(strconv.FormatFloat(number, 'f', places, 64), ".")
	for i := len(whole) - 3; i > 0; i -= 3 {
		whole = whole[:i] + "," + whole[i:]
	}
	return strings.TrimSuffix(whole+"."+strings.TrimRight(fraction, "0"), ".")
}

func number(n int64) string { return decimal(float64(n), 0) }

func percent(part, whole float64) string { return decimal(100*part/max(whole, 1e-9), 0) + "%" }

func counted(n int64, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return number(n) + " " + noun + "s"
}

// listed joins words as a sentence does, and cuts a long list short.
func listed(words []string) string {
	const most = 5
	if len(words) > most {
		words = append(slices.Clone(words[:most-1]), fmt.Sprintf("%d more", len(words)-most+1))
	}
	if len(words) < 2 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:len(words)-1], ", ") + " and " + words[len(words)-1]
}

// FormatDuration writes a length of time as people do: 90 minutes, 5.5 hours or 1 day.
func FormatDuration(d time.Duration) string {
	size, noun := 24*time.Hour, "day"
	switch {
	case d < time.Minute:
		size, noun = time.Second, "second"
	case d < 2*time.Hour && d != time.Hour:
		size, noun = time.Minute, "minute"
	case d < 48*time.Hour && d != 24*time.Hour:
		size, noun = time.Hour, "hour"
	}
	amount := decimal(float64(d)/float64(size), 1)
	if amount != "1" {
		noun += "s"
	}
	return amount + " " + noun
}
