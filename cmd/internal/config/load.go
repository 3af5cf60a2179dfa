package config

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"strings"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/chartfit/chartfit/cmd/internal/safefile"
	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/render/lazy"
)

// Name is the name of the file.
const Name = ".chartfit.yaml"

const largestFile = 1 << 20

// Names are the file's spellings.
var Names = []string{Name, ".chartfit.yml"}

// Find looks for the file from a folder up to the repository's root. Both are absolute.
func Find(folder, repository string) (string, bool) {
	for ; safefile.Within(repository, folder); folder = filepath.Dir(folder) {
		for _, name := range Names {
			if _, err := os.Lstat(filepath.Join(folder, name)); err == nil {
				return filepath.Join(folder, name), true
			}
		}
		if folder == filepath.Dir(folder) {
			break
		}
	}
	return "", false
}

// Load reads the file at path, which messages show as it is given.
func Load(path, repository string) (*Config, error) {
	full, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	if err := safefile.Readable(full, repository); err != nil {
		return nil, fmt.Errorf("%s %w", path, err)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the configuration: %w", err)
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), largestFile+1))
	if err != nil {
		return nil, fmt.Errorf("cannot read the configuration: %w", err)
	}
	if len(data) > largestFile {
		return nil, fmt.Errorf("%s is larger than the limit of 1 MiB", path)
	}
	config := &Config{Path: path, folder: filepath.Dir(full), repository: repository}
	return config, config.parse(data)
}

func (c *Config) parse(data []byte) error {
	top, err := c.onlyDocument(data)
	if err != nil {
		return errors.New(c.Path + ":" + describeSyntax(data, err))
	}
	if top == nil {
		return nil
	}
	d := &decoder{file: c.Path, lines: strings.Split(string(data), "\n"), places: places{
		byPath: map[string]render.Location{}, byText: map[string]render.Location{},
	}}
	d.decode(top, reflect.ValueOf(c).Elem(), nil)
	c.places = d.places
	c.indexCharts()
	if c.Version > Version {
		return errorAt(c.Path, c.places.of(render.Path{"version"}), "version %d needs a newer chartfit; this one reads version %d", c.Version, Version)
	}
	if len(d.problems) == 0 {
		c.validate(d)
	}
	return errors.Join(d.problems...)
}

var (
	yamlPrefix = lazy.Regexp(`^(?:yaml: )?(?:line (\d+:) )?`)
	// strayText finds what the parser's own message would not name.
	strayText = lazy.Regexp("(?m)^ *(\t|```)|^[^#\n]*?(\u00a0)")
)

func describeSyntax(data []byte, err error) string {
	message := yamlPrefix().ReplaceAllString(err.Error(), "$1 not valid YAML: ")
	if at := strayText().FindIndex(data); at != nil {
		what := map[byte]string{'\t': "a tab in its indentation", '`': "a Markdown fence"}[data[at[1]-1]]
		message += fmt.Sprintf(" (line %d has %s)", 1+bytes.Count(data[:at[0]], []byte("\n")), cmp.Or(what, "a no-break space"))
	}
	return message
}

// onlyDocument is nil for a file that holds only comments.
func (c *Config) onlyDocument(data []byte) (*yaml.Node, error) {
	var top *yaml.Node
	for documents := yaml.NewDecoder(bytes.NewReader(data)); ; {
		var document yaml.Node
		switch err := documents.Decode(&document); {
		case errors.Is(err, io.EOF):
			return top, nil
		case err != nil:
			return nil, err
		case isNull(document.Content[0]):
			if top == nil {
				c.document++
			}
		case top != nil:
			return nil, fmt.Errorf("line %d: a second document starts here, and there may be only one", document.Line)
		default:
			top = document.Content[0]
		}
	}
}
