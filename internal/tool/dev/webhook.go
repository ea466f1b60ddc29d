package dev

import (
	"slices"
	"strconv"

	"github.com/jetway-io/jetway/internal/generator/lock"
	"github.com/jetway-io/jetway/internal/tool/controlplane"
	"github.com/jetway-io/jetway/internal/tool/process"
)

// vary reports whether any of the fields, at any depth, differs between versions.
func vary(fields lock.Fields) bool {
	return slices.ContainsFunc(fields, func(f *lock.Field) bool { return len(f.Variants) > 0 || vary(f.Fields) })
}

// prepareWebhook gives the provider a certificate and a port to convert on, and has it point the CRDs there.
// Both stay the same when it restarts.
func (env *Environment) prepareWebhook(api *API) error {
	if !api.converts || env.webhookFlags != nil {
		return nil
	}
	port, err := process.FreePort()
	if err != nil {
		return err
	}
	certificates := env.path("webhook")
	if err := controlplane.WriteLoopbackCertificate(certificates); err != nil {
		return err
	}
	env.webhookFlags = []string{
		"--certs-dir=" + certificates, "--webhook-host=127.0.0.1", "--webhook-port=" + strconv.Itoa(port), "--webhook-url=https://" + process.Loopback(port),
	}
	if env.plane == nil {
		env.Logf("Some kinds convert between versions through %s. An API server that cannot reach that serves only their stored versions.", process.Loopback(port))
	}
	return nil
}
