package controlplane

import (
	"crypto/subtle"
	"crypto/tls"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"time"

	"k8s.io/client-go/rest"

	"github.com/jetway-io/jetway/internal/tool/process"
)

// A Front takes the administrator's requests in place of the API server, which is next.
type Front func(w http.ResponseWriter, r *http.Request, next http.Handler)

// newFrontServer returns the server for id's address. It adds no credentials, so the API server judges every request.
func newFrontServer(front Front, id, behind *Identity) (*http.Server, error) {
	certificate, err := tls.X509KeyPair(id.Serving.Certificate, id.Serving.Key)
	if err != nil {
		return nil, err
	}
	config := rest.AnonymousClientConfig(behind.Config())
	transport, err := rest.TransportFor(config)
	if err != nil {
		return nil, err
	}
	target, err := url.Parse(config.Host)
	if err != nil {
		return nil, err
	}
	quiet := log.New(io.Discard, "", 0) // A watch that its client ends counts as an error.
	next := &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(target) }, Transport: transport, FlushInterval: -1, ErrorLog: quiet}
	return &http.Server{
		TLSConfig: &tls.Config{Certificates: []tls.Certificate{certificate}}, ErrorLog: quiet, ReadHeaderTimeout: time.Minute,
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")), []byte("Bearer "+id.Token)) == 1 {
				front(w, r, next)
			} else {
				next.ServeHTTP(w, r)
			}
		}),
	}, nil
}

// startFront takes id's port, and returns the identity for the API server behind it.
func (c *ControlPlane) startFront(id *Identity) (behind *Identity, err error) {
	listener, err := net.Listen("tcp", process.Loopback(id.Port))
	if err != nil {
		return nil, err
	}
	behind, c.Direct = new(*id), filepath.Join(c.opts.Data, "direct.kubeconfig")
	if behind.Port, err = process.FreePort(); err == nil {
		c.front, err = newFrontServer(c.opts.Front, id, behind)
	}
	if err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	go func() {
		if err := c.front.ServeTLS(listener, "", ""); !c.stopping.Load() {
			c.fail(err)
		}
	}()
	return behind, nil
}
