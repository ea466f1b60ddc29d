package mapping

import (
	"strings"

	"github.com/jetway-io/jetway/internal/tf"
)

// Keycloak is the mapping for keycloak/keycloak.
var Keycloak = &Shipped{
	Name:     "Keycloak",
	Needs:    []string{"url", "client_id"},
	Harmless: []string{"base_path"},
	Fields:   keycloakFields(),
	apply:    applyKeycloak,
}

func keycloakFields() []Field {
	fields := credentialFields(sourceNone, sourceSecret, sourceEnvironment, sourceFilesystem)
	fields[0].Scope = "Cluster"
	return append(fields, Field{
		Path: LocalSecretField, Type: SecretRef, Scope: "Namespaced", Example: "credentials",
		Description: "The key of a Secret that holds the credentials.",
	})
}

func applyKeycloak(r *run) {
	doc := r.keycloakDocument()
	if doc == nil {
		return
	}
	for _, key := range []string{"url", "admin_url", "base_path"} {
		if text, ok := doc[key].(string); ok {
			doc[key] = strings.TrimRight(strings.TrimSpace(text), "/")
		}
	}
	r.setKeys(doc, sameKey)
	for _, key := range []string{"client_id", "url"} {
		if !hasAny(r.Chosen, key) && !hasAny(r.Given, key) {
			r.failf(atCredentials, "must give %s", key)
		}
	}
}

// keycloakDocument takes a Secret that lacks the named key to hold one argument in each of its own.
func (r *run) keycloakDocument() tf.Object {
	field := r.secretField()
	if field == "" {
		return r.document()
	}
	data, key, ok := r.secret(field)
	if !ok {
		return nil
	}
	if _, found := data[key]; found {
		return r.document()
	}
	doc := tf.Object{}
	for name, value := range data {
		doc[name] = string(value)
	}
	return r.object(doc)
}
