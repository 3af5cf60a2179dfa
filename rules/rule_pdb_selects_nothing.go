package rules

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/render/lazy"
)

func init() {
	register(Rule{
		ID:       "pdb-selects-nothing",
		Severity: Warning,
		Summary:  "a PodDisruptionBudget's selector matches none of the release's pods",
		Explanation: "Such a budget protects nothing, and a node drain may take all the pods at once.\n\nThe usual causes are a label " +
			"that only the selector has, and a workload in another namespace. " +
			"It is a note if all the release's pods have other budgets. The rule is silent if a pod in the `--cluster` files matches, or if the pods may be those of another release or " +
			"of an operator.",
		Bad:   "matchLabels:\n  app: shop\n  tier: web",
		Good:  "matchLabels:\n  app: shop",
		check: checkBudgetSelectors,
	})
}

func checkBudgetSelectors(p *pass) {
	for _, budget := range p.disruptionBudgets() {
		if _, err := metav1.LabelSelectorAsSelector(budget.selector); err != nil || len(p.selected(budget)) > 0 || p.mayCoverOtherPods(budget) {
			continue
		}
		if budget.selector == nil {
			p.report(p.at(budget.Object, budgetSelectorField, "%s has no selector, so it covers no pods", budget.ObjectID).help("give it the selector of its workload"))
			continue
		}
		nearest, lacking := nearestWorkload(budget, p.workloadsWithoutBudget())
		switch {
		case nearest == nil:
			if other, _ := nearestWorkload(budget, p.Workloads); other != nil {
				p.report(p.at(budget.Object, budgetSelectorField, "%s selects no pods", budget.ObjectID).as(Note).
					help("the release's pods have other budgets; leave this one out when its workload is switched off"))
			}
		case len(lacking) == 0 && nearest.Namespace != budget.Namespace:
			p.report(p.atCall(budget.Object, render.Path{"metadata", "namespace"}, "%s is in the namespace %s, but its pods are in %s", budget.ObjectID, budget.Namespace, nearest.Namespace).
				help("a budget covers only pods of its own namespace"))
		case len(lacking) > 0:
			p.report(p.at(budget.Object, budgetSelectorField.Child("matchLabels", lacking[0]), "%s selects no pods: those of %s lack the label %s: %s",
				budget.ObjectID, nearest.ObjectID, lacking[0], budget.selector.MatchLabels[lacking[0]]).
				help("the budget protects nothing; give it the selector of its workload"))
		}
	}
}

// operatorPodField finds the fields by which a custom resource shows that an operator makes pods of it.
var operatorPodField = lazy.Regexp(`(?m)^\s+(replicas|instances|image|podTemplate|template|resources|size):`)

func (p *pass) mayCoverOtherPods(budget disruptionBudget) bool {
	if p.Cluster != nil && slices.ContainsFunc(p.Cluster.Pods, func(pod corev1.Pod) bool { return budget.selects(pod.Namespace, pod.Labels) }) {
		return true
	}
	return slices.ContainsFunc(p.Objects, func(object *render.Object) bool {
		if workload := p.workloads[object]; workload != nil {
			return workload.Custom && len(workload.Pod.Labels) == 0
		}
		return object.Typed == nil && object.Kind != "CustomResourceDefinition" && operatorPodField().MatchString(object.Text)
	})
}

func (p *pass) workloadsWithoutBudget() []*render.Workload {
	budgets := p.disruptionBudgets()
	return slices.DeleteFunc(slices.Clone(p.Workloads), func(w *render.Workload) bool {
		return w.Job != nil || slices.ContainsFunc(budgets, func(b disruptionBudget) bool { return b.selects(w.Namespace, w.Pod.Labels) })
	})
}

// nearestWorkload finds the workload whose pods have most of the labels that a budget wants, and lists those that they lack.
func nearestWorkload(budget disruptionBudget, workloads []*render.Workload) (nearest *render.Workload, lacking []string) {
	wanted := budget.selector.MatchLabels
	if len(wanted) == 0 {
		return nil, nil
	}
	for _, workload := range workloads {
		missing := slices.DeleteFunc(slices.Sorted(maps.Keys(wanted)), func(key string) bool {
			// A StatefulSet's controller adds labels of its own to each pod.
			return workload.Pod.Labels[key] == wanted[key] || strings.HasPrefix(key, "statefulset.kubernetes.io/") || strings.HasPrefix(key, "apps.kubernetes.io/")
		})
		isSimilar := len(missing) < len(wanted) || workload.Name == budget.Name || len(workloads) == 1 && budget.Origin(budgetSelectorField.Child("matchLabels", missing[0])).Key == nil
		if isSimilar && !workload.IsTest() && (nearest == nil || len(missing) < len(lacking)) {
			nearest, lacking = workload, missing
		}
	}
	return nearest, lacking
}
