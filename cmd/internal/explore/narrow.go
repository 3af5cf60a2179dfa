package explore

import (
	"slices"

	"github.com/chartfit/chartfit/cmd/internal/explore/internal/survey"
	"github.com/chartfit/chartfit/render"
)

// faultTest reports whether a fault appears under some settings.
type faultTest func([]setting) bool

// least finds settings that show a fault, and of which none can be left out. It tries each guess
// first; all of the settings are known to show it.
func least(all []setting, test faultTest, guesses ...[]setting) []setting {
	for _, guess := range guesses {
		if len(guess) < len(all) && test(guess) {
			all = guess
			break
		}
	}
	found := needed(nil, all, true, test)
	// Halving keeps a setting that only undid the harm of another, which has since been dropped.
	for i := len(found) - 1; i >= 0 && len(found) > 1 && len(found) < len(all); i-- {
		if fewer := slices.Delete(slices.Clone(found), i, i+1); test(fewer) {
			found = fewer
		}
	}
	return found
}

// needed returns the candidates that must be added to kept, by halving them as QuickXplain does.
// Of two that would each do, it keeps the earlier.
func needed(kept, candidates []setting, mayBeEnough bool, test faultTest) []setting {
	if len(candidates) == 0 || mayBeEnough && test(kept) {
		return nil
	}
	if len(candidates) == 1 {
		return candidates
	}
	first, second := candidates[:len(candidates)/2], candidates[len(candidates)/2:]
	ofSecond := needed(slices.Concat(kept, first), second, true, test)
	return slices.Concat(needed(slices.Concat(kept, ofSecond), first, len(ofSecond) > 0, test), ofSecond)
}

// stepsAround is how many steps on each side of a faulty line are first suspected.
const stepsAround = 2

// guesses lists the settings that the steps near some places depend on, and then those that their files do.
func guesses(settings []setting, files []*survey.File, places []render.Location) [][]setting {
	s := newScenario(settings...)
	var near, anywhere []*survey.Step
	for _, file := range files {
		anywhere = append(anywhere, file.Steps...)
		taken := slices.DeleteFunc(slices.Clone(file.Steps), func(step *survey.Step) bool { return !s.takes(step) })
		near = append(near, taken[:min(1, len(taken))]...)
		for _, at := range places {
			if at.File == file.Source.Path {
				i, _ := slices.BinarySearchFunc(taken, file.Source.Offset(at), func(step *survey.Step, offset int) int { return step.Offset - offset })
				near = append(near, taken[max(0, i-stepsAround):min(len(taken), i+stepsAround)]...)
			}
		}
	}
	return [][]setting{settingsReadBy(settings, near), settingsReadBy(settings, anywhere)}
}

func settingsReadBy(settings []setting, steps []*survey.Step) []setting {
	named, above := map[*survey.Key]bool{}, map[*survey.Key]bool{}
	note := func(key *survey.Key) {
		named[key] = true
		for ; key != nil && !above[key]; key = key.Parent {
			above[key] = true
		}
	}
	for _, step := range steps {
		if step.When.EachKey(note); step.Print != nil {
			note(step.Print.Key)
		}
	}
	return slices.DeleteFunc(slices.Clone(settings), func(each setting) bool {
		key := each.key
		for key != nil && !named[key] {
			key = key.Parent
		}
		return key == nil && !above[each.key]
	})
}

func without(settings []setting, key *survey.Key) []setting {
	return slices.DeleteFunc(slices.Clone(settings), func(each setting) bool { return each.key.Within(key) })
}

func replaced(settings []setting, with setting) []setting {
	return append(without(settings, with.key), with)
}
