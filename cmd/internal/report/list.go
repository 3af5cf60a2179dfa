package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/chartfit/chartfit/render"
)

// List is the result of `chartfit releases`.
type List struct {
	Releases []Listed
	// LeftOut says, a phrase each, what is not listed.
	LeftOut []string
}

// Listed is one release.
type Listed struct {
	Release
	Chart, Version, Tool string
	Layers               []render.ValuesLayer
	// Declared is empty for a bare chart.
	Declared render.Location
	Skipped  string
	// Placeholders name the sources outside git that it takes values from.
	Placeholders []string
}

// ListFormats are the formats of a List.
var ListFormats = Formats[*List]{Text: writeListText, "json": Colorless(writeListJSON)}

func writeListText(w io.Writer, list *List, color bool) error {
	table := Table{Header: []string{"release", "namespace", "environment", "chart", "declared at"}, Labels: 4}
	byReason, skipped := map[string]int{}, 0
	table.Groups = []RowGroup{{}}
	for _, r := range list.Releases {
		group := 0
		if r.Skipped != "" {
			if skipped++; byReason[r.Skipped] == 0 {
				byReason[r.Skipped], table.Groups = len(table.Groups), append(table.Groups, RowGroup{Heading: "Skipped:", Remark: r.Skipped})
			}
			group = byReason[r.Skipped]
		}
		declared := "-"
		if r.Declared.File != "" {
			declared = place(r.Declared)
		}
		table.Groups[group].Rows = append(table.Groups[group].Rows, []Cell{
			{Text: cmp.Or(r.Name, "-")}, {Text: r.Namespace}, {Text: cmp.Or(r.Environment, "-")}, {Text: cmp.Or(strings.TrimSpace(r.Chart+" "+r.Version), "-")}, {Text: declared},
		})
	}
	if !slices.ContainsFunc(list.Releases, func(r Listed) bool { return r.Environment != "" }) {
		table = table.Without("environment")
	}
	footer := Plural(len(list.Releases), "release")
	if skipped > 0 {
		footer += fmt.Sprintf(", of which %d cannot be checked", skipped)
	}
	p := NewPrinter(w, color)
	p.Table(table)
	p.Line()
	p.Line(footer, ".")
	for _, phrase := range list.LeftOut {
		p.Line("Skipped ", Plain(phrase), ".")
	}
	return p.Flush()
}

type jsonListed struct {
	Name         string       `json:"name"`
	Namespace    string       `json:"namespace"`
	Environment  string       `json:"environment"`
	Chart        string       `json:"chart"`
	Version      string       `json:"chartVersion,omitempty"`
	Tool         string       `json:"tool,omitempty"`
	Layers       []jsonLayer  `json:"layers"`
	Declared     jsonLocation `json:"declared,omitzero"`
	Skipped      string       `json:"skipped,omitempty"`
	Placeholders []string     `json:"placeholders,omitempty"`
}

type jsonLayer struct {
	File     string `json:"file"`
	Document int    `json:"document,omitempty"`
	At       string `json:"at,omitempty"`
	Key      string `json:"key,omitempty"`
	ReadOnly bool   `json:"readOnly,omitempty"`
}

func writeListJSON(w io.Writer, list *List) error {
	releases := []jsonListed{}
	for _, r := range list.Releases {
		listed := jsonListed{
			Name: r.Name, Namespace: r.Namespace, Environment: r.Environment, Chart: r.Chart, Version: r.Version, Tool: r.Tool,
			Layers: []jsonLayer{}, Declared: newJSONLocation(r.Declared), Skipped: r.Skipped, Placeholders: r.Placeholders,
		}
		for _, layer := range r.Layers {
			listed.Layers = append(listed.Layers, jsonLayer{layer.File, layer.Document, layer.At.Child(layer.Inside...).String(), layer.Key.String(), layer.ReadOnly})
		}
		releases = append(releases, listed)
	}
	return EncodeJSON(w, struct {
		Version  int          `json:"version"`
		Releases []jsonListed `json:"releases"`
		Skipped  []string     `json:"skipped"`
	}{1, releases, append([]string{}, list.LeftOut...)})
}
