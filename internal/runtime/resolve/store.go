package resolve

import (
	"fmt"

	"github.com/jetway-io/jetway/internal/resource/convert"
	"github.com/jetway-io/jetway/internal/runtime/connection"
	"github.com/jetway-io/jetway/internal/runtime/problem"
	"github.com/jetway-io/jetway/pkg/apis"
)

const vaultStore = "vault"

// A storeRef is what the kinds of connection store have in common.
type storeRef struct {
	name, at string
	// credential may be nil. Its field is credentialField, below at.
	credential      *apis.KeyReference
	credentialField string
}

func storeRefOf(spec *apis.ConnectionStore) storeRef {
	switch {
	case spec != nil && spec.Vault != nil:
		return storeRef{vaultStore, "spec.connectionStore.vault", spec.Vault.TokenSecretRef, ".tokenSecretRef"}
	case spec != nil && spec.Custom != nil:
		return storeRef{spec.Custom.Name, "spec.connectionStore.custom", spec.Custom.CredentialSecretRef, ".credentialSecretRef"}
	}
	return storeRef{}
}

// store resolves a config's connectionStore. It does not call the store.
func (e *evaluator) store(stores map[string]connection.Store, spec *apis.ConnectionStore) (*connection.Destination, error) {
	if spec == nil {
		return nil, nil
	}
	c, tenant := storeRefOf(spec), e.self.Namespace != ""
	switch {
	case spec.Vault == nil && c.name == vaultStore:
		return nil, &convert.FieldError{Path: c.at + ".name", Problem: "cannot be vault; use spec.connectionStore.vault"}
	case stores[c.name] == nil && spec.Vault != nil:
		return nil, &convert.FieldError{Path: c.at, Problem: "this provider was built without Vault; its jetway.yaml needs connectionStores: [vault]"}
	case stores[c.name] == nil:
		return nil, &convert.FieldError{Path: c.at + ".name", Problem: fmt.Sprintf("this provider has no connection store %q", c.name)}
	case tenant && spec.Vault != nil && (spec.Vault.Kubernetes != nil || c.credential == nil):
		return nil, problem.New(apis.ReasonNotPermitted,
			"%s: only a cluster-scoped config may log in with the provider's own identity; set tokenSecretRef", c.at)
	}
	d := &connection.Destination{Store: stores[c.name], Entry: connection.Entry{Settings: *spec, Tenant: tenant}}
	if c.credential == nil {
		return d, nil
	}
	credential, err := e.secretKey(*c.credential, c.at+c.credentialField)
	d.Entry.Credential, e.Secrets = credential, append(e.Secrets, credential)
	return d, err
}
