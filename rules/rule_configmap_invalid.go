package rules

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/rules/internal/invisible"
)

func init() {
	register(Rule{
		ID:       "configmap-invalid",
		Severity: Error,
		Summary:  "a ConfigMap has a bad key name, or holds more than 1 MiB",
		Explanation: "The API server rejects the ConfigMap. A key is a file name of at most 253 letters, digits, `-`, `_` " +
			"and `.`.\n\nTo mount a file in a folder, keep the key flat and give the path in the volume's `items`. " +
			"A key may not be in both `data` and `binaryData`. All entries together may hold 1 MiB. Split larger content " +
			"between several ConfigMaps, or put it in an image.",
		Bad:     "data:\n  conf.d/site.conf: listen 8080;",
		Good:    "data:\n  site.conf: listen 8080;",
		Refused: true,
		check:   checkConfigMaps,
	})
}

func checkConfigMaps(p *pass) {
	for _, object := range p.Objects {
		configMap, ok := object.Typed.(*corev1.ConfigMap)
		if !ok {
			continue
		}
		var largest render.Path
		total, largestSize := 0, 0
		visit := func(field render.Path, size int) {
			p.checkConfigMapKey(object, field)
			if total += size; size > largestSize {
				largest, largestSize = field, size
			}
		}
		for _, key := range slices.Sorted(maps.Keys(configMap.Data)) {
			visit(render.Path{"data", key}, len(configMap.Data[key]))
		}
		for _, key := range slices.Sorted(maps.Keys(configMap.BinaryData)) {
			visit(render.Path{"binaryData", key}, len(configMap.BinaryData[key]))
			if _, twice := configMap.Data[key]; twice {
				p.report(p.atName(object, render.Path{"binaryData", key}, "the key %q is in both data and binaryData", key).
					help("the API server rejects this ConfigMap; keep one of the two"))
			}
		}
		if total > corev1.MaxSecretSize {
			p.report(p.at(object, largest, "the ConfigMap holds %d bytes, above the limit of 1 MiB (%d); its largest entry, %s, has %d",
				total, corev1.MaxSecretSize, largest[1], largestSize).
				help("the API server rejects this ConfigMap; split it, or put the content in an image"))
		}
	}
}

func (p *pass) checkConfigMapKey(object *render.Object, field render.Path) {
	key := field[1]
	if len(validation.IsConfigMapKey(key)) == 0 || invisible.In(key) && len(p.filesWithInvisibleChars()) > 0 {
		return
	}
	p.report(p.atName(object, field, "%q is not a valid ConfigMap key", key).
		help("the API server rejects this ConfigMap; a key has at most 253 letters, digits, '-', '_' and '.', and does not start with '..'"))
}
