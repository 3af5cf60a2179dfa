package declared

import (
	"errors"
	"fmt"
)

type fault struct{ error }

// Fault marks an error as one on which the deployment tool itself would fail. Any other error only keeps chartfit from checking.
func Fault(err error) error { return fault{err} }

// Faultf formats a Fault.
func Faultf(format string, args ...any) error { return Fault(fmt.Errorf(format, args...)) }

// Skip returns the release with an error as the reason why it is not checked. A Fault makes it Broken.
func (r Release) Skip(err error) Release {
	r.Skipped, r.Broken = err.Error(), errors.As(err, new(fault))
	return r
}
