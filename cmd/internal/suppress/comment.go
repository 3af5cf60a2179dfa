package suppress

import (
	"strings"
	"unicode/utf8"

	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/render/lazy"
)

var (
	commentPattern = lazy.Regexp(`((?:^|\s)#+|\{\{-?\s*/\*)[\s\p{Zs}]*(chartfit: ?ignore)\b(.*)`)
	onlyComment    = lazy.Regexp(`^\s*(#.*|\{\{-?\s*/\*.*\*/\s*-?\}\})?\s*$`)
	ruleList       = lazy.Regexp(`^\s*([\w-]+(?:\s*,\s*[\w-]+)*):?(.*)`)
	expiry         = lazy.Regexp(`(?i)[\s(]expires(?:=([^\s:,)]*)|:? ?(\d{4}-[\d-]*))[:,)]?`)
)

// Comment is one rule of a chartfit:ignore comment.
type Comment struct {
	Rule, Reason, Expires string
	Location              render.Location
	// Line is the line that it is about: its own or, where it stands alone, the next that is not a comment.
	Line int
	// Foreign is true in a file that is not the user's to edit, where no fault of the comment is reported.
	Foreign bool
}

// Comments finds the suppressions in a template or values file.
func Comments(source *render.Source) []Comment {
	if source == nil || !strings.Contains(source.Text, "chartfit:") {
		return nil
	}
	var comments []Comment
	lines := strings.Split(strings.ReplaceAll(source.Text, "\r\n", "\n"), "\n")
	waiting := 0 // comments[waiting:] have not met their line yet
	for i, line := range lines {
		for _, comment := range parseLine(line) {
			comment.Location.File, comment.Location.Line = source.Path, i+1
			comment.Foreign = source.Packaged
			comments = append(comments, comment)
		}
		if waiting < len(comments) && !onlyComment().MatchString(line) {
			for ; waiting < len(comments); waiting++ {
				comments[waiting].Line = i + 1
			}
		}
	}
	return comments
}

func parseLine(line string) []Comment {
	match := commentPattern().FindStringSubmatchIndex(line)
	if match == nil {
		return nil
	}
	opener, start, rest := line[match[2]:match[3]], match[4], line[match[6]:]
	if strings.HasPrefix(opener, "{{") {
		rest, _, _ = strings.Cut(rest, "*/")
	}
	at := render.Location{Column: utf8.RuneCountInString(line[:start]) + 1, Width: match[5] - start, Text: line}
	parts := ruleList().FindStringSubmatch(strings.Join(strings.Fields(rest), " "))
	if parts == nil {
		return []Comment{{Location: at}}
	}
	reason, expires := parts[2], ""
	if date := expiry().FindStringSubmatch(reason); date != nil { // before or after the reason
		reason, expires = strings.Replace(reason, date[0], "", 1), date[1]+date[2]
	}
	var comments []Comment
	for rule := range strings.SplitSeq(parts[1], ",") {
		comments = append(comments, Comment{Rule: strings.TrimSpace(rule), Expires: expires, Reason: strings.Trim(reason, " -:,"), Location: at})
	}
	return comments
}
