package testbed

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httputil"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/cert"

	"github.com/jetway-io/jetway/internal/testing/check"
)

// Vault is a Vault server with TLS and a KV version 2 engine at secret. Its data
// outlasts a restart, after which it is sealed.
type Vault struct {
	*Process
	URL string
	// CA is the PEM that its certificate needs.
	CA string

	client          *http.Client
	root, unsealKey string
}

// StartVault starts an empty server, and unseals it.
func StartVault(t T) *Vault {
	t.Helper()
	program, dir, address := Program(t, "vault"), TempDir(t), FreeAddress(t)
	certificate, key, err := cert.GenerateSelfSignedCertKey("127.0.0.1", []net.IP{net.IPv4(127, 0, 0, 1)}, nil)
	check.Must(t, err)
	v := &Vault{URL: "https://" + address, CA: string(certificate)}
	v.client, err = rest.HTTPClientFor(&rest.Config{TLSClientConfig: rest.TLSClientConfig{CAData: certificate}})
	check.Must(t, err)
	config := fmt.Appendf(nil, `
disable_mlock      = true
disable_clustering = true
api_addr           = %q
storage "file" { path = "data" }
listener "tcp" {
  address       = %q
  tls_cert_file = "tls.crt"
  tls_key_file  = "tls.key"
}`, v.URL, address)
	for name, content := range map[string][]byte{"vault.hcl": config, "tls.crt": certificate, "tls.key": key} {
		check.Must(t, os.WriteFile(filepath.Join(dir, name), content, 0o600))
	}
	v.Process = StartProcess(t, "vault", func() *exec.Cmd {
		cmd := exec.Command(program, "server", "-config=vault.hcl")
		cmd.Dir, cmd.Env = dir, []string{"HOME=" + dir}
		return cmd
	})
	v.awaitAnswer("sys/seal-status")

	var keys struct {
		Keys []string `json:"keys"`
		Root string   `json:"root_token"`
	}
	check.Must(t, json.Unmarshal(v.Call(t, http.MethodPut, "sys/init", `{"secret_shares": 1, "secret_threshold": 1}`), &keys))
	v.root, v.unsealKey = keys.Root, keys.Keys[0]
	v.Unseal(t)
	v.Call(t, http.MethodPost, "sys/mounts/secret", `{"type": "kv", "options": {"version": "2"}}`)
	v.awaitAnswer("secret/config")
	return v
}

func (v *Vault) awaitAnswer(path string) {
	v.AwaitReady(func() error {
		_, err := v.try(http.MethodGet, path, "")
		return err
	})
}

// Unseal waits until the server listens, and unseals it.
func (v *Vault) Unseal(t T) {
	t.Helper()
	v.awaitAnswer("sys/seal-status")
	v.Call(t, http.MethodPut, "sys/unseal", `{"key": %q}`, v.unsealKey)
}

// Call makes a request as root, with a JSON body. It returns the answer, or nil for a 404.
func (v *Vault) Call(t T, method, path, format string, args ...any) []byte {
	t.Helper()
	answer, err := v.try(method, path, fmt.Sprintf(format, args...))
	check.Must(t, err)
	return answer
}

func (v *Vault) try(method, path, body string) ([]byte, error) {
	request, err := http.NewRequest(method, v.URL+"/v1/"+path, bytes.NewBufferString(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("X-Vault-Token", v.root)
	response, err := v.client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	switch {
	case response.StatusCode == http.StatusNotFound && method == http.MethodGet:
		return nil, nil
	case response.StatusCode >= http.StatusMultipleChoices:
		return nil, fmt.Errorf("%s %s: %s: %s", method, path, response.Status, answer)
	}
	return answer, err
}

// Proxy returns a handler that passes each request on to the server.
func (v *Vault) Proxy() http.Handler {
	return &httputil.ReverseProxy{Transport: v.client.Transport, Rewrite: func(r *httputil.ProxyRequest) {
		r.Out.URL.Scheme, r.Out.URL.Host, _ = strings.Cut(v.URL, "://")
	}}
}

// Entry returns the data and the version of an entry in secret, or nil and 0.
func (v *Vault) Entry(t T, path string) (data map[string]string, version int) {
	t.Helper()
	var entry struct {
		Data struct {
			Data     map[string]string
			Metadata struct{ Version int }
		}
	}
	if answer := v.Call(t, http.MethodGet, "secret/data/"+path, ""); answer != nil {
		check.Must(t, json.Unmarshal(answer, &entry))
	}
	return entry.Data.Data, entry.Data.Metadata.Version
}

// Policy makes a policy that allows what a provider needs, under one path of secret.
func (v *Vault) Policy(t T, name, path string) {
	t.Helper()
	v.Call(t, http.MethodPut, "sys/policies/acl/"+name, `{"policy": %q}`, fmt.Sprintf(`
path "secret/data/%[1]s/*"     { capabilities = ["create", "read", "update"] }
path "secret/metadata/%[1]s/*" { capabilities = ["update", "delete"] }`, path))
}

// Token returns a new token with a policy.
func (v *Vault) Token(t T, policy string) string {
	t.Helper()
	var created struct {
		Auth struct {
			Token string `json:"client_token"`
		}
	}
	check.Must(t, json.Unmarshal(v.Call(t, http.MethodPost, "auth/token/create", `{"policies": [%q]}`, policy), &created))
	return created.Auth.Token
}
