package command

import (
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/chartfit/chartfit/recommend"
	"github.com/chartfit/chartfit/recommend/history"
)

func profileFlag() cli.Flag {
	return newChoiceFlag("profile", "size with the headroom of `PROFILE`", string(recommend.Balanced), string(recommend.Lean), string(recommend.Safe))
}

func excludeFlag() cli.Flag {
	return &cli.StringSliceFlag{Name: "exclude", Usage: "leave out an incident or a load test: `FROM/TO`, two times in RFC 3339", Category: historyCategory}
}

// controlFlags say how far the advice may go, followed by the command's own flags.
func controlFlags(own ...cli.Flag) []cli.Flag {
	return append(own,
		newChoiceFlag("only", "make only changes of this `KIND`", string(recommend.Both), string(recommend.Raises), string(recommend.Cuts)),
		&cli.StringFlag{Name: "max-cut", Usage: "never lower a value by more than `PERCENT`, such as 30%"},
		newChoiceFlag("min-confidence", "leave advice below this `LEVEL` of confidence out of the patch", string(recommend.Low), string(recommend.Medium), string(recommend.High)),
		&cli.Float64Flag{Name: "growth", Usage: "size for `FACTOR` times the recorded usage", Value: 1},
		excludeFlag(),
	)
}

// applyPolicyFlags lays the flags over the configuration's policy.
func applyPolicyFlags(c *cli.Context, policy *recommend.Policy) error {
	if c.IsSet("profile") {
		policy.Profile = recommend.Profile(c.String("profile"))
	}
	var exclusions []recommend.Exclusion
	for _, text := range c.StringSlice("exclude") {
		if _, err := history.ParseStretch(text); err != nil {
			return fmt.Errorf("--exclude: %w", err)
		}
		from, to, _ := strings.Cut(text, "/")
		exclusions = append(exclusions, recommend.Exclusion{From: from, To: to})
	}
	for _, flag := range []struct {
		name     string
		controls recommend.Controls
	}{
		{"only", recommend.Controls{Only: recommend.Direction(c.String("only"))}},
		{"max-cut", recommend.Controls{MaxCut: c.String("max-cut")}},
		{"min-confidence", recommend.Controls{MinConfidence: recommend.Confidence(c.String("min-confidence"))}},
		{"growth", recommend.Controls{Growth: c.Float64("growth")}},
		{"exclude", recommend.Controls{Exclude: &exclusions}},
	} {
		if !c.IsSet(flag.name) {
			continue
		}
		if flag.controls == (recommend.Controls{}) {
			return fmt.Errorf("--%s must not be empty or zero", flag.name)
		}
		if err := (recommend.Policy{Controls: flag.controls}).Validate(); err != nil {
			return fmt.Errorf("--%s: %w", flag.name, err)
		}
		policy.Controls = policy.With(flag.controls)
	}
	return nil
}
