package rules

func init() {
	register(Rule{
		ID:       "suppression-stale",
		Severity: Warning,
		Summary:  "a suppression has expired, or hides nothing",
		Explanation: "A suppression that hides nothing today would hide the next real fault in its place. Remove it.\n\n" +
			"One that has expired no longer applies, so its findings are back. Fix them, or move the date.",
		Bad:      "memory: 256Mi # chartfit:ignore quantity-invalid the operator rewrites it\n",
		Good:     "memory: 256Mi\n",
		WholeRun: true,
	})
}
