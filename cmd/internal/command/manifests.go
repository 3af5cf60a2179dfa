package command

import (
	"errors"
	"fmt"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// readManifests resolves the path "-" to rendered manifests that stand in for a chart.
func (s *session) readManifests(argument string) ([]chartLocation, error) {
	for _, flag := range valuesFlags {
		if s.flags.IsSet(flag) && (s.flags.NArg() == 1 || slices.Contains(s.flags.StringSlice(flag), "-")) {
			return nil, fmt.Errorf("--%s has no effect on the manifests on stdin, which are rendered already", flag)
		}
	}
	if slices.Contains(s.flags.StringSlice("cluster"), "-") {
		return nil, errors.New("stdin cannot hold both the manifests and the cluster facts")
	}
	_, err := s.readIfPiped(argument)
	if err == nil {
		s.piped[stdinName], _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), s.piped[stdinName])
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read stdin: %w", err)
	}
	return []chartLocation{{path: stdinName, name: stdinName, repository: s.repository}}, nil
}
