package rules

import (
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/render/lazy"
)

func init() {
	register(Rule{
		ID:       "gomemlimit-invalid",
		Severity: Error,
		Summary:  "a GOMEMLIMIT is in a form that Go refuses, or is next to nothing",
		Explanation: "Go takes a whole number of bytes, with one of the units `B`, `KiB`, `MiB`, `GiB` and `TiB`, or `off`. With a " +
			"Kubernetes quantity such as `512Mi`, or with a fraction, the program exits as it starts.\n\n" +
			"A limit of 0, or of under 1 MiB, is a warning: the program starts, and collects garbage all the time. A " +
			"`resourceFieldRef` with a `divisor` gives such a limit.",
		Bad:   "# values.yaml\nmemoryLimit: 400Mi",
		Good:  "# values.yaml\nmemoryLimit: 400MiB",
		check: checkGoMemoryLimits,
	})
}

const goLimitName = "GOMEMLIMIT"

var goBytes = lazy.Regexp(`^(\d+)(B|[KMGT]iB)?$`)

func checkGoMemoryLimits(p *pass) {
	for _, workload := range p.Workloads {
		for _, container := range workload.Containers {
			last := -1
			for i, env := range container.Env {
				if env.Name == goLimitName {
					last = i
				}
			}
			if last >= 0 {
				p.checkGoLimitVariable(workload.Object, container.Path.Child("env").Index(last), container.Env[last])
			}
		}
	}
	// An entry of that name can be meant only for the environment.
	for _, object := range p.Objects {
		if isConfigMap(object) {
			p.checkGoLimitText(object, render.Path{"data", goLimitName})
		}
	}
}

func (p *pass) checkGoLimitVariable(object *render.Object, field render.Path, env corev1.EnvVar) {
	if env.ValueFrom == nil {
		p.checkGoLimitText(object, field.Child("value"))
	} else if ref := env.ValueFrom.ResourceFieldRef; ref != nil && ref.Divisor.Value() >= 1000 {
		p.report(p.at(object, field.Child("valueFrom", "resourceFieldRef", "divisor"), "GOMEMLIMIT counts bytes, but is given the memory in units of %s", &ref.Divisor).
			as(Warning).help("the program collects garbage all the time; remove the divisor"))
	}
}

func (p *pass) checkGoLimitText(object *render.Object, field render.Path) {
	text := textAt(object, field)
	if text == "" || text == "off" || strings.Contains(text, "$(") || faultHides(object, field) {
		return
	}
	match := goBytes().FindStringSubmatch(text)
	if match == nil {
		p.report(p.at(object, field, "GOMEMLIMIT is %q, which Go cannot read", text).
			help("the program exits as it starts; write a whole number with B, KiB, MiB, GiB or TiB"))
		return
	}
	if number, _ := strconv.ParseFloat(match[1], 64); number == 0 || number < 1<<20 && len(match[2]) <= 1 {
		p.report(p.at(object, field, "GOMEMLIMIT is %s, which leaves no room for a heap", text).as(Warning).
			help("the program collects garbage all the time; set about 90%% of the memory limit, with its unit"))
	}
}
