package passes

import (
	"regexp"
	"slices"
	"strings"

	"github.com/jetway-io/jetway/internal/generator/config"
	"github.com/jetway-io/jetway/internal/generator/model"
	"github.com/jetway-io/jetway/internal/tf"
	"github.com/jetway-io/jetway/internal/tf/schema"
)

// FindSecrets decides which values stay out of the spec and the status.
//
// The schema is believed where it can speak. It cannot for the members of an
// object type, and provider blocks often leave credentials unmarked, so there
// the name decides. jetway.yaml overrules both.
func FindSecrets(p *model.Provider, r *model.Resource) {
	finder := secretFinder{byName: secretMember}
	var twin schema.Fields
	switch r.Mode {
	case tf.Provider:
		finder.byName = credential
	case tf.Data:
		if resource := p.Schema.Resources[r.Type]; resource != nil {
			twin = resource.Fields
			finder.twinRules = matchingRules(&p.Config.Resources, r.Type)
		}
	case tf.Managed:
	}
	finder.mark(r.Root, twin)
}

type secretFinder struct {
	byName func(*model.Field) bool
	// twinRules are the rules for the resource that shares a data source's name.
	twinRules []config.Rule
}

// mark judges the fields below t, and reports whether any is sensitive. twin
// holds the fields in the same place in the resource of the same name.
func (s secretFinder) mark(t *model.Type, twin schema.Fields) (found bool) {
	t = t.Innermost()
	for _, elem := range t.Elems {
		found = s.mark(elem, nil) || found
	}
	for _, f := range t.Fields {
		var inner schema.Fields
		other := twin.Get(f.Name)
		if other != nil {
			inner = other.Type.Innermost().Fields
		}
		below := s.mark(f.Type, inner)
		f.Secrecy = s.judge(f, other, below)
		f.Plain = f.Sensitive() && f.Input() && f.Rule.Plain != nil && *f.Rule.Plain
		found = found || below || f.Sensitive()
	}
	return found
}

func (s secretFinder) judge(f *model.Field, twin *schema.Field, secretBelow bool) model.Secrecy {
	switch {
	case f.Source.WriteOnly:
		return model.SecretWriteOnly
	case f.Rule.Sensitive != nil && *f.Rule.Sensitive:
		return model.SecretByRule
	case f.Rule.Sensitive != nil:
		return ""
	case f.Source.Sensitive:
		return model.SecretBySchema
	case secretBelow && f.Type.Innermost().Kind == schema.Tuple:
		return model.SecretInTuple
	case twin != nil && (twin.Sensitive || s.markedInTwin(f)):
		return model.SecretByResource
	case holdsText(f.Type) && s.byName(f):
		return model.SecretByName
	default:
		return ""
	}
}

func (s secretFinder) markedInTwin(f *model.Field) (marked bool) {
	for _, rule := range s.twinRules {
		for _, fieldRule := range rule.Fields {
			if fieldRule.Sensitive != nil && fieldRule.Path.Matches(f.Path()) {
				marked = *fieldRule.Sensitive
			}
		}
	}
	return marked
}

func holdsText(t *model.Type) bool {
	kind := t.Innermost().Kind
	return kind == schema.String || kind == schema.Dynamic
}

// withinSecret reports whether f is sensitive, or part of a field that is.
func withinSecret(f *model.Field) bool {
	return f != nil && (f.Sensitive() || withinSecret(f.Parent))
}

// A name is judged by how it ends: client_secret holds a secret, and secret_arn
// only points to one.
var (
	secretName = regexp.MustCompile(`(^|_)(pass(word|wd|phrase)s?|pwd|secrets?|tokens?|jwt|psk|credentials?|connection_strings?|kube_?config|` +
		`(private|secret|access|api|account|client|shared|preshared|master|primary|secondary|sas|auth|license|signing|raw|encrypted)_?keys?)` +
		`(_(wo|raw|pem|pkcs8|openssh|base64|b64|json|data|value|string|text|material|\d+))*$`)
	nonSecretName = regexp.MustCompile(`(^|_)(http_tokens|(next|page|continuation|idempotency|change)_token)$`)

	// In a provider block, anything called a key is one that authenticates.
	credentialName = regexp.MustCompile(`(^|_)(key|key_material|key_string|pem|auth|client_certificate|file_content)$`)
)

func secretWords(name string) bool {
	name = strings.ToLower(name)
	// Most names hold none of these, and that is quicker to see than a match.
	stems := [...]string{"pass", "pwd", "secret", "token", "jwt", "psk", "cred", "conn", "kube", "key"}
	return slices.ContainsFunc(stems[:], func(stem string) bool { return strings.Contains(name, stem) }) &&
		secretName.MatchString(name) && !nonSecretName.MatchString(name)
}

func secretMember(f *model.Field) bool {
	return f.Source.Form == schema.Member && secretWords(f.Name)
}

func credential(f *model.Field) bool {
	// AWS names its endpoints after services, such as secretsmanager and sts.
	if f.Parent != nil && f.Parent.Name == "endpoints" {
		return false
	}
	return secretWords(f.Name) || credentialName.MatchString(f.Name)
}
