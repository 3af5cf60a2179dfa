package helmfile

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"reflect"
	"strings"
	"sync"
	"text/template"

	"github.com/Masterminds/sprig/v3"
	"go.yaml.in/yaml/v3"

	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/render/lazy"
)

// pureFunctions are those of helmfile that need no context. Those that would run a program, contact a
// server or give another result each time fail as unknown.
var pureFunctions = sync.OnceValue(func() template.FuncMap {
	functions := sprig.TxtFuncMap()
	maps.Copy(functions, template.FuncMap{
		"sprigGet": functions["get"], "get": get, "toYaml": toYAML, "fromYaml": fromYAML, "setValueAtPath": setValueAtPath,
		"getOrNil": func(key string, from any) (any, error) { return get(key, nil, from) },
		"required": func(message string, value any) (any, error) {
			if value == nil || value == "" {
				return nil, errors.New(message)
			}
			return value, nil
		},
	})
	failWith := func(name string, cause unknown) {
		functions[name] = func(...any) (any, error) { return nil, cause }
	}
	for _, name := range []string{"exec", "envExec"} {
		failWith(name, unknown{what: "the output of " + name + ", which chartfit never runs", isProgram: true})
	}
	for name := range strings.FieldsSeq(`fetchSecretValue expandSecretRefs getHostByName now ago uuidv4 randAlpha randAlphaNum
		randAscii randNumeric randInt randBytes shuffle bcrypt htpasswd encryptAES derivePassword genPrivateKey genCA genCAWithKey
		genSelfSignedCert genSelfSignedCertWithKey genSignedCert genSignedCertWithKey`) {
		failWith(name, unknown{what: "the result of " + name})
	}
	return functions
})

var word = lazy.Regexp(`[A-Za-z]\w*`)

// functions gives only those that a template names, since registering all of them takes longer than running it.
func (x *execution) functions(parsed *template.Template, source string) template.FuncMap {
	own := template.FuncMap{
		stepFunction: x.step, "env": x.env, "requiredEnv": x.requiredEnv, "expandenv": x.expandenv,
		"readFile": x.readFile, "readDirEntries": x.readDirEntries, "readDir": x.readDir,
		"isFile": func(name string) (bool, error) { return x.is(name, false) },
		"isDir":  func(name string) (bool, error) { return x.is(name, true) },
		"include": func(name string, data any) (string, error) {
			return x.nested(func(to *strings.Builder) error { return parsed.ExecuteTemplate(to, name, data) })
		},
		"tpl": func(source string, data any) (string, error) {
			return x.nested(func(to *strings.Builder) error {
				inner, err := x.parse(source)
				if err != nil || inner.Tree == nil {
					return err
				}
				return inner.Execute(to, data)
			})
		},
		"repeat": func(count int, text string) (string, error) {
			if count > maxOutput/max(len(text), 1) {
				return "", fmt.Errorf("%w of %d MiB", errLimit, maxOutput>>20)
			}
			return strings.Repeat(text, max(count, 0)), nil
		},
		"until": func(count int) ([]int, error) {
			if err := x.countSteps(max(count, -count)); err != nil {
				return nil, err
			}
			return pureFunctions()["until"].(func(int) []int)(count), nil
		},
	}
	for _, helper := range x.helpers(x.folder) {
		source += " " + helper.Text
	}
	named := template.FuncMap{stepFunction: x.step}
	for _, name := range word().FindAllString(source, -1) {
		if function, ok := own[name]; ok {
			named[name] = function
		} else if function, ok := pureFunctions()[name]; ok {
			named[name] = function
		}
	}
	return named
}

func (x *execution) nested(run func(*strings.Builder) error) (string, error) {
	if x.includes++; x.includes > maxIncludes {
		x.includes--
		return "", fmt.Errorf("%w: include and tpl are nested more than %d deep", errLimit, maxIncludes)
	}
	defer func() { x.includes-- }()
	var output strings.Builder
	err := cmp.Or(x.countSteps(1), run(&output))
	if cause, ok := errors.AsType[template.ExecError](err); ok && errors.Is(err, errLimit) && errors.Unwrap(cause.Err) != nil {
		err = errors.Unwrap(cause.Err) // or each level would add its own words
	}
	return output.String(), err
}

// helpers are the _*.tpl files beside a template.
func (e *evaluation) helpers(folder string) []*render.Source {
	found, ok := e.helperFiles[folder]
	if !ok {
		for _, name := range e.glob(path.Join(folder, "_*.tpl")) {
			if data, err := e.repo.Read(name); err == nil {
				found = append(found, render.NewSource(name, data))
			}
		}
		e.helperFiles[folder] = found
	}
	for _, helper := range found {
		e.reads[helper.Path] = true
	}
	return found
}

// env gives a variable that the user supplies. chartfit's own environment is never read: it may hold credentials.
func (x *execution) env(name string) string {
	value, ok := x.variables[name]
	if !ok && x.variables == nil {
		x.unsetVariable = name
	}
	return value
}

func (x *execution) requiredEnv(name string) (string, error) {
	if value := x.variables[name]; value != "" {
		return value, nil
	}
	return "", unknownVariable(name)
}

func (x *execution) expandenv(text string) (expanded string, err error) {
	return os.Expand(text, func(name string) string {
		value, missing := x.requiredEnv(name)
		err = cmp.Or(err, missing)
		return value
	}), err
}

func (x *execution) readFile(name string) (string, error) {
	file, outside := x.find(x.folder, name)
	if outside != nil {
		return "", *outside
	}
	if file.Source == nil {
		return "", file.Err
	}
	return file.Source.Text, nil
}

func (x *execution) is(name string, folder bool) (bool, error) {
	full, outside := x.inRepository(x.folder, name)
	if outside != nil {
		return false, *outside
	}
	x.reads[full] = true
	info, err := x.repo.Stat(full)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return err == nil && info.IsDir() == folder, err
}

func (x *execution) readDirEntries(name string) ([]fs.DirEntry, error) {
	full, outside := x.inRepository(x.folder, name)
	if outside != nil {
		return nil, *outside
	}
	if _, err := x.repo.Stat(full); err != nil {
		return nil, err
	}
	x.reads[full] = true
	return os.ReadDir(full)
}

func (x *execution) readDir(name string) (files []string, err error) {
	entries, err := x.readDirEntries(name)
	for _, entry := range entries {
		if !entry.IsDir() {
			files = append(files, path.Join(name, entry.Name()))
		}
	}
	return files, err
}

// get follows a dotted key through its last argument. An argument before that is the default.
func get(key string, arguments ...any) (any, error) {
	if len(arguments) == 0 || len(arguments) > 2 {
		return nil, errors.New("get takes a key, perhaps a default, and a map")
	}
	value := arguments[len(arguments)-1]
	for step := range strings.FieldsFuncSeq(key, func(r rune) bool { return r == '.' }) {
		var found reflect.Value
		switch from := reflect.Indirect(reflect.ValueOf(value)); from.Kind() {
		case reflect.Map:
			if reflect.TypeFor[string]().AssignableTo(from.Type().Key()) {
				found = from.MapIndex(reflect.ValueOf(step))
			}
		case reflect.Struct:
			found = from.FieldByName(step)
		default:
			if len(arguments) == 2 && arguments[0] != nil {
				return nil, fmt.Errorf("what holds %q is not a map", step)
			}
		}
		if !found.IsValid() || !found.CanInterface() {
			if len(arguments) == 2 {
				return arguments[0], nil
			}
			return nil, fmt.Errorf("there is no value for the key %q", step)
		}
		value = found.Interface()
	}
	return value, nil
}

func toYAML(value any) (string, error) {
	var text strings.Builder
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	err := encoder.Encode(value)
	return text.String(), err
}

func fromYAML(text string) (value any, err error) {
	err = yaml.Unmarshal([]byte(text), &value)
	return copyValue(value), err
}

func setValueAtPath(key string, value any, values map[string]any) (map[string]any, error) {
	steps := strings.Split(key, ".")
	parent, ok := render.Path(steps[:len(steps)-1]).Lookup(values).(map[string]any)
	if !ok {
		return nil, fmt.Errorf("there is no map to set %s in", key)
	}
	parent[steps[len(steps)-1]] = value
	return values, nil
}

// copyValue copies decoded YAML, and makes every key a string.
func copyValue(value any) any {
	switch value := value.(type) {
	case map[string]any:
		table := make(map[string]any, len(value))
		for key, child := range value {
			table[key] = copyValue(child)
		}
		return table
	case map[any]any:
		table := make(map[string]any, len(value))
		for key, child := range value {
			table[fmt.Sprint(key)] = copyValue(child)
		}
		return table
	case []any:
		list := make([]any, len(value))
		for i, item := range value {
			list[i] = copyValue(item)
		}
		return list
	}
	return value
}
