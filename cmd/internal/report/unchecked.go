package report

// NoResult is a release that a command got no result for.
type NoResult struct {
	Release     string `json:"release"`
	Namespace   string `json:"namespace"`
	Environment string `json:"environment,omitempty"`
	Chart       string `json:"chart"`
	Reason      string `json:"reason"`
	// Failed tells an error from a release that was skipped.
	Failed bool `json:"failed"`
}

// Label names the release, as in prod/shop/cart.
func (u NoResult) Label() string { return Release{u.Environment, u.Namespace, u.Release}.String() }

func (u NoResult) String() string {
	outcome := " was skipped: "
	if u.Failed {
		outcome = " failed: "
	}
	return u.Label() + outcome + u.Reason
}
