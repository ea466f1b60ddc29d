package generator

import (
	"fmt"
	"strings"
	"testing"

	"github.com/jetway-io/jetway/internal/generator"
	"github.com/jetway-io/jetway/internal/generator/compat"
	"github.com/jetway-io/jetway/internal/generator/config"
	"github.com/jetway-io/jetway/internal/generator/lock"
	"github.com/jetway-io/jetway/internal/testing/check"
)

// withProvider generates a project that has the given settings under provider.
func withProvider(t *testing.T, settings string) (*generator.Output, error) {
	t.Helper()
	cfg, err := config.Parse(config.FileName, fmt.Appendf(nil, header+"provider: {%s}", "x", settings))
	if err != nil {
		return nil, err
	}
	return generator.Generate(t.Context(), generator.Input{Config: cfg, Schema: readSchema(t, []byte(mistakeSchema)), ImportPath: "example.org/x"})
}

func TestMistakesInConfigFields(t *testing.T) {
	for settings, want := range map[string]string{
		"credentials: Json":                                       `did you mean "JSON"`,
		"credentials: AWS":                                        "for a Terraform provider that takes access_key",
		"credentialKeys: {a: region}":                             "set provider.credentials to JSON",
		"credentials: JSON, credentialKeys: {a: regio}":           `no argument "regio"; did you mean "region"`,
		"credentials: JSON, spec: {credentials: {to: region}}":    "set provider.credentials to Text",
		"spec: {a: {to: regio}}":                                  `no argument "regio"`,
		"spec: {env.name: {}}":                                    "every config has spec.env already",
		"spec: {a..b: {}}":                                        "is not a dotted path",
		"spec: {a: {type: list(secretRef)}}":                      "must be secretRef, or else",
		"spec: {a: {type: bool}, a.b: {}}":                        "a has members",
		"spec: {a: {type: list(object)}, a.b: {to: region}}":      "a.b is in a list or a map",
		"spec: {a: {type: bool, enum: [x]}}":                      "it must be a string",
		"spec: {a: {type: integer, default: 1.5}}":                "cannot hold its default, 1.5",
		"spec: {a: {enum: [x], default: z}}":                      "cannot hold its default",
		"spec: {a: {type: list(string), default: [x, [nested]]}}": "cannot hold its default",
		"spec: {a: {to: region, ignore: true}}":                   "both to and ignore",
	} {
		if _, err := withProvider(t, settings); !strings.Contains(fmt.Sprint(err), want) || !strings.HasPrefix(err.Error(), "jetway.yaml:5:") {
			t.Errorf("%s\ngot  %v\nwant %s, on line 5", settings, err, want)
		}
	}
}

func TestLockReportsConfigFieldsThatBreak(t *testing.T) {
	const before = `credentials: JSON, spec: {tier: {enum: ["a,b", c], default: c}}`
	lockOf := func(settings string) *lock.Lock {
		out, err := withProvider(t, settings)
		check.Must(t, err)
		l, err := lock.Parse(out.Lock)
		check.Must(t, err)
		return l
	}
	for after, want := range map[string][]string{
		before: nil,
		`credentials: JSON, spec: {tier: {default: c}, more: {}}`: nil,
		`credentials: JSON`:          {"spec.tier FieldRemoved"},
		`spec: {tier: {default: c}}`: {"spec.credentials FieldRemoved"},
		`credentials: JSON, spec: {tier: {enum: [c], default: c}}`:                          {"spec.tier Tightened"},
		`credentials: JSON, spec: {tier: {}}`:                                               {"spec.tier DefaultChanged"},
		`credentials: JSON, spec: {tier: {default: c, scope: Cluster}}`:                     {"spec.tier FieldRemoved"},
		`credentials: JSON, spec: {tier: {default: c}, credentials.env.name: {type: bool}}`: {"spec.credentials.env.name TypeChanged"},
	} {
		var got []string
		for _, change := range compat.Locks(lockOf(before), lockOf(after)) {
			if change.Severity == compat.Breaking {
				got = append(got, change.Field+" "+string(change.Category))
			}
		}
		check.Equal(t, "the breaks of "+after, got, want)
	}
}
