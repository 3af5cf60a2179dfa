package report

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"github.com/fatih/color"
	"github.com/jedib0t/go-pretty/v6/text"
)

// TextWidth is where prose for a terminal is wrapped.
const TextWidth = 110

// Printer writes text for a terminal. Flush reports any error.
type Printer struct {
	*bufio.Writer
	color bool
}

// NewPrinter returns a printer that uses colour or not.
func NewPrinter(w io.Writer, color bool) Printer { return Printer{bufio.NewWriter(w), color} }

// Paint is Plain, in colour if that is on. No other escape sequence reaches the terminal.
func (p Printer) Paint(text string, attributes ...color.Attribute) string {
	if !p.color || len(attributes) == 0 {
		return Plain(text)
	}
	style := color.New(attributes...)
	style.EnableColor()
	return style.Sprint(Plain(text))
}

// Line writes the parts as they are, so a chart's text must have gone through Plain or Paint.
func (p Printer) Line(parts ...string) {
	fmt.Fprintln(p, strings.TrimRight(strings.Join(parts, ""), " "))
}

func (p Printer) wrapped(indent, sentences string, attributes ...color.Attribute) {
	for line := range strings.SplitSeq(text.WrapSoft(Plain(sentences), TextWidth), "\n") {
		p.Line(indent, p.Paint(strings.TrimRight(line, " "), attributes...))
	}
}
