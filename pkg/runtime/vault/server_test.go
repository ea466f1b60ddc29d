package vault

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/jetway-io/jetway/pkg/apis"
	"github.com/jetway-io/jetway/pkg/runtime"
)

type fields = map[string]string

// A stored is the one entry of a fakeVault. Its Data is nil if the latest version is deleted.
type stored struct {
	Version      int
	Data, Custom fields
}

// A fakeVault is a KV engine that holds secret/a/db, and the Kubernetes auth method.
type fakeVault struct {
	mu    sync.Mutex
	entry stored
	// engineVersion is 2 if it is empty.
	engineVersion string
	// afterRead is another writer.
	afterRead func(*stored)
	// token is the only one accepted. A login issues the JWT that it was given, as the token.
	token string
	// writes are all requests but GET, and tokens are those of all requests but logins.
	writes, tokens []string
}

func (v *fakeVault) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	v.mu.Lock()
	defer v.mu.Unlock()
	var body struct {
		Data      fields
		Custom    fields `json:"custom_metadata"`
		Options   struct{ CAS int }
		Role, JWT string
	}
	_ = json.NewDecoder(r.Body).Decode(&body) // Most requests have none.
	reply := func(status int, format string, args ...any) {
		w.WriteHeader(status)
		fmt.Fprintf(w, format, args...)
	}
	call := r.Method + " " + strings.TrimPrefix(r.URL.Path, "/v1/")
	if r.Method != http.MethodGet {
		v.writes = append(v.writes, call)
	}
	if call == "POST auth/kubernetes/login" && body.Role == "provider" {
		reply(http.StatusOK, `{"auth": {"client_token": %q}}`, body.JWT)
		return
	}
	token := r.Header.Get("X-Vault-Token")
	if v.tokens = append(v.tokens, token); token != v.token {
		reply(http.StatusForbidden, `{"errors": ["permission denied"]}`)
		return
	}
	switch call {
	case "GET sys/internal/ui/mounts/secret":
		reply(http.StatusOK, `{"data": {"options": {"version": %q}}}`, cmp.Or(v.engineVersion, "2"))
	case "GET secret/data/a/db":
		v.read(reply)
	case "POST secret/data/a/db":
		if body.Options.CAS != v.entry.Version {
			reply(http.StatusBadRequest, `{"errors": ["check-and-set mismatch"]}`)
			return
		}
		v.entry.Version, v.entry.Data = v.entry.Version+1, body.Data
	case "POST secret/metadata/a/db":
		v.entry.Custom = body.Custom
	case "DELETE secret/metadata/a/db":
		v.entry = stored{}
	default:
		reply(http.StatusNotFound, `{"errors": ["no such route"]}`)
	}
}

func (v *fakeVault) read(reply func(int, string, ...any)) {
	status := http.StatusOK
	if v.entry.Data == nil {
		status = http.StatusNotFound
	}
	if v.entry.Version == 0 {
		reply(status, `{"errors": []}`)
	} else {
		data, _ := json.Marshal(v.entry.Data) // Maps of strings always encode.
		custom, _ := json.Marshal(v.entry.Custom)
		reply(status, `{"request_id": "r", "data": {"data": %s, "metadata": {"version": %d, "custom_metadata": %s}}}`, data, v.entry.Version, custom)
	}
	if v.afterRead != nil {
		v.afterRead(&v.entry)
	}
}

// entryAt starts a server, and returns the entry a/db of the owner "us" in it, with the token "given".
func entryAt(t *testing.T, handler http.Handler) runtime.ConnectionEntry {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return runtime.ConnectionEntry{
		Namespace: "a", Name: "db", Owner: "us", Credential: "given",
		Settings: apis.ConnectionStore{Vault: &apis.VaultStore{Address: server.URL, TokenSecretRef: &apis.KeyReference{}}},
	}
}

// expectError takes "" for no error.
func expectError(t *testing.T, err error, want string) {
	t.Helper()
	if (err != nil) != (want != "") || !strings.Contains(fmt.Sprint(err), want) {
		t.Errorf("got the error %v, want %q", err, want)
	}
}
