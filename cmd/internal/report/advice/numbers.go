package advice

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/chartfit/chartfit/rules/capacity"
)

func cores(amount float64) string {
	if amount > 0 && amount < 0.001 {
		return "<1m"
	}
	if amount > 1 {
		amount = math.Round(amount*100) / 100
	}
	return capacity.Format(corev1.ResourceCPU, amount)
}

// millicores and mebibytes keep to one unit, so that the amounts of a row compare at a glance.
func millicores(cores float64) string { return inUnit(cores*1000, "m") }

func mebibytes(bytes float64) string { return inUnit(bytes/(1<<20), "Mi") }

func inUnit(number float64, unit string) string {
	if number > 0 && number < 0.999 {
		return "<1" + unit
	}
	return strconv.FormatFloat(number, 'f', 0, 64) + unit
}

// amount keeps three digits of a large number, and two of a small one.
func amount(number float64) string {
	if number >= 100 {
		return strconv.FormatFloat(number, 'f', 0, 64)
	}
	if number >= 1 {
		return strconv.FormatFloat(number, 'g', 3, 64)
	}
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(number, 'g', 2, 64), 64)
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}

// share never rounds a little to nothing, nor nearly all to all.
func share(part float64) string {
	switch percent := 100 * part; {
	case percent > 0 && percent < 0.1:
		return "<0.1%"
	case percent > 0 && percent < 10:
		return fmt.Sprintf("%.1f%%", percent)
	case percent > 99 && percent < 100:
		return fmt.Sprintf("%.1f%%", math.Floor(percent*10)/10)
	default:
		return fmt.Sprintf("%.0f%%", percent)
	}
}

func hours(count float64) string {
	return capacity.FormatDuration(time.Duration(count * float64(time.Hour)))
}

func orNone(text string) string { return cmp.Or(text, "none") }
