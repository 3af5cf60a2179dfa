package argo

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"path"
	"strings"

	"github.com/chartfit/chartfit/cmd/internal/estate/declared"
	"github.com/chartfit/chartfit/render"
)

type helm struct {
	ReleaseName             string         `json:"releaseName"`
	Namespace               string         `json:"namespace"`
	ValueFiles              []string       `json:"valueFiles"`
	IgnoreMissingValueFiles bool           `json:"ignoreMissingValueFiles"`
	Values                  string         `json:"values"`
	ValuesObject            map[string]any `json:"valuesObject"`
	Parameters              []parameter    `json:"parameters"`
	FileParameters          []struct {
		Name string `json:"name"`
		Path string `json:"path"`
	} `json:"fileParameters"`
	KubeVersion          scalar   `json:"kubeVersion"`
	APIVersions          []string `json:"apiVersions"`
	SkipSchemaValidation bool     `json:"skipSchemaValidation"`
}

type parameter struct {
	Name        string `json:"name"`
	Value       scalar `json:"value"`
	ForceString bool   `json:"forceString"`
}

// scalar is a string that people also write without quotes, such as a version.
type scalar string

func (s *scalar) UnmarshalJSON(data []byte) error {
	if data[0] == '"' || data[0] == 'n' {
		return json.Unmarshal(data, (*string)(s))
	}
	*s = scalar(data)
	return nil
}

// helmField is one field of a source's `helm`, and where it is written.
type helmField struct {
	origin origin
	path   render.Path
}

// helmSettings is a source's `helm` with the overrides of its folder.
type helmSettings struct {
	helm
	fields map[string]helmField
}

// readHelm works out the release's name and values, lowest first.
func (s *sourceReader) readHelm() error {
	settings, err := s.settings()
	if err != nil {
		return err
	}
	r := s.release
	r.Name, r.Namespace = cmp.Or(settings.ReleaseName, r.Name), cmp.Or(settings.Namespace, r.Namespace)
	r.Render = render.Options{
		KubeVersion: string(settings.KubeVersion), APIVersions: settings.APIVersions, SkipSchemaValidation: settings.SkipSchemaValidation,
		ArgoCD: &render.ArgoCD{Ignored: s.app.ignoredFields()},
	}
	// All steps run even if one fails, so that an edit of a shared file still knows of this release.
	if err := cmp.Or(s.checkValuesFields(), s.addValueFiles(settings), s.addInlineValues(settings), s.addParameters(settings), s.addFileParameters(settings)); err != nil {
		return err
	}
	s.repo.ReplaceEncrypted(&r.Release)
	return nil
}

func (s *sourceReader) checkValuesFields() error {
	return declared.CheckValuesFields(s.manifest.fields, s.source.field.Child("helm"), "valueFiles", "values", "valuesObject")
}

// settings lays the folder's .argocd-source files, which Argo CD Image Updater writes, over the source.
func (s *sourceReader) settings() (helmSettings, error) {
	field := s.source.field.Child("helm")
	merged, _ := field.Lookup(s.manifest.fields).(map[string]any)
	settings := helmSettings{fields: map[string]helmField{}}
	for _, name := range []string{"values", "valuesObject", "parameters"} {
		settings.fields[name] = helmField{s.manifest.origin, field.Child(name)}
	}
	for _, name := range []string{".argocd-source.yaml", ".argocd-source-" + s.app.Metadata.Name + ".yaml"} {
		name = path.Join(s.release.Chart.Path, name)
		if s.release.Chart.Path == "" || !s.repo.Exists(name) {
			continue
		}
		file := s.repo.File(name)
		if file.Err != nil {
			return settings, file.Err
		}
		for _, document := range file.Documents[:min(1, len(file.Documents))] {
			patch, _ := render.NodeValue(document.Node("helm")).(map[string]any)
			if _, both := merged["valuesObject"]; both && patch["valuesObject"] != nil {
				settings.fields["valuesObject"] = helmField{patched{settings.fields["valuesObject"], inFile{s.repo, document, nil}}, render.Path{"helm", "valuesObject"}}
			}
			for name := range patch {
				if _, ok := settings.fields[name].origin.(patched); !ok {
					settings.fields[name] = helmField{inFile{s.repo, document, nil}, render.Path{"helm", name}}
				}
			}
			merged = mergePatch(merged, patch)
		}
	}
	return settings, declared.Convert(merged, &settings.helm)
}

// patched is the origin of values that a file has patched.
type patched struct {
	under helmField
	inFile
}

func (p patched) split(s valuesField, values map[string]any) []render.ValuesLayer {
	under, over := map[string]any{}, map[string]any{}
	declared.Leaves(values, func(key render.Path, value any) {
		if p.document.Node(s.field.Child(key...)...) != nil {
			declared.Set(over, key, value)
		} else {
			declared.Set(under, key, value)
		}
	})
	return append(p.under.origin.split(valuesField{field: p.under.path}, under), p.inFile.split(s, over)...)
}

// mergePatch applies a JSON merge patch.
func mergePatch(under, patch map[string]any) map[string]any {
	merged := map[string]any{}
	maps.Copy(merged, under)
	for key, value := range patch {
		switch value := value.(type) {
		case nil:
			delete(merged, key)
		case map[string]any:
			below, _ := merged[key].(map[string]any)
			merged[key] = mergePatch(below, value)
		default:
			merged[key] = value
		}
	}
	return merged
}

// addInlineValues takes valuesObject, or else values: the two are never merged.
func (s *sourceReader) addInlineValues(settings helmSettings) error {
	r, field, values := s.release, settings.fields["valuesObject"], settings.ValuesObject
	inString := values == nil && strings.TrimSpace(settings.Values) != ""
	if inString {
		field = settings.fields["values"]
	}
	at := valuesField{field: field.path, inString: inString}
	if file, ok := field.origin.(inFile); ok {
		layer := file.layer(at)
		if values != nil || inString {
			r.Render.Layers = append(r.Render.Layers, layer)
		} else {
			layer.Values, r.inline = noValues, &layer
		}
		return nil
	}
	if inString {
		var err error
		if values, err = s.parseValues(settings.Values); err != nil {
			return err
		}
	}
	for _, layer := range field.origin.split(at, values) {
		layer.Copied = len(layer.Key) > 0
		r.Render.Layers = append(r.Render.Layers, layer)
	}
	return nil
}

func (f *finder) parseValues(text string) (map[string]any, error) {
	tops, err := (&render.Source{Path: "helm.values", Text: text}).ParseYAML(f.repo.Limits)
	if err != nil || len(tops) == 0 || tops[0] == nil {
		return nil, err
	}
	values, ok := render.NodeValue(tops[0]).(map[string]any)
	if !ok {
		return nil, errors.New("helm.values must be a map of keys to values")
	}
	return values, nil
}
