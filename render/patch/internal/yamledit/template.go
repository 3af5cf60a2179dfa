package yamledit

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/chartfit/chartfit/render/lazy"
)

const standIn = "$CHARTFIT_ACTION_"

var (
	action         = lazy.Regexp(`(?s)\{\{.*?\}\}`)
	standInPattern = regexp.QuoteMeta(standIn) + `\d+_`
	standIns       = lazy.Regexp(standInPattern)
	lineOfStandIns = lazy.Regexp(`(?m)^([ \t]*)((?:` + standInPattern + `[ \t]*)+\r?)$`)
)

// mergeIntoTemplate edits the plain text of a Go template, of which the layer knows the output. For the
// time of the edit each action is a word, or a comment where it has a line to itself.
func mergeIntoTemplate(text string, layer Layer, overlay map[string]any) (string, error) {
	var names, actions []string
	masked := action().ReplaceAllStringFunc(text, func(found string) string {
		names, actions = append(names, fmt.Sprintf("%s%d_", standIn, len(names))), append(actions, found)
		return names[len(names)-1]
	})
	layer.isTemplate = true
	const comment = "#" + standIn + "LINE"
	edited, err := MergeInto(lineOfStandIns().ReplaceAllString(masked, "${1}"+strings.ReplaceAll(comment, "$", "$$")+"${2}"), layer, overlay)
	if err != nil {
		return "", err
	}
	if !slices.Equal(standIns().FindAllString(edited, -1), names) {
		return "", errors.New("the edit would move or repeat a template action")
	}
	return standIns().ReplaceAllStringFunc(strings.ReplaceAll(edited, comment, ""), func(string) (next string) {
		next, actions = actions[0], actions[1:]
		return next
	}), nil
}

// isPlainText refuses a key that the template's output has and its text has not: an action prints it.
func isPlainText(value, expanded, written any, key []string) error {
	overlay, _ := value.(map[string]any)
	printed, _ := expanded.(map[string]any)
	own, _ := written.(map[string]any)
	for _, name := range slices.Sorted(maps.Keys(overlay)) {
		below := append(slices.Clip(key), name)
		if _, isWritten := own[name]; !isWritten && printed[name] != nil {
			return fmt.Errorf("%s is printed by a template action, which is not replaced", strings.Join(below, "."))
		}
		if err := isPlainText(overlay[name], printed[name], own[name], below); err != nil {
			return err
		}
	}
	return nil
}
