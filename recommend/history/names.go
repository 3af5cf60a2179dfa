package history

import (
	"regexp"
	"strings"

	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/render/lazy"
)

// The API server makes a name from a prefix, cut to 58 characters, and five random ones.
const (
	longestPrefix = 58
	randomLength  = 5
	// shortestCutPrefix is what is left of a Job's name in the pod of its highest possible index.
	shortestCutPrefix = 50

	random = `[bcdfghjklmnpqrstvwxz2456789]{5}`
	hash   = `[456789bcdf]`
)

var (
	nameCharacters = lazy.Regexp(`^[a-z0-9][a-z0-9.-]*$`)

	randomEnd      = lazy.Regexp(random + `$`)
	deploymentPod  = lazy.Regexp(`^(.+)-` + hash + `{5,10}-` + random + `$`)
	cronJobPod     = lazy.Regexp(`^(.+)(-\d{8,10})(?:-\d+)?-` + random + `$`)
	statefulSetPod = lazy.Regexp(`^(.+)-\d{1,4}$`)
	plainPod       = lazy.Regexp(`^(.+)-` + random + `$`)
	replicaSetName = lazy.Regexp(`^(.+)-` + hash + `{1,10}$`)
	cronJobRunName = lazy.Regexp(`^(.+)-\d{8,10}$`)
)

// isValidName tests the length apart, since a counted repeat is slow to compile.
func isValidName(name string) bool {
	const longestName = 253
	return len(name) <= longestName && nameCharacters().MatchString(name)
}

// podPrefix is what a kind puts between its own name and the random characters: whole, and cut short.
type podPrefix struct{ whole, cut func() *regexp.Regexp }

var (
	replicaSetPrefix = podPrefix{lazy.Regexp(`^-` + hash + `{5,10}-$`), lazy.Regexp(`^(-` + hash + `{0,10})?$`)}
	plainPrefix      = podPrefix{lazy.Regexp(`^-$`), lazy.Regexp(`^$`)}
	jobPrefix        = podPrefix{lazy.Regexp(`^-(\d{1,5}-)?$`), lazy.Regexp(`^$`)}
	cronJobPrefix    = podPrefix{lazy.Regexp(`^-\d{8,10}-(\d{1,5}-)?$`), lazy.Regexp(`^(-\d{0,10})?$`)}
)

// namedAfter reports whether a controller would give its pod, ReplicaSet or Job this object's name.
func namedAfter(object, controller render.ObjectID) bool {
	if !strings.HasPrefix(object.Name, controller.Name[:min(len(controller.Name), longestPrefix)]) {
		return false
	}
	name := controller.Name
	switch controller.Kind {
	case "Pod":
		return false
	case "StatefulSet":
		return object.Kind == "Pod" && stem(statefulSetPod, object.Name) == name
	case "DaemonSet", "ReplicaSet", "ReplicationController":
		return plainPrefix.made(object, name)
	case "Job":
		return jobPrefix.made(object, name)
	case "CronJob":
		return cronJobPrefix.made(object, name) || object.Kind == "Job" && stem(cronJobRunName, object.Name) == name
	}
	if replicaSetPrefix.made(object, name) || object.Kind == "ReplicaSet" && stem(replicaSetName, object.Name) == name {
		return true
	}
	// A custom controller may name its pods in any of the usual ways.
	return controller.Kind != "Deployment" &&
		(plainPrefix.made(object, name) || object.Kind == "Pod" && stem(statefulSetPod, object.Name) == name)
}

func (p podPrefix) made(pod render.ObjectID, owner string) bool {
	if pod.Kind != "Pod" || !randomEnd().MatchString(pod.Name) {
		return false
	}
	prefix := pod.Name[:len(pod.Name)-randomLength]
	rest, found := strings.CutPrefix(prefix, owner[:min(len(owner), longestPrefix)])
	return found && (p.whole().MatchString(rest) || len(prefix) == longestPrefix && p.cut().MatchString(rest))
}

// stem is the pattern's first group, or "" if the name does not match.
func stem(pattern func() *regexp.Regexp, name string) string {
	if parts := pattern().FindStringSubmatch(name); parts != nil {
		return parts[1]
	}
	return ""
}

// likelyWorkload guesses the workload behind a pod, ReplicaSet or Job whose owner is unknown.
func likelyWorkload(object render.ObjectID) render.ObjectID {
	for _, form := range []struct {
		of, kind string
		pattern  func() *regexp.Regexp
	}{
		{"ReplicaSet", "Deployment", replicaSetName}, {"Job", "CronJob", cronJobRunName},
		{"Pod", "CronJob", cronJobPod}, {"Pod", "Deployment", deploymentPod},
		{"Pod", "StatefulSet", statefulSetPod}, {"Pod", "DaemonSet or Job", plainPod},
	} {
		if form.of != object.Kind {
			continue
		}
		if name := stem(form.pattern, object.Name); name != "" {
			return render.ObjectID{Kind: form.kind, Namespace: object.Namespace, Name: name}
		}
	}
	return object
}
