package conversion

import (
	"context"
	"fmt"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/webhook"

	"github.com/jetway-io/jetway/internal/runtime/cluster"
)

// path is the one that the CRDs name.
const path = "/convert"

// A Server says where the webhook listens, and what it converts.
type Server struct {
	Host string
	Port uint16
	// CertsDir holds tls.crt and tls.key, which may be replaced at any time.
	CertsDir string

	Managed []cluster.Definition
	Configs []cluster.Kind
}

// Start returns once the webhook answers. It serves until stop is called, and calls failed if it ends before that.
func (s Server) Start(failed func(error)) (stop func(), err error) {
	server := webhook.NewServer(webhook.Options{Host: s.Host, Port: int(s.Port), CertDir: s.CertsDir})
	server.Register(path, newHandler(s.Managed, s.Configs))
	ctx, cancel := context.WithCancel(context.Background())
	ended := make(chan struct{})
	var failure error
	go func() {
		defer close(ended)
		if err := server.Start(ctx); err != nil {
			failure = fmt.Errorf("cannot serve the conversion webhook with the certificate in %s: %w", s.CertsDir, err)
			failed(failure)
		}
	}()
	stop = func() {
		cancel()
		<-ended
	}
	for answers := server.StartedChecker(); answers(nil) != nil; {
		select {
		case <-ended:
			stop()
			return nil, failure
		case <-time.After(10 * time.Millisecond):
		}
	}
	return stop, nil
}
