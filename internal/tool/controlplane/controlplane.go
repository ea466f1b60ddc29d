// Package controlplane runs etcd and kube-apiserver on loopback, with their data
// in a folder that outlives them.
//
// The data includes Secrets, and any user of the machine can reach loopback. So
// the API server demands a token, and etcd a client certificate.
package controlplane

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/jetway-io/jetway/internal/tool/atomicfile"
	"github.com/jetway-io/jetway/internal/tool/process"
)

const (
	startTimeout = 5 * time.Minute
	// stopGrace is short because a kill loses nothing: etcd has synced all that it acknowledged.
	stopGrace = 3 * time.Second
)

// Options say where a control plane keeps its files. The paths are absolute.
type Options struct {
	// Data receives etcd's data and the credentials, and Logs a log for each program.
	Data, Logs string
	// Programs holds the paths of Etcd and APIServer.
	Programs map[Program]string
	Progress io.Writer
	// Front, if set, stands between Kubeconfig and the API server.
	Front Front
}

// A ControlPlane is the running programs.
type ControlPlane struct {
	// Kubeconfig is the path of the administrator's kubeconfig. Its content is the
	// same in every run, unless another program has taken the port.
	Kubeconfig string
	// Direct is the path of a kubeconfig that passes by the Front, and is good for this run.
	Direct string

	front     *http.Server
	opts      Options
	processes []*process.Process
	failed    chan error
	stopping  atomic.Bool
}

// Start returns once the API server is ready.
func Start(ctx context.Context, opts Options) (*ControlPlane, error) {
	c := &ControlPlane{Kubeconfig: filepath.Join(opts.Data, "kubeconfig"), opts: opts, failed: make(chan error, 1)}
	if err := c.start(ctx); err != nil {
		c.Stop()
		return nil, err
	}
	return c, nil
}

func (c *ControlPlane) start(ctx context.Context) error {
	if err := os.MkdirAll(c.opts.Data, 0o700); err != nil {
		return err
	}
	id, moved, err := loadIdentity(c.opts.Data)
	if err != nil {
		return err
	}
	if moved {
		fmt.Fprintf(c.opts.Progress, "Another program has the API server's port, so it moves to %d. Older copies of the kubeconfig will not work.\n", id.Port)
	}
	server := id
	if c.Direct = c.Kubeconfig; c.opts.Front != nil {
		if server, err = c.startFront(id); err != nil {
			return err
		}
	}
	etcdFlags, err := c.startEtcd()
	if err != nil {
		return err
	}
	flags, err := server.APIServerFlags(c.opts.Data)
	if err != nil {
		return err
	}
	apiServer, err := c.run(c.fail, c.opts.Programs[APIServer], append(flags, etcdFlags...)...)
	if err != nil {
		return err
	}

	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	ready := make(chan error, 1)
	go func() { ready <- apiServer.Await(ctx, server.Ready) }()
	select {
	case err = <-ready:
	case err = <-c.failed:
	}
	if err != nil {
		return err
	}
	for path, to := range map[string]*Identity{c.Kubeconfig: id, c.Direct: server} {
		kubeconfig, err := to.Kubeconfig("")
		if err != nil {
			return err
		}
		if err := atomicfile.WritePrivate(path, kubeconfig); err != nil {
			return err
		}
	}
	return nil
}

// startEtcd returns the flags with which the API server reaches it.
func (c *ControlPlane) startEtcd() ([]string, error) {
	clientPort, clientErr := process.FreePort()
	peerPort, peerErr := process.FreePort()
	pair, err := newKeyPair("etcd")
	if err := errors.Join(clientErr, peerErr, err); err != nil {
		return nil, err
	}
	certificate, key, err := pair.write(c.opts.Data, "etcd")
	if err != nil {
		return nil, err
	}
	client, peer := "https://"+process.Loopback(clientPort), "https://"+process.Loopback(peerPort)
	_, err = c.run(c.fail, c.opts.Programs[Etcd], "--data-dir="+filepath.Join(c.opts.Data, "etcd"),
		"--listen-client-urls="+client, "--advertise-client-urls="+client,
		"--client-cert-auth", "--trusted-ca-file="+certificate, "--cert-file="+certificate, "--key-file="+key,
		"--listen-peer-urls="+peer, "--initial-advertise-peer-urls="+peer, "--initial-cluster=default="+peer,
		"--peer-client-cert-auth", "--peer-trusted-ca-file="+certificate, "--peer-cert-file="+certificate, "--peer-key-file="+key)
	return []string{"--etcd-servers=" + client, "--etcd-cafile=" + certificate, "--etcd-certfile=" + certificate, "--etcd-keyfile=" + key}, err
}

// ControllerManagerFlags make kube-controller-manager collect garbage and empty
// deleted namespaces, and listen on nothing.
func ControllerManagerFlags(kubeconfig string) []string {
	return []string{"--kubeconfig=" + kubeconfig, "--secure-port=0", "--leader-elect=false", "--controllers=namespace,garbagecollector"}
}

// StartControllers runs kube-controller-manager, if it is at hand.
func (c *ControlPlane) StartControllers() (found bool, err error) {
	program := ControllerManager.Find()
	if program == "" {
		return false, nil
	}
	// Resources do not depend on it, so its end must not cut off their changes.
	_, err = c.run(func(err error) {
		fmt.Fprintf(c.opts.Progress, "%v\nUntil the next start, owner references do nothing, and a deleted namespace stays Terminating.\n", err)
	}, program, ControllerManagerFlags(c.Direct)...)
	return true, err
}

// run calls exited if the program ends before Stop.
func (c *ControlPlane) run(exited func(error), program string, args ...string) (*process.Process, error) {
	cmd := exec.Command(program, args...)
	// etcd takes any flag from a variable, and all that these programs call is on loopback.
	cmd.Env = slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(strings.ToUpper(entry), "=")
		return strings.HasPrefix(name, "ETCD_") && name != "ETCD_UNSUPPORTED_ARCH" || strings.HasSuffix(name, "_PROXY")
	})
	p, err := process.Start(cmd, filepath.Join(c.opts.Logs, filepath.Base(program)+".log"))
	if err != nil {
		return nil, err
	}
	c.processes = append(c.processes, p)
	go func() {
		<-p.Done()
		if !c.stopping.Load() {
			exited(p.Failure())
		}
	}()
	return p, nil
}

func (c *ControlPlane) fail(err error) {
	select {
	case c.failed <- err:
	default:
	}
}

// Failed delivers the failure of etcd or the API server, whichever exits first.
func (c *ControlPlane) Failed() <-chan error { return c.failed }

// Stop stops the programs, the last started first.
func (c *ControlPlane) Stop() {
	c.stopping.Store(true)
	if c.front != nil {
		c.front.Close()
	}
	for _, p := range slices.Backward(c.processes) {
		_ = p.Stop(stopGrace) // Some end by the signal, and their data is safe either way.
	}
}
