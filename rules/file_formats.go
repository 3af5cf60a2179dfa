package rules

import (
	"encoding/json"
	"errors"
	"io"
	"strconv"
	"strings"

	"github.com/BurntSushi/toml"
	"go.yaml.in/yaml/v3"

	"github.com/chartfit/chartfit/render/lazy"
)

// syntaxError is why a file does not parse, at a line counted from 0.
type syntaxError struct {
	line   int
	reason string
}

var fileFormats = map[string]struct {
	name  string
	parse func(string) *syntaxError
}{
	".json": {"JSON", parseJSONFile},
	".yaml": {"YAML", parseYAMLFile},
	".yml":  {"YAML", parseYAMLFile},
	".toml": {"TOML", parseTOMLFile},
}

var (
	jsonComments  = lazy.Regexp(`(?m)^[ \t]*//.*$`)
	yamlErrorLine = lazy.Regexp(`^(?:line (\d+): )?(.*)`)
)

// parseJSONFile allows comment lines and a stream of values, which many programs read.
func parseJSONFile(text string) *syntaxError {
	if json.Valid([]byte(text)) {
		return nil
	}
	text = jsonComments().ReplaceAllString(strings.TrimPrefix(text, "\ufeff"), "")
	for rest := text; ; {
		decoder := json.NewDecoder(strings.NewReader(rest))
		err := decoder.Decode(new(json.RawMessage))
		var syntax *json.SyntaxError
		switch {
		case err == nil:
			rest = rest[decoder.InputOffset():]
		case errors.Is(err, io.EOF):
			return nil
		case errors.As(err, &syntax):
			at := len(text) - len(rest) + max(int(syntax.Offset)-1, 0)
			if before := strings.TrimSpace(text[:at]); strings.HasSuffix(before, ",") && strings.ContainsAny(text[at:at+1], "]}") {
				return &syntaxError{strings.Count(strings.TrimRight(text[:at], " \t\r\n"), "\n"), "a comma follows the last item"}
			}
			return &syntaxError{strings.Count(text[:at], "\n"), syntax.Error()}
		default:
			return &syntaxError{strings.Count(text, "\n"), "a bracket or a string is never closed"}
		}
	}
}

func parseYAMLFile(text string) *syntaxError {
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		err := decoder.Decode(new(yaml.Node))
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			parts := yamlErrorLine().FindStringSubmatch(strings.TrimPrefix(err.Error(), "yaml: "))
			line, _ := strconv.Atoi(parts[1])
			return &syntaxError{max(line-1, 0), parts[2]}
		}
	}
}

func parseTOMLFile(text string) *syntaxError {
	var syntax toml.ParseError
	if _, err := toml.Decode(text, new(any)); errors.As(err, &syntax) {
		return &syntaxError{max(syntax.Position.Line-1, 0), syntax.Message}
	}
	return nil
}
