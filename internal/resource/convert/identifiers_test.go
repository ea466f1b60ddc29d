package convert_test

import (
	"strings"
	"testing"

	"github.com/jetway-io/jetway/internal/resource/convert"
	"github.com/jetway-io/jetway/internal/resource/descriptor"
	"github.com/jetway-io/jetway/internal/testing/check"
)

func TestIdentifiers(t *testing.T) {
	text, number := &descriptor.Type{Kind: descriptor.String}, &descriptor.Type{Kind: descriptor.Number}
	node := &descriptor.Type{Kind: descriptor.Object, Fields: []*descriptor.Field{{Name: "port", Type: number}}}
	r := &descriptor.Resource{
		Root: &descriptor.Type{Kind: descriptor.Object, Fields: []*descriptor.Field{
			{Name: "endpoint", Type: &descriptor.Type{Kind: descriptor.List, Elem: node}},
			{Name: "email", Type: &descriptor.Type{Kind: descriptor.List, Elem: text, Single: true}},
			{Name: "host", Type: text}, {Name: "location", Type: text}, {Name: "uri", Type: text}, {Name: "user", Type: text},
		}},
		Identifiers: map[string]string{"endpoint.0.port": "endpoint.port", "email": "email", "host": "host", "url": "location", "uri": "uri", "user": "user"},
	}
	values := decode(t, `{"endpoint": [{"port": 5432}, {"port": 1}], "email": ["a@example.org", "b@example.org"], "host": null, "location": "https://a", "uri": "https://a?token=hidden", "user": "hidden-name"}`)
	secrecy := convert.Secrecy{Patterns: []string{"user"}, Reveals: func(s string) bool { return strings.Contains(s, "hidden") }}
	check.Equal(t, "the details", convert.Identifiers(r, values, secrecy), map[string][]byte{
		"attribute.email":           []byte("a@example.org"),
		"attribute.endpoint.0.port": []byte("5432"), "attribute.url": []byte("https://a"), "attribute.user": []byte("hidden-name"),
	})
}
