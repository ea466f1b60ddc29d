package reconcile

import (
	"bytes"
	"errors"
	"slices"
	"strings"

	"github.com/jetway-io/jetway/internal/resource/convert"
	"github.com/jetway-io/jetway/internal/resource/descriptor"
	"github.com/jetway-io/jetway/internal/runtime/problem"
	"github.com/jetway-io/jetway/internal/runtime/redact"
	"github.com/jetway-io/jetway/internal/tf"
	"github.com/jetway-io/jetway/internal/tf/engine"
	"github.com/jetway-io/jetway/internal/tf/plugin"
	"github.com/jetway-io/jetway/internal/tf/protocol"
	"github.com/jetway-io/jetway/pkg/apis"
)

// secrets is what a pass knows to be secret.
type secrets struct {
	// all is masked in every message.
	all redact.Redactor
	// echoes is the part of all that also keeps a value out of the status, where
	// a provider repeats it in another field. It has to be narrower: hiding each
	// field that holds some entry of a sensitive map, such as a region, would
	// hide ARNs and break references.
	echoes redact.Redactor
	// patterns are the places, not marked as sensitive, that Secrets have filled.
	patterns []string
}

const (
	minEchoLength  = 8
	minTokenLength = 20
)

func (s *secrets) secrecy() convert.Secrecy {
	secrecy := convert.Secrecy{Patterns: s.patterns}
	if len(s.echoes.Secrets()) > 0 {
		secrecy.Reveals = s.echoes.Reveals
	}
	return secrecy
}

func (s *secrets) addPatterns(patterns []string) {
	s.patterns = append(s.patterns, patterns...)
	slices.Sort(s.patterns)
	s.patterns = slices.Compact(s.patterns)
}

// learn notes the secrets in values of the resource.
func (p *pass) learn(values tf.Object) {
	secrecy := convert.Secrecy{Patterns: p.secrets.patterns}
	p.secrets.all.Add(secrecy.Secrets(p.resource.Root, values)...)
	convert.Walk(p.resource.Root, values, func(n convert.Node) bool {
		covered := secrecy.Covers(n)
		if text, ok := n.Value.(string); covered && ok && len(text) >= minEchoLength {
			p.hideEchoes(text)
		}
		return !covered
	})
	p.Secrets.Hide(p.key.ID(), p.secrets.all.Secrets())
}

// learnConfig notes the config's secrets, which a tenant may have no right to.
func (p *pass) learnConfig() {
	masked := slices.Concat(p.config.Secrets, p.config.FromHook)
	p.secrets.all.Add(masked...)
	p.Secrets.Hide(p.configKey.ID(), masked)
	// What is not marked as sensitive may be a token, or as well a region or a host's name.
	for _, text := range p.config.Secrets {
		if len(text) >= minTokenLength && !redact.Wordlike(text) {
			p.hideEchoes(text)
		}
	}
	for _, text := range (convert.Secrecy{}).Secrets(p.Resolver.Provider.Root, p.config.Plugin.Values) {
		// A password that is a plain word, such as postgres, is given away by the gaps that hiding it leaves.
		if len(text) >= minEchoLength && !redact.Wordlike(text) {
			p.hideEchoes(text)
		}
	}
}

// lastingPatterns returns the places that hold a value from a Secret once the
// resource is in sync. That includes a place that the spec no longer fills, and
// where the provider has left the value standing.
func (p *pass) lastingPatterns() []string {
	patterns := slices.Clone(p.arguments.SecretPatterns)
	if len(patterns) == len(p.secrets.patterns) {
		return p.secrets.patterns
	}
	convert.Walk(p.resource.Root, p.observed.Values, func(n convert.Node) bool {
		if pattern := n.Path.Pattern(); slices.Contains(p.secrets.patterns, pattern) && n.Value != "" && tf.Get(p.arguments.Values, n.Path) == nil {
			patterns = append(patterns, pattern)
		}
		return true
	})
	slices.Sort(patterns)
	return slices.Compact(patterns)
}

// hideEchoes passes over text that the object itself shows to all who can read its status.
func (p *pass) hideEchoes(texts ...string) {
	for _, text := range texts {
		if !strings.Contains(p.key.Name, text) && !bytes.Contains(p.object.Spec.ForProvider, []byte(text)) {
			p.secrets.echoes.Add(text)
		}
	}
}

// describe spells an error with the API's field paths.
func describe(err error, root *descriptor.Type, prefix string) string {
	problems, ok := errors.AsType[protocol.Problems](err)
	if !ok {
		return err.Error()
	}
	messages := make([]string, len(problems))
	for i, p := range problems {
		if messages[i] = p.Message; len(p.Path) > 0 {
			messages[i] = convert.APIPath(root, prefix, p.Path) + ": " + p.Message
		}
	}
	return strings.Replace(err.Error(), problems.Error(), strings.Join(messages, "; "), 1)
}

// explain gives an error of the engine its reason, if it has one.
func (p *pass) explain(err error) error {
	if _, invalid := errors.AsType[engine.InvalidError](err); invalid {
		return problem.New(apis.ReasonInvalidConfiguration, "%s", p.describe(err))
	}
	return p.explainState(err)
}

func (p *pass) describe(err error) string { return describe(err, p.resource.Root, "spec.forProvider") }

func (p *pass) explainConfig(err error) error {
	if _, invalid := errors.AsType[plugin.ConfigError](err); invalid {
		return problem.New(apis.ReasonProviderConfigInvalid, "%s: %s", p.configKey, describe(err, p.Resolver.Provider.Root, "spec.config"))
	}
	return err
}
