package trace

import (
	"encoding/base64"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"text/template/parse"
	"time"
)

// standIns names the StandIns method for each template function that is slow, differs from run to run, or stops the render.
var standIns = map[string]string{
	"genCA": "Certificate", "genCAWithKey": "Certificate",
	"genSelfSignedCert": "Certificate", "genSelfSignedCertWithKey": "Certificate",
	"genSignedCert": "Certificate", "genSignedCertWithKey": "Certificate",
	"genPrivateKey": "PrivateKey", "bcrypt": "Bcrypt", "htpasswd": "Htpasswd",
	"randAlpha": "Letters", "randAlphaNum": "Letters", "randAscii": "Letters",
	"randNumeric": "Digits", "randBytes": "Bytes", "randInt": "Int", "uuidv4": "UUID",
	"now": "Now", "keys": "Keys", "deepCopy": "DeepCopy", "mustDeepCopy": "DeepCopy",
	"toYaml": "ToYAML", "fromYaml": "FromYAML",
	"fail": "Fail", "required": "Required", // methods of the Recorder itself
}

// StandIns give quick and repeatable results of the same shape as the functions that they replace.
type StandIns struct{ random *rand.Rand }

// Certificate has the fields of sprig's certificate.
type Certificate struct{ Cert, Key string }

func pem(kind string) string {
	return fmt.Sprintf("-----BEGIN %s-----\nc3RhbmQtaW4=\n-----END %s-----\n", kind, kind)
}

// Certificate stands in for every function that makes one.
func (*StandIns) Certificate(...any) Certificate {
	return Certificate{Cert: pem("CERTIFICATE"), Key: pem("RSA PRIVATE KEY")}
}

// PrivateKey stands in for genPrivateKey.
func (*StandIns) PrivateKey(string) string { return pem("PRIVATE KEY") }

// Bcrypt stands in for bcrypt.
func (s *StandIns) Bcrypt(string) string { return "$2a$10$" + s.Letters(53) }

// Htpasswd stands in for htpasswd.
func (s *StandIns) Htpasswd(user, password string) string { return user + ":" + s.Bcrypt(password) }

// Letters stands in for random text. Consonants never spell a YAML boolean or null.
func (s *StandIns) Letters(count int) string { return s.pick("bcdghjkmpqvwxz", count) }

// Digits stands in for randNumeric.
func (s *StandIns) Digits(count int) string { return s.pick("123456789", count) }

// Bytes stands in for randBytes.
func (s *StandIns) Bytes(count int) string {
	return base64.StdEncoding.EncodeToString([]byte(s.Letters(count)))
}

// Int stands in for randInt.
func (s *StandIns) Int(low, high int) int { return low + s.random.IntN(high-low) }

// UUID stands in for uuidv4.
func (s *StandIns) UUID() string {
	return "00000000-0000-4000-8000-" + s.pick("0123456789abcdef", 12)
}

// Now stands in for the clock.
func (*StandIns) Now() time.Time { return time.Date(2026, time.January, 1, 0, 0, 0, 0, time.UTC) }

// Keys stands in for keys, whose order is otherwise that of a Go map.
func (*StandIns) Keys(dicts ...map[string]any) []string {
	keys := []string{}
	for _, dict := range dicts {
		keys = append(keys, slices.Sorted(maps.Keys(dict))...)
	}
	return keys
}

func (s *StandIns) pick(alphabet string, count int) string {
	text := make([]byte, max(count, 0))
	for i := range text {
		text[i] = alphabet[s.random.IntN(len(alphabet))]
	}
	return string(text)
}

// isDotAsKey reports whether a word of a command is "." or "$" in the place of one of dict's keys.
func isDotAsKey(command *parse.CommandNode, word int) bool {
	function, ok := command.Args[0].(*parse.IdentifierNode)
	return ok && function.Ident == "dict" && word%2 == 1 && (command.Args[word].Type() == parse.NodeDot || isDollar(command.Args[word]))
}

func isDollar(node parse.Node) bool {
	variable, ok := node.(*parse.VariableNode)
	return ok && len(variable.Ident) == 1 && variable.Ident[0] == "$"
}

// DictKey stands in for a context that has slipped into a key's place, as in `dict "value" .Values.x $`.
// dict would spell out every value and file of the chart, with their addresses, to make the key.
func (*StandIns) DictKey(key any) any {
	if _, isContext := member(key, "Capabilities"); isContext {
		return "context-as-key"
	}
	return key
}
