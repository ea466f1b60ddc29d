package controlplane

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/jetway-io/jetway/internal/tool/atomicfile"
	"github.com/jetway-io/jetway/internal/tool/process"
)

// ContextName names the cluster, the user and the context in a kubeconfig.
const ContextName = "jetway-dev"

// An Identity is all that a kubeconfig says of an API server, and the keys behind it.
type Identity struct {
	Port  int
	Token string
	// Serving is the API server's certificate, and Accounts signs service accounts' tokens.
	Serving, Accounts keyPair
}

type keyPair struct {
	Certificate, Key []byte
}

// NewIdentity makes an identity with a free port.
func NewIdentity() (*Identity, error) {
	port, portErr := process.FreePort()
	serving, servingErr := newKeyPair("kube-apiserver")
	accounts, accountsErr := newKeyPair("service-accounts")
	return &Identity{Port: port, Token: rand.Text(), Serving: serving, Accounts: accounts}, errors.Join(portErr, servingErr, accountsErr)
}

// loadIdentity returns the identity that dir keeps, or a new one. It moves to
// another port if it has to, and then sets moved.
func loadIdentity(dir string) (id *Identity, moved bool, err error) {
	file := filepath.Join(dir, "identity.json")
	switch saved, err := os.ReadFile(file); {
	case errors.Is(err, fs.ErrNotExist):
		if id, err = NewIdentity(); err != nil {
			return nil, false, err
		}
	case err != nil:
		return nil, false, err
	case json.Unmarshal(saved, &id) != nil || id == nil || id.Token == "":
		return nil, false, fmt.Errorf("%s is damaged; remove it to get a new kubeconfig for the same data", file)
	case process.IsFree(id.Port):
		return id, false, nil
	default:
		if id.Port, err = process.FreePort(); err != nil {
			return nil, false, err
		}
		moved = true
	}
	encoded, err := json.Marshal(id)
	if err != nil {
		return nil, false, err
	}
	return id, moved, atomicfile.WritePrivate(file, encoded)
}

// newKeyPair makes a certificate for 127.0.0.1 that is its own authority, and
// serves for both ends of a connection.
func newKeyPair(name string) (keyPair, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return keyPair{}, err
	}
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: name}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		NotBefore: time.Now().AddDate(0, 0, -1), NotAfter: time.Now().AddDate(20, 0, 0),
		IsCA: true, BasicConstraintsValid: true,
		KeyUsage:    x509.KeyUsageDigitalSignature | x509.KeyUsageCertSign,
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth, x509.ExtKeyUsageClientAuth},
	}
	certificate, certificateErr := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	private, keyErr := x509.MarshalECPrivateKey(key)
	return keyPair{
		Certificate: pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}),
		Key:         pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: private}),
	}, errors.Join(certificateErr, keyErr)
}

func (k keyPair) write(dir, name string) (certificate, key string, err error) {
	certificate, key = filepath.Join(dir, name+".crt"), filepath.Join(dir, name+".key")
	return certificate, key, errors.Join(atomicfile.WritePrivate(certificate, k.Certificate), atomicfile.WritePrivate(key, k.Key))
}

// WriteLoopbackCertificate writes tls.crt and tls.key for a server on 127.0.0.1. The certificate is its own authority.
func WriteLoopbackCertificate(dir string) error {
	pair, err := newKeyPair("webhook")
	if err == nil {
		err = os.MkdirAll(dir, 0o700)
	}
	if err == nil {
		_, _, err = pair.write(dir, "tls")
	}
	return err
}

// Config returns the administrator's access.
func (id *Identity) Config() *rest.Config {
	return &rest.Config{
		Host: "https://" + process.Loopback(id.Port), BearerToken: id.Token, QPS: -1,
		TLSClientConfig: rest.TLSClientConfig{CAData: id.Serving.Certificate},
	}
}

// Ready returns nil if the API server is ready.
func (id *Identity) Ready(ctx context.Context) error {
	client, err := discovery.NewDiscoveryClientForConfig(id.Config())
	if err != nil {
		return err
	}
	return client.RESTClient().Get().AbsPath("/readyz").Do(ctx).Error()
}

// Kubeconfig returns the administrator's kubeconfig. It acts as another user if one is named.
func (id *Identity) Kubeconfig(user string) ([]byte, error) {
	return clientcmd.Write(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{ContextName: {Server: id.Config().Host, CertificateAuthorityData: id.Serving.Certificate}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{ContextName: {Token: id.Token, Impersonate: user}},
		Contexts:       map[string]*clientcmdapi.Context{ContextName: {Cluster: ContextName, AuthInfo: ContextName}},
		CurrentContext: ContextName,
	})
}

// APIServerFlags writes the files that kube-apiserver reads to dir, and returns
// all its flags but those about etcd.
func (id *Identity) APIServerFlags(dir string) ([]string, error) {
	certificate, key, servingErr := id.Serving.write(dir, "serving")
	_, accountKey, accountsErr := id.Accounts.write(dir, "accounts")
	tokens := filepath.Join(dir, "tokens.csv")
	return []string{
		"--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", "--secure-port=" + strconv.Itoa(id.Port),
		"--tls-cert-file=" + certificate, "--tls-private-key-file=" + key,
		"--token-auth-file=" + tokens, "--anonymous-auth=false", "--authorization-mode=RBAC",
		"--service-account-issuer=https://kubernetes.default.svc",
		"--service-account-key-file=" + accountKey, "--service-account-signing-key-file=" + accountKey,
		"--service-cluster-ip-range=10.0.0.0/24", "--endpoint-reconciler-type=none",
		"--disable-admission-plugins=ServiceAccount", "--enable-priority-and-fairness=false",
	}, errors.Join(servingErr, accountsErr, atomicfile.WritePrivate(tokens, []byte(id.Token+",admin,admin,system:masters\n")))
}
