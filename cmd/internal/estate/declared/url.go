package declared

import (
	"slices"
	"strings"

	"github.com/chartfit/chartfit/render/lazy"
)

// hostPart is a scheme, a user, a host and a port, as URLs and git's scp form have them.
var hostPart = lazy.Regexp(`^(?:(?:[a-z+]+://(?:[^/]*@)?[^/]*)|(?:[^/]*@)?[^/:]+:(?:\d+/)?|[^/]*@[^/]+)`)

// RepositoryName is what the spellings of a git URL have in common, such as "shop/deploy". It has no
// credentials, and no host: one server has other names for SSH, in a cluster and in ~/.ssh/config.
func RepositoryName(url string) string {
	url = hostPart().ReplaceAllString(strings.ToLower(strings.TrimSpace(url)), "")
	url, _, _ = strings.Cut(url, "?")
	steps := strings.FieldsFunc(url, func(r rune) bool { return r == '/' })
	if len(steps) > 2 && strings.Contains(steps[0], ".") {
		steps = steps[1:] // a host with no scheme
	}
	// Azure DevOps and Bitbucket Server add a step for one protocol only.
	if len(steps) > 2 && (steps[0] == "v3" || steps[0] == "scm") {
		steps = steps[1:]
	}
	steps = slices.DeleteFunc(steps, func(step string) bool { return step == "_git" })
	return strings.TrimSuffix(strings.Join(steps, "/"), ".git")
}

// IsSelf reports whether a git URL is one of Remotes.
func (r *Repository) IsSelf(url string) bool {
	name := RepositoryName(url)
	return name != "" && slices.ContainsFunc(r.Remotes, func(remote string) bool { return RepositoryName(remote) == name })
}

// Holds reports whether a path in the git repository at url is meant to be in this one. A checkout
// with no remote takes any URL as its own if it has the path.
func (r *Repository) Holds(url, fromRoot string) bool {
	return r.IsSelf(url) || len(r.Remotes) == 0 && r.Exists(r.Path(fromRoot))
}

var userPart = lazy.Regexp(`://[^/]*@`)

// WithoutUser takes the credentials out of a URL that a message shows.
func WithoutUser(url string) string {
	url, _, _ = strings.Cut(userPart().ReplaceAllString(url, "://"), "?")
	return url
}
