package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/render/lazy"
)

func init() {
	register(Rule{
		ID:       "configmap-no-rollout",
		Severity: Warning,
		Summary:  "env comes from the release's ConfigMap, and changing it would not restart the pods",
		Explanation: "A container reads its environment once, so after an upgrade that changes only the ConfigMap the pods " +
			"keep the old settings. Put a checksum of the ConfigMap in the pod template's annotations.\n\n" +
			"A Reloader or Wave annotation, a hash in the ConfigMap's name, or an annotation that changes with each upgrade " +
			"does as well. For a mounted ConfigMap it is a note, since the files are updated in place and the program may " +
			"watch them.",
		Bad: "envFrom:\n  - configMapRef:\n      name: settings",
		Good: "annotations:\n  checksum/settings: {{ include (print $.Template.BasePath \"/configmap.yaml\") . | sha256sum }}\n...\n" +
			"envFrom:\n  - configMapRef:\n      name: settings",
		check: checkConfigMapRollouts,
	})
}

var (
	digest         = lazy.Regexp(`[0-9a-f]{32}`)
	digestName     = lazy.Regexp(`(?i)checksum|hash|sha\d|digest|rollme|restarted-?at`)
	hashedName     = lazy.Regexp(`[-.][0-9a-f]*\d[0-9a-f]*$`)
	changingAction = lazy.Regexp(`\{\{.*(?:sha\d+sum|adler32sum|\brand[A-Z]|\buuidv4|\bnow\b|\.Release\.Revision)`)
	hashedTemplate = lazy.Regexp(`BasePath\s+"(/[^"]+)"|"%s(/[^"]+)"\s+\$?\.Template\.BasePath`)
)

func hasReloader(workload *render.Workload) bool {
	return strings.Contains(workload.Text, "reloader.stakater.com/") || strings.Contains(workload.Text, "wave.pusher.com/")
}

func checkConfigMapRollouts(p *pass) {
	for _, workload := range p.Workloads {
		// Jobs and hooks get new pods each time, and a lone Pod or a ReplicaSet cannot roll.
		if workload.Job != nil || len(workload.Hooks) > 0 || workload.Kind == "Pod" || workload.Kind == "ReplicaSet" || hasReloader(workload) {
			continue
		}
		seen := map[*render.Object]bool{}
		for _, use := range p.configMapUses(workload) {
			if !seen[use.object] && len(use.allKeys()) > 0 && !rollsWith(workload, use) {
				p.reportNoRollout(workload, use)
			}
			seen[use.object] = true
		}
	}
}

func (p *pass) reportNoRollout(workload *render.Workload, use configMapUse) {
	finding := p.atName(workload.Object, use.field, "env comes from %s, but a change to it does not restart the pods", use.object.ObjectID)
	finding.Help = "they keep the old values until something else restarts them"
	if use.volume != "" {
		isMounted, bySubPath := false, false
		for _, mount := range mountsOf(workload, use.volume) {
			isMounted, bySubPath = true, bySubPath || mount.SubPath != ""
		}
		isReloader := func(container *render.Container) bool {
			return strings.Contains(container.Name+container.Image, "reload")
		}
		if !isMounted || !bySubPath && slices.ContainsFunc(workload.Containers, isReloader) {
			return
		}
		finding.Message = fmt.Sprintf("%s is mounted, but a change to it does not restart the pods", use.object.ObjectID)
		finding = finding.as(Note).help("the files are updated in place, which is enough only if the program watches them")
		if bySubPath {
			finding.Help = "a file mounted with subPath is never updated in a running pod"
		}
	}
	finding.Fixes = []Fix{{Description: addChecksum}}
	// A note may need no change at all, which is not worth a second render of the chart.
	if finding.Severity != Note {
		finding.Fixes[0] = p.addingChecksum(workload, use.object)
	}
	for key := range entries(workload.Node(render.Path{"metadata", "annotations"})) {
		if strings.HasPrefix(key.Value, "checksum") {
			finding = finding.related(workload.NameOrigin(render.Path{"metadata", "annotations", key.Value})).
				help("%s is an annotation of the %s itself, and only those of its pod template restart the pods", key.Value, workload.Kind)
		}
	}
	p.report(finding)
}

// rollsWith reports whether a change to the ConfigMap also changes the pod template.
func rollsWith(workload *render.Workload, use configMapUse) bool {
	if len(hashedName().FindString(use.object.Name)) > 5 {
		return true
	}
	parent, _ := splitKey(workload.PodPath)
	for _, section := range []string{"annotations", "labels"} {
		field := parent.Child("metadata", section)
		for key, value := range entries(workload.Node(field)) {
			isDigest := digest().MatchString(value.Value) || digestName().MatchString(key.Value)
			if !isDigest && (strings.HasPrefix(key.Value, "app.kubernetes.io/") || key.Value == "helm.sh/chart") {
				continue // the usual labels are not worth tracing
			}
			line := workload.Origin(field.Child(key.Value)).Template.Text
			if (isDigest || changingAction().MatchString(line)) && !hashesOnlyOthers(line, use.object) {
				return true
			}
		}
	}
	for _, container := range workload.Containers {
		for _, env := range container.Env {
			if digest().MatchString(env.Value) && digestName().MatchString(env.Name) {
				return true
			}
		}
	}
	return changingAction().MatchString(use.object.Origin(render.Path{"metadata", "name"}).Template.Text)
}

// hashesOnlyOthers reports whether a template line is plainly the checksum of other files than the ConfigMap's.
func hashesOnlyOthers(line string, configMap *render.Object) bool {
	files := hashedTemplate().FindAllStringSubmatch(line, -1)
	return len(files) > 0 && !slices.ContainsFunc(files, func(file []string) bool {
		return strings.HasSuffix(configMap.Template, "/templates"+file[1]+file[2])
	})
}
