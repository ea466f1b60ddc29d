package sample

import (
	_ "embed"
	"encoding/base64"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/jetway-io/jetway/internal/generator/providerdocs"
	"github.com/jetway-io/jetway/internal/tf/schema"
)

// choices finds the first of the values that a description lists. The provider would refuse any other.
var choices = regexp.MustCompile("(?i)\\b(?:one of|either|(?:valid|possible|allowed|accepted|acceptable|permitted|supported) (?:values|options|types)(?: are| include)?)" +
	"(?:: \\[?[`\"']?| \\[?[`\"'])([\\w./-]+)[`\"']?(?:,| or | and |\\])")

// certificate is self-signed, for example.invalid. Its key was never kept, so to trust it lets nobody in.
//
//go:embed certificate.pem
var certificate string

var (
	certificateName = regexp.MustCompile(`(^|_)(cert|certificate|ca)s?(_pem|_body|_data)?$`)
	certificateText = regexp.MustCompile(`(?i)\bPEM\b|x\.?509|\bCA cert|encoded`)
	base64Text      = regexp.MustCompile(`(?i)\bbase-?64\b`)

	encodedCertificate = base64.StdEncoding.EncodeToString([]byte(certificate))
)

func (s Subject) description(f *schema.Field, path string) string {
	if said := s.Page.Field(path).Description; f.Description != "" && said != "" {
		return f.Description + " " + said
	} else if said != "" {
		return said
	}
	return f.Description
}

// guess makes up a string from a field's description and name.
func (s Subject) guess(f *schema.Field, path string, n int) value {
	description := s.description(f, path)
	if lower := strings.ToLower(description); n == 1 && slices.ContainsFunc([]string{"one of", "either", " values", " options", " types"}, func(word string) bool {
		return strings.Contains(lower, word)
	}) {
		if choice := choices.FindStringSubmatch(description); choice != nil && !s.hasField(choice[1]) {
			return providerdocs.String(choice[1])
		}
	}
	name := "example"
	if n > 1 {
		name += "-" + strconv.Itoa(n)
	}
	switch words := strings.Split(f.Name, "_"); strings.TrimSuffix(words[len(words)-1], "s") {
	case "arn":
		return guessed(s.arn("example", name))
	case "url", "uri", "endpoint":
		return guessed("https://" + name + ".example.com")
	case "email":
		return guessed(name + "@example.com")
	case "json":
		return guessed("{}")
	default:
		if slices.Contains(words, "cidr") && !strings.HasSuffix(f.Name, "_id") && !strings.Contains(f.Name, "v6") {
			return providerdocs.String("10." + strconv.Itoa((n-1)%256) + ".0.0/16")
		}
	}
	if isPassword(f.Name) {
		return guessed("Example-passw0rd")
	} else if certificateName.MatchString(f.Name) && certificateText.MatchString(description) {
		if base64Text.MatchString(description) && !strings.Contains(description, "PEM") {
			return guessed(encodedCertificate)
		}
		return guessed(certificate)
	}
	return guessed(name)
}

// hasField tells "one of `a` or `b` is required" from a list of values.
func (s Subject) hasField(name string) bool { return s.Schema.Fields.Get(name) != nil }

// arn spells a name in the form that the suffix arn stands for, whose second part is the provider's name.
func (s Subject) arn(service, resource string) string {
	provider, _, _ := strings.Cut(s.Type, "_")
	return "arn:" + provider + ":" + service + "::123456789012:" + resource
}

func guessed(text string) value {
	v := providerdocs.String(text)
	v.Guess = true
	return v
}

func isPassword(name string) bool {
	return strings.HasSuffix(strings.TrimSuffix(name, "_wo"), "password")
}

// Free reports whether a made-up value will do for a field: it names or describes the
// resource itself, and does not have to match anything in the world.
func Free(terraformType, path string, v providerdocs.Value) bool {
	if text, _ := v.Text(); text == certificate || text == encodedCertificate {
		return true
	}
	name := path[strings.LastIndexByte(path, '.')+1:]
	return name == path && NamesResource(terraformType, name) || isPassword(name) && name == path ||
		slices.Contains([]string{"name", "display_name", "friendly_name", "description", "title", "comment", "label", "summary"}, name)
}

// contents are nouns whose field holds the thing itself, and not its name.
var contents = []string{"policy", "key", "token", "secret", "certificate", "config", "configuration"}

// NamesResource reports whether a top-level argument looks like the name that its resource is
// given, as bucket does for a bucket, and role_name for a role.
func NamesResource(terraformType, name string) bool {
	if name == "name" || name == "identifier" || name == "path" || strings.HasSuffix(terraformType, "_"+name) && !slices.Contains(contents, name) {
		return true
	}
	for _, suffix := range []string{"_name", "_identifier"} {
		if noun, ok := strings.CutSuffix(name, suffix); ok && strings.HasSuffix(terraformType, "_"+noun) {
			return true
		}
	}
	return false
}
