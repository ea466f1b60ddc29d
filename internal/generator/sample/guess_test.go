package sample

import (
	"testing"

	"github.com/jetway-io/jetway/internal/generator/providerdocs"
	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/tf/schema"
)

func TestACertificateIsEncodedAsItsFieldSays(t *testing.T) {
	for description, want := range map[string]string{
		"The CA certificate.":                         certificate,
		"The certificate, in base64 as PEM has it.":   certificate,
		"The Base64 encoded certificate of the peer.": encodedCertificate,
	} {
		f := &schema.Field{Name: "ca_cert", Description: description, Type: &schema.Type{Kind: schema.String}}
		v := Subject{Page: &providerdocs.Page{}}.Invent(f, f.Name)
		got, _ := v.Text()
		check.Equal(t, description, got, want)
		check.Equal(t, "whether it will do", Free("x_link", f.Name, v), true)
	}
}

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
