package rules

import (
	"regexp"
	"sync"
)

// lazyRegexp compiles an expression on first use, so that the program starts faster.
func lazyRegexp(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}
