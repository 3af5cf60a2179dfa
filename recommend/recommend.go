// Package recommend turns a release and its usage history into requests, limits and autoscaler
// settings, with the evidence for each and a values patch that is proven by rendering.
package recommend

import (
	"github.com/chartfit/chartfit/recommend/history"
	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/rules"
)

// Options are the inputs besides the release and its history. The zero value is the default.
type Options struct {
	Policy Policy
	// Facts hold the cluster that the advice must fit, and the settings under which a patch may bring no new error.
	Facts rules.Facts
}

// Recommend advises on release, which is the chart's own render, and finds the patch.
func Recommend(chart *render.Chart, release *render.Release, past *history.History, options Options) (*Report, error) {
	_ = options.Policy.forContainer
	panic("unimplemented")
}
