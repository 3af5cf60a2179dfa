package argo

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/chartfit/chartfit/cmd/internal/estate/declared"
	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/render/lazy"
)

// revision stands for the commit, so that a render does not change with each one.
const revision = "abcdef0123456789abcdef0123456789abcdef01"

// expand fills in Argo CD's build environment. An unknown name becomes empty.
func (s *sourceReader) expand(text string) string {
	return os.Expand(text, func(name string) string {
		return map[string]string{
			"$":               "$",
			"ARGOCD_APP_NAME": s.app.Metadata.Name, "ARGOCD_APP_NAMESPACE": s.app.Spec.Destination.Namespace,
			"ARGOCD_APP_PROJECT_NAME": s.app.Spec.Project, "ARGOCD_APP_REVISION": revision,
			"ARGOCD_APP_REVISION_SHORT": revision[:7], "ARGOCD_APP_REVISION_SHORT_8": revision[:8],
			"ARGOCD_APP_SOURCE_PATH": s.source.Path, "ARGOCD_APP_SOURCE_REPO_URL": s.source.RepoURL,
			"ARGOCD_APP_SOURCE_TARGET_REVISION": string(s.source.TargetRevision),
		}[name]
	})
}

var comma = lazy.Regexp(`\\?,`)

// addParameters makes a layer of each parameter. Those with forceString win.
func (s *sourceReader) addParameters(settings helmSettings) error {
	field := settings.fields["parameters"]
	for _, forced := range []bool{false, true} {
		for i, p := range settings.Parameters {
			if p.ForceString != forced {
				continue
			}
			text := s.expand(string(p.Value))
			if !strings.HasPrefix(text, "{") || !strings.HasSuffix(text, "}") {
				text = comma().ReplaceAllString(text, `\,`)
			}
			key, values, err := parseParameter(p.Name, text, forced)
			if err != nil {
				return err
			}
			// The key may lead into a list, which only the layer's Values spell as one.
			leaf := map[string]any{}
			declared.Set(leaf, key, key.Lookup(values))
			for _, layer := range field.origin.split(valuesField{field: field.path.Index(i).Child("value"), key: key}, leaf) {
				if layer.Values == noValues {
					continue
				}
				layer.Key, layer.Values = key, declared.Encode(values)
				s.release.Render.Layers = append(s.release.Render.Layers, layer)
			}
		}
	}
	return nil
}

// parseParameter reads a parameter as --set does.
func parseParameter(name, text string, asString bool) (key render.Path, values map[string]any, err error) {
	_, keys, err := render.ParseSet(name+"=x", true)
	if err == nil && len(keys) == 1 {
		if values, _, err = render.ParseSet(name+"="+text, asString); err == nil {
			return keys[0], values, nil
		}
	}
	return nil, nil, fmt.Errorf("its parameter %q is not one that Helm's --set takes", name) // Helm's error may quote a secret
}

var setSyntax = strings.NewReplacer(`\`, `\\`, ",", `\,`, "{", `\{`)

func (s *sourceReader) addFileParameters(settings helmSettings) error {
	for _, p := range settings.FileParameters {
		file, err := s.resolve(p.Path)
		if err != nil {
			return err
		}
		var data []byte
		name := file.path
		switch {
		case file.outside:
			return notCheckable(fmt.Sprintf("the file %s of its parameter %s is not in this repository", name, p.Name))
		case file.inChart:
			data, name, err = s.readFromChart(name)
		default:
			s.release.Reads = append(s.release.Reads, name)
			data, err = s.repo.Read(name)
		}
		if errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("the file %s of its parameter %s does not exist", name, p.Name)
		} else if err != nil {
			return notCheckable(err.Error())
		}
		layer := readOnlyAt(name, 1)
		key, values, err := parseParameter(p.Name, setSyntax.Replace(string(data)), true)
		if err != nil {
			return err
		}
		layer.Key, layer.Values = key, declared.Encode(values)
		s.release.Render.Layers = append(s.release.Render.Layers, layer)
	}
	return nil
}
