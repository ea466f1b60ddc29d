package sample

import "testing"

func TestChoicesInDescriptions(t *testing.T) {
	for description, want := range map[string]string{
		"The curve. Currently-supported values are: `P224`, `P256`.": "P224",
		"Accepted values: `any_use`, `signing`.":                     "any_use",
		"Must be one of: table, view":                                "table",
		`Valid options include "a-1" or "b".`:                        "a-1",
		"The name of one of the roles, or of a user.":                "",
		"Supported values depend on the region, and on the engine.":  "",
	} {
		got := ""
		if match := choices.FindStringSubmatch(description); match != nil {
			got = match[1]
		}
		if got != want {
			t.Errorf("%q: got %q, want %q", description, got, want)
		}
	}
}
