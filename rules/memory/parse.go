package memory

import (
	"math"
	"strconv"
	"strings"

	"github.com/chartfit/chartfit/render/lazy"
)

var (
	// word is a name or a value in a line of options, of a script or of a configuration file, with the = that may follow it.
	word      = lazy.Regexp(`[^\s"'\\;,={}]+=?`)
	reference = lazy.Regexp(`\$(?:\(\w+\)|\{\w+\})`)
	// joined is a flag with no gap before its value.
	joined = lazy.Regexp(`^((?:-J)?-Xm[xs]|-m)(\d+[kKmMgGtT]?)$`)
	amount = lazy.Regexp(`^(?i)(\d*\.?\d+|\d+\.)(?:b|([kmgt])(i?b?))?$`)
)

// pair is a name and the word after it.
type pair struct {
	name, gap, value string
	// source and line say where the value stands.
	source source
	line   int
}

// pairs lists every word of the sources with the one that follows it. First is a word that goes before them.
func (r *reader) pairs(first string, sources ...source) []pair {
	var found []pair
	previous := first
	for _, s := range sources {
		for number, line := range strings.Split(s.text, "\n") {
			line, _, _ = strings.Cut(" "+strings.ReplaceAll(line, "\t", " "), " #")
			at := s
			line, usesLimit := r.expand(line)
			at.isLimit = s.isLimit || usesLimit
			for _, text := range word().FindAllString(line, -1) {
				p := pair{name: strings.TrimRight(previous, "=:"), gap: " ", value: text, source: at, line: number}
				if gap := previous[len(p.name):]; gap != "" {
					p.gap = strings.Replace(gap, ":", ": ", 1)
				}
				if found = append(found, p); text[0] == '-' {
					if parts := joined().FindStringSubmatch(text); parts != nil {
						found = append(found, pair{name: parts[1], value: parts[2], source: at, line: number})
					}
				}
				if text != ":" { // what is left of a colon after a quoted name
					previous = text
				}
			}
		}
	}
	return found
}

// expand fills in $(NAME) and ${NAME} where the value is short enough to be a size, as in -Xmx$(HEAP).
func (r *reader) expand(line string) (expanded string, usesLimit bool) {
	if !strings.Contains(line, "$") {
		return line, false
	}
	expanded = reference().ReplaceAllStringFunc(line, func(ref string) string {
		value := r.env[ref[2:len(ref)-1]]
		if value.text == "" || len(value.text) > len("9223372036854775807") {
			return ref
		}
		usesLimit = usesLimit || value.isLimit
		return value.text
	})
	return expanded, usesLimit
}

// read gives a value in bytes or percent. It is 0 for no number, and from a pebibyte up, which is a way to write "no limit".
func (f form) read(value string) float64 {
	var number float64
	if f.hex {
		whole, _ := strconv.ParseUint(strings.TrimPrefix(strings.ToLower(value), "0x"), 16, 64)
		number = float64(whole)
	} else if parts := amount().FindStringSubmatch(value); parts != nil {
		number, _ = strconv.ParseFloat(parts[1], 64)
		if parts[2] == "" {
			number *= f.unit
		} else {
			// Redis reads 1g as 10⁹. A power of two is the larger, so it is safe for all.
			number *= math.Pow(1024, float64(1+strings.Index("kmgt", strings.ToLower(parts[2]))))
		}
	}
	if number >= 1<<50 {
		return 0
	}
	return number
}

// write spells a size in the style of another value.
func (f form) write(bytes float64, like string) string {
	mebibytes := math.Ceil(bytes / mebibyte)
	switch parts := amount().FindStringSubmatch(like); {
	case f.hex:
		return "0x" + strings.ToUpper(strconv.FormatInt(int64(mebibytes*mebibyte), 16))
	case parts != nil && parts[2] == strings.ToLower(parts[2]) && parts[2] != "":
		return strconv.FormatFloat(mebibytes, 'f', 0, 64) + "m" + parts[3]
	case parts != nil && parts[2] != "":
		return strconv.FormatFloat(mebibytes, 'f', 0, 64) + "M" + parts[3]
	case f.unit > mebibyte:
		return strconv.FormatFloat(math.Ceil(4*bytes/f.unit)/4, 'f', -1, 64) // MongoDB takes no less than 0.25
	}
	return strconv.FormatFloat(math.Ceil(mebibytes*mebibyte/f.unit), 'f', 0, 64)
}
