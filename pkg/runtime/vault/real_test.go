//go:build !unit

package vault

import (
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/testbed"
)

func TestDetailsAreStoredExactlyOrRefused(t *testing.T) {
	v := testbed.StartVault(t)
	v.Policy(t, "a", "a")
	e, s := entryAt(t, v.Proxy()), New()
	e.Credential = v.Token(t, "a")
	binary := map[string][]byte{"attribute.text": []byte("new"), "attribute.der": {0x30, 0x82, 0xff}, "attribute.cut": []byte("é")[:1]}
	const refusal = "not UTF-8, which Vault cannot store: attribute.cut, attribute.der"

	expectError(t, s.Put(t.Context(), e, binary), refusal)
	check.Equal(t, "the metadata after a refusal", v.Call(t, http.MethodGet, "secret/metadata/a/db", ""), nil)

	const text = "\x00\r\n<é>\u2028\uFFFD\U0001F511"
	check.Must(t, s.Put(t.Context(), e, map[string][]byte{"attribute.text": []byte(text)}))
	expectError(t, s.Put(t.Context(), e, binary), refusal)
	data, version := v.Entry(t, "a/db")
	check.Equal(t, "the entry", data, fields{ownerKey: "us", "attribute.text": text})
	check.Equal(t, "its version", version, 1)
}

// The open-source server has no namespaces, so a proxy notes the header and takes it off.
func TestEveryRequestNamesTheNamespace(t *testing.T) {
	t.Setenv("VAULT_NAMESPACE", "of-the-pod")
	v := testbed.StartVault(t)
	v.Policy(t, "a", "a")
	var mu sync.Mutex
	var sent [][]string
	e, s := entryAt(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		sent = append(sent, r.Header.Values("X-Vault-Namespace"))
		mu.Unlock()
		r.Header.Del("X-Vault-Namespace")
		v.Proxy().ServeHTTP(w, r)
	})), New()
	e.Credential = v.Token(t, "a")
	// The configs differ in nothing else, and must not share a client.
	for _, want := range [][]string{{"admin"}, {"admin/team/"}, nil} {
		e.Settings.Vault.Namespace = strings.Join(want, "")
		check.Must(t, s.Put(t.Context(), e, details))
		check.Must(t, s.Delete(t.Context(), e))
		mu.Lock()
		check.Equal(t, "the headers of the six requests", sent, slices.Repeat([][]string{want}, 6))
		sent = nil
		mu.Unlock()
	}
}
