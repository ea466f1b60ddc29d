package vault

import (
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"k8s.io/utils/lru"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/pkg/apis"
)

func writeJWT(t *testing.T, path, jwt string) *apis.VaultKubernetesAuth {
	check.Must(t, os.WriteFile(path, []byte(jwt+"\n"), 0o600))
	return &apis.VaultKubernetesAuth{Role: "provider", TokenPath: path}
}

func TestWhichTokenIsSent(t *testing.T) {
	t.Setenv("VAULT_TOKEN", "environment")
	login, ref := writeJWT(t, filepath.Join(t.TempDir(), "jwt"), "login"), &apis.KeyReference{}
	for purpose, c := range map[string]struct {
		ref        *apis.KeyReference
		credential string
		kubernetes *apis.VaultKubernetesAuth
		tenant     bool
		// Nothing is sent if there is an error.
		want, wantErr string
	}{
		"a Secret's, without its line end":          {ref: ref, credential: "given\r\n", tenant: true, want: "given"},
		"a login's":                                 {kubernetes: login, want: "login"},
		"the provider's own, if none is configured": {want: "environment"},
		"not the provider's, if a Secret is empty":  {ref: ref, credential: "\n", wantErr: "is empty"},
		"not the provider's, for a tenant":          {tenant: true, wantErr: "needs a tokenSecretRef"},
		"not a login's, for a tenant":               {kubernetes: login, tenant: true, wantErr: "needs a tokenSecretRef"},
	} {
		t.Run(purpose, func(t *testing.T) {
			v := &fakeVault{token: c.want}
			e := entryAt(t, v)
			e.Settings.Vault.TokenSecretRef, e.Settings.Vault.Kubernetes, e.Credential, e.Tenant = c.ref, c.kubernetes, c.credential, c.tenant
			expectError(t, New().Delete(t.Context(), e), c.wantErr)
			check.Equal(t, "tokens sent", strings.Join(v.tokens, " "), c.want)
		})
	}
}

func TestConfigsDoNotShareAToken(t *testing.T) {
	v, s := &fakeVault{token: "given"}, New()
	e := entryAt(t, v)
	check.Must(t, s.Delete(t.Context(), e))
	e.Credential = "another"
	expectError(t, s.Delete(t.Context(), e), "permission denied")
}

func TestLogins(t *testing.T) {
	for purpose, c := range map[string]struct {
		// age is that of the first login at the second call, when Vault accepts only the token valid.
		age            time.Duration
		valid, wantErr string
		logins         int
	}{
		"a token serves for as long as Vault takes it":   {time.Hour, "first", "", 1},
		"a refused one is replaced, from the newest JWT": {minLoginInterval, "second", "", 2},
		"a refusal soon after a login costs no other":    {-time.Hour, "second", "permission denied", 1},
		"a lasting refusal costs one login for a call":   {minLoginInterval, "neither", "permission denied", 2},
	} {
		t.Run(purpose, func(t *testing.T) {
			v, s, path := &fakeVault{token: "first"}, store{lru.New(1)}, filepath.Join(t.TempDir(), "jwt")
			e := entryAt(t, v)
			e.Settings.Vault.TokenSecretRef, e.Settings.Vault.Kubernetes = nil, writeJWT(t, path, "first")
			check.Must(t, s.Delete(t.Context(), e))

			client, err := s.client(e)
			check.Must(t, err)
			client.loginTime, v.token = client.loginTime.Add(-c.age), c.valid
			writeJWT(t, path, "second")
			expectError(t, s.Delete(t.Context(), e), c.wantErr)
			check.Equal(t, "logins", len(v.writes), c.logins)
		})
	}
}

func TestAServerThatIsNotVault(t *testing.T) {
	elsewhere := &fakeVault{token: "given"}
	location := entryAt(t, elsewhere).Settings.Vault.Address + "/v1/secret/data/a/db"
	for purpose, c := range map[string]struct {
		status int
		want   string
	}{
		"its success is not taken for an entry":     {http.StatusOK, "is not that of Vault"},
		"its 404 is not taken for an absent entry":  {http.StatusNotFound, "404 Not Found"},
		"its redirect does not take the token away": {http.StatusTemporaryRedirect, "307 Temporary Redirect"},
	} {
		t.Run(purpose, func(t *testing.T) {
			err := New().Delete(t.Context(), entryAt(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Location", location)
				http.Error(w, "private page", c.status)
			})))
			expectError(t, err, c.want)
			check.Equal(t, "the error repeats the page", strings.Contains(fmt.Sprint(err), "private"), false)
			check.Equal(t, "tokens sent elsewhere", elsewhere.tokens, nil)
		})
	}
}

func TestCABundle(t *testing.T) {
	server := httptest.NewUnstartedServer(&fakeVault{token: "given"})
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	for purpose, c := range map[string]struct{ bundle, wantErr string }{
		"the server's authority is trusted": {string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})), ""},
		"an unknown authority is not":       {"", "certificate"},
		"other text is refused":             {"a path, by mistake", "holds no PEM certificate"},
	} {
		t.Run(purpose, func(t *testing.T) {
			e := entryAt(t, http.NotFoundHandler())
			e.Settings.Vault.Address, e.Settings.Vault.CABundle = server.URL, c.bundle
			expectError(t, New().Delete(t.Context(), e), c.wantErr)
		})
	}
}
