package rules

import "github.com/chartfit/chartfit/render"

// Verdict is a conclusion from usage history, which a history rule reports.
type Verdict struct {
	Rule          string
	Severity      Severity
	Object        render.ObjectID
	Container     string
	Field         render.Path
	Message, Help string
}
