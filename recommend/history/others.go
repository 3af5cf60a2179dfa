package history

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/agnivade/levenshtein"

	"github.com/chartfit/chartfit/recommend/history/internal/promapi"
	"github.com/chartfit/chartfit/render"
)

const (
	mostSimilar    = 3
	mostNamespaces = 50
	// elsewhereReach is short because that query covers the whole cluster.
	elsewhereReach = hour
)

// findOthers notes what did have usage, if a target had none. It keeps only the likely meanings, so
// that a recording does not list the whole cluster.
func (r *reader) findOthers(ctx context.Context, history *History) error {
	if len(history.Missing) == 0 {
		return nil
	}
	pods := slices.Collect(maps.Keys(r.survey.pods))
	query := r.usage.by("count", "last_over_time("+r.usage.with(containersOnly...).over(memoryMetric, elsewhereReach)+")", "namespace", "pod")
	err := r.summary(ctx, r.usage, query, r.span, func(labels map[string]string, _ float64) { pods = append(pods, podOf(labels)) })
	if err == nil && !r.hasUsage {
		var metric string
		if metric, err = r.findUnlabelled(ctx, span{r.end - elsewhereReach, r.end}); metric != "" {
			history.Notes = append(history.Notes, "The server has "+metric+", but without the label that names a container. `chartfit doctor` says what to change.")
		}
	}
	if promapi.TooLarge(err) || promapi.Denied(err) {
		history.Notes = append(history.Notes, "The server refused a search of other namespaces for similar workloads.")
	} else if err != nil {
		return err
	}
	workloads, namespaces := map[render.ObjectID]bool{}, map[string]bool{}
	for _, key := range pods {
		ownerChain, whole := r.survey.ownerChain(key)
		top := ownerChain[len(ownerChain)-1]
		if !whole {
			top = likelyWorkload(top)
		}
		if !isValidName(top.Name) || !isValidName(top.Namespace) {
			continue
		}
		top = render.ObjectID{Kind: r.client.Quote(top.Kind), Namespace: r.client.Quote(top.Namespace), Name: r.client.Quote(top.Name)}
		namespaces[top.Namespace] = true
		if r.pods[key] == nil {
			workloads[top] = true
		}
	}
	candidates := slices.Collect(maps.Keys(workloads))
	for _, target := range history.Missing {
		history.Others = append(history.Others, mostLike(target.controller(), candidates)...)
	}
	slices.SortFunc(history.Others, compareIDs)
	history.Others = slices.Compact(history.Others)
	history.Namespaces = slices.Sorted(maps.Keys(namespaces))
	history.Namespaces = history.Namespaces[:min(len(namespaces), mostNamespaces)]
	return nil
}

// mostLike ranks the workloads whose names resemble the wanted one, and those that share its namespace.
func mostLike(wanted render.ObjectID, candidates []render.ObjectID) []render.ObjectID {
	scores := map[render.ObjectID]float64{}
	for _, candidate := range candidates {
		score := likeness(wanted.Name, candidate.Name)
		if candidate.Namespace == wanted.Namespace {
			score += 0.1
		} else if score < 0.6 {
			continue
		}
		if candidate.Kind == wanted.Kind {
			score += 0.05
		}
		scores[candidate] = score
	}
	ranked := slices.SortedFunc(maps.Keys(scores), func(a, b render.ObjectID) int {
		return cmp.Or(cmp.Compare(scores[b], scores[a]), compareIDs(a, b))
	})
	return ranked[:min(len(ranked), mostSimilar)]
}

// likeness runs from 0 to 1. Another release name changes the start of a name and leaves its end.
func likeness(a, b string) float64 {
	spelling := 1 - float64(levenshtein.ComputeDistance(a, b))/float64(max(len(a), len(b), 1))
	if a[strings.LastIndex(a, "-")+1:] == b[strings.LastIndex(b, "-")+1:] {
		return 0.6 + 0.4*spelling
	}
	return spelling
}

// Explain says, for a target without usage, what was looked for and what was found instead.
func (h *History) Explain(target Target) string {
	wanted := target.controller()
	text := fmt.Sprintf("Found no usage for pods of %s in namespace %s", wanted, wanted.Namespace)
	if h.Selector != "" {
		text += " with " + h.Selector
	}
	text += fmt.Sprintf(" from %s to %s.", h.Start.Format(time.RFC3339), h.End.Format(time.RFC3339))
	lookedFor := slices.ContainsFunc(h.Missing, target.same)
	if !lookedFor {
		text = fmt.Sprintf("The recording was not made for %s in namespace %s.", wanted, wanted.Namespace)
	}
	switch similar := mostLike(wanted, h.Others); {
	case len(similar) > 0:
		return text + describeSimilar(wanted, similar)
	case slices.Contains(h.Namespaces, wanted.Namespace):
		return text + " No other workload there looks like it: it may not have run yet."
	case len(h.Namespaces) > 0:
		return text + " There is usage in these namespaces: " + listOf(h.Namespaces, 10) + ". Check --namespace."
	case lookedFor && len(h.Workloads) == 0 && len(h.Notes) == 0:
		return text + " No other container has " + memoryMetric + " either: check --until and --selector, or run `chartfit doctor`."
	}
	return text
}

func describeSimilar(wanted render.ObjectID, similar []render.ObjectID) string {
	names := make([]string, len(similar))
	for i, id := range similar {
		if names[i] = id.String(); id.Namespace != wanted.Namespace {
			names[i] += " in namespace " + id.Namespace
		}
	}
	flags := "--release"
	switch best := similar[0]; {
	case best.Namespace != wanted.Namespace && best.Name == wanted.Name:
		flags = "--namespace"
	case best.Namespace != wanted.Namespace:
		flags = "--release and --namespace"
	}
	return " There is usage for " + strings.Join(names, ", ") + ". Check " + flags + "."
}
