// Package gitdiff prints a change to a file as a patch that `git apply` takes.
package gitdiff

import (
	"bytes"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

const contextLines = 3

// File is a change to one file.
type File struct {
	// Path is relative to the folder in which `git apply` is to run.
	Path string
	// Before is nil for a new file.
	Before, After []byte
}

// Unified returns the patch, or "" if nothing changes. redact hides Secrets' values, and may be nil.
// The context stops short of a line that it would alter. exact is false if that leaves a change with
// no line after it, which takes `git apply --unidiff-zero`, or if a changed line had to be redacted.
func Unified(file File, redact func(string) string) (patch string, exact bool, err error) {
	if bytes.Equal(file.Before, file.After) {
		return "", true, nil
	}
	if bytes.IndexByte(file.After, 0) >= 0 {
		return "", false, fmt.Errorf("cannot print a diff of %s: git takes UTF-16 for binary data; save it as UTF-8, or have it written in place", file.Path)
	}
	if redact == nil {
		redact = func(text string) string { return text }
	}
	lines, err := compare(string(file.Before), string(file.After))
	if err != nil {
		return "", false, err
	}
	var out strings.Builder
	out.WriteString(header(file))
	exact = true
	for _, h := range hunks(lines, func(text string) bool { return redact(text) != text }) {
		fmt.Fprintf(&out, "@@ -%s +%s @@\n", extent(lines, h, '+'), extent(lines, h, '-'))
		exact = exact && (h.end == len(lines) || lines[h.end-1].mark == ' ')
		for _, l := range lines[h.start:h.end] {
			shown := redact(l.text)
			exact = exact && shown == l.text
			out.WriteString(string(l.mark) + shown)
			if !strings.HasSuffix(shown, "\n") {
				out.WriteString("\n\\ No newline at end of file\n")
			}
		}
	}
	return out.String(), exact, nil
}

type line struct {
	mark byte // ' ', '-' or '+'
	text string
}

// compare lists every line of both texts.
func compare(before, after string) ([]line, error) {
	diff, err := udiff.ToUnifiedDiff("", "", before, udiff.Lines(before, after), 1+strings.Count(before, "\n"))
	if err != nil {
		return nil, err
	}
	marks := map[udiff.OpKind]byte{udiff.Equal: ' ', udiff.Delete: '-', udiff.Insert: '+'}
	var lines []line
	for _, h := range diff.Hunks {
		for _, l := range h.Lines {
			lines = append(lines, line{marks[l.Kind], l.Content})
		}
	}
	return lines, nil
}

type hunk struct{ start, end int }

func hunks(lines []line, secret func(string) bool) []hunk {
	var found []hunk
	for i, l := range lines {
		if l.mark == ' ' {
			continue
		}
		h := hunk{i, i + 1}
		for h.start > max(0, i-contextLines) && !secret(lines[h.start-1].text) {
			h.start--
		}
		for h.end < min(len(lines), i+1+contextLines) && (lines[h.end].mark != ' ' || !secret(lines[h.end].text)) {
			h.end++
		}
		if last := len(found) - 1; last >= 0 && h.start <= found[last].end {
			found[last].end = max(found[last].end, h.end)
		} else {
			found = append(found, h)
		}
	}
	return found
}

// extent gives a hunk's first line and length in the text that lacks the lines marked other.
func extent(lines []line, h hunk, other byte) string {
	count := func(part []line) int {
		return len(slices.DeleteFunc(slices.Clone(part), func(l line) bool { return l.mark == other }))
	}
	before, length := count(lines[:h.start]), count(lines[h.start:h.end])
	return fmt.Sprintf("%d,%d", before+min(length, 1), length)
}

// header has no "diff --git" line, with which git would take the path from the repository's root
// and silently skip the file when it runs in another folder.
func header(file File) string {
	name := func(side string) string {
		path := side + filepath.ToSlash(file.Path)
		if strings.ContainsFunc(path, func(r rune) bool { return r < ' ' || r == '"' || r == '\\' }) {
			return strconv.Quote(path)
		}
		if strings.Contains(path, " ") {
			return path + "\t"
		}
		return path
	}
	if file.Before == nil {
		return "--- /dev/null\n+++ " + name("b/") + "\n"
	}
	return "--- " + name("a/") + "\n+++ " + name("b/") + "\n"
}
