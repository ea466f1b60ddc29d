package vault

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path"
	"strings"
	"sync"
	"time"

	"github.com/jetway-io/jetway/pkg/apis"
	"github.com/jetway-io/jetway/pkg/runtime"
)

const (
	serviceAccountToken = "/var/run/secrets/kubernetes.io/serviceaccount/token" //nolint:gosec // It is a path.

	// maxResponse is above Vault's default limit on a request.
	maxResponse = 40 << 20
	// minLoginInterval is the least time between two logins, so that a policy which
	// refuses every call does not cost a new token for each.
	minLoginInterval = 5 * time.Second
)

// A clientConfig is all that decides where a client goes, and as whom.
type clientConfig struct {
	address, namespace, caBundle, token string
	// kubernetes has no Role if token is to be used.
	kubernetes apis.VaultKubernetesAuth
}

// A client calls one server as one identity.
type client struct {
	clientConfig
	http *http.Client

	mu sync.Mutex
	// loginToken is from the last login, at loginTime. It is not renewed:
	// the next login comes when Vault refuses it.
	loginToken string
	loginTime  time.Time
}

func (s store) client(e runtime.ConnectionEntry) (*client, error) {
	v := e.Settings.Vault
	config := clientConfig{address: strings.TrimRight(v.Address, "/"), namespace: v.Namespace, caBundle: v.CABundle, token: strings.TrimSpace(e.Credential)}
	switch {
	case v.TokenSecretRef != nil && config.token == "":
		return nil, errors.New("the Secret key that tokenSecretRef names is empty")
	case v.TokenSecretRef != nil:
	case e.Tenant:
		return nil, errors.New("a namespaced config needs a tokenSecretRef")
	case v.Kubernetes != nil:
		config.kubernetes = *v.Kubernetes
	default:
		config.token = os.Getenv("VAULT_TOKEN")
	}
	if cached, _ := s.clients.Get(config); cached != nil {
		return cached.(*client), nil //nolint:forcetypeassert // Nothing else is added.
	}

	transport := &http.Transport{
		Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true, MaxIdleConnsPerHost: 16, IdleConnTimeout: 90 * time.Second,
	}
	if config.caBundle != "" {
		transport.TLSClientConfig = &tls.Config{RootCAs: x509.NewCertPool(), MinVersion: tls.VersionTLS12}
		if !transport.TLSClientConfig.RootCAs.AppendCertsFromPEM([]byte(config.caBundle)) {
			return nil, errors.New("caBundle holds no PEM certificate")
		}
	}
	c := &client{clientConfig: config, http: &http.Client{
		Transport: transport,
		// A redirect would take the token and the details to another address.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
	s.clients.Add(config, c)
	return c, nil
}

// call makes a request with a token, logging in as needed.
func (c *client) call(ctx context.Context, method, apiPath string, request, response any) error {
	if c.kubernetes.Role == "" {
		return c.send(ctx, c.token, method, apiPath, request, response)
	}
	token, err := c.login(ctx, "")
	if err != nil {
		return err
	}
	err = c.send(ctx, token, method, apiPath, request, response)
	if r, ok := errors.AsType[*responseError](err); !ok || r.status != http.StatusForbidden {
		return err
	}
	next, loginErr := c.login(ctx, token)
	if loginErr != nil || next == token {
		return cmp.Or(loginErr, err)
	}
	return c.send(ctx, next, method, apiPath, request, response)
}

// login returns the last login's token, or a new one if there is none or it is the refused one.
func (c *client) login(ctx context.Context, refused string) (string, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.loginToken != "" && (c.loginToken != refused || time.Since(c.loginTime) < minLoginInterval) {
		return c.loginToken, nil
	}
	// The kubelet replaces the file, so it is read each time.
	jwt, err := os.ReadFile(cmp.Or(c.kubernetes.TokenPath, serviceAccountToken))
	if err != nil {
		return "", fmt.Errorf("cannot read the ServiceAccount token: %w", err)
	}
	var response struct {
		Auth struct {
			Token string `json:"client_token"`
		} `json:"auth"`
	}
	request := map[string]string{"role": c.kubernetes.Role, "jwt": strings.TrimSpace(string(jwt))}
	if err := c.send(ctx, "", http.MethodPost, path.Join("auth", cmp.Or(c.kubernetes.Mount, "kubernetes"), "login"), request, &response); err != nil {
		return "", fmt.Errorf("cannot log in as the role %s: %w", c.kubernetes.Role, err)
	}
	c.loginToken, c.loginTime = response.Auth.Token, time.Now()
	return c.loginToken, nil
}

// send makes one request. It decodes the response even if that is an error.
func (c *client) send(ctx context.Context, token, method, apiPath string, request, response any) error {
	var body bytes.Buffer
	if request != nil {
		if err := json.NewEncoder(&body).Encode(request); err != nil {
			return err
		}
	}
	req, err := http.NewRequestWithContext(ctx, method, c.address+"/v1/"+apiPath, &body)
	if err != nil {
		return err
	}
	req.Header.Set("X-Vault-Request", "true")
	if c.namespace != "" {
		req.Header.Set("X-Vault-Namespace", c.namespace)
	}
	if token != "" {
		req.Header.Set("X-Vault-Token", token)
	}
	resp, err := c.http.Do(req)
	if err != nil {
		if wrapper, ok := errors.AsType[*url.Error](err); ok {
			err = wrapper.Err
		}
		return fmt.Errorf("cannot reach Vault at %s: %w", c.address, err)
	}
	defer resp.Body.Close()
	text, err := io.ReadAll(io.LimitReader(resp.Body, maxResponse))
	if err != nil {
		return fmt.Errorf("cannot read Vault's answer: %w", err)
	}

	decoded := true
	if response != nil {
		decoder := json.NewDecoder(bytes.NewReader(text))
		decoder.UseNumber()
		decoded = decoder.Decode(response) == nil
	}
	switch {
	case resp.StatusCode != http.StatusOK && resp.StatusCode != http.StatusNoContent:
		return newResponseError(method+" "+apiPath, resp.StatusCode, text)
	case !decoded:
		return fmt.Errorf("the answer of %s to %s %s is not that of Vault", c.address, method, apiPath)
	}
	return nil
}

// A responseError is a response that is not a success. It repeats only what has the
// form of Vault's errors, so that a config cannot read other servers through it.
type responseError struct {
	call      string
	status    int
	fromVault bool
	messages  []string
}

func newResponseError(call string, status int, body []byte) *responseError {
	var answer struct {
		Errors    []string `json:"errors"`
		Warnings  []string `json:"warnings"`
		RequestID string   `json:"request_id"`
	}
	err := json.Unmarshal(body, &answer)
	return &responseError{call, status, err == nil && (answer.Errors != nil || answer.RequestID != ""), append(answer.Errors, answer.Warnings...)}
}

func (r *responseError) Error() string {
	text := fmt.Sprintf("Vault answered %s with %d %s", r.call, r.status, http.StatusText(r.status))
	if len(r.messages) > 0 {
		text += ": " + strings.Join(strings.Fields(strings.Join(r.messages, "; ")), " ")
	}
	return text
}
