package process

import (
	"errors"
	"math/rand/v2"
	"net"
	"strconv"
	"sync"
)

var givenPorts sync.Map

// FreePort returns an unused port on 127.0.0.1. It lies below the kernel's
// ephemeral range, so that no client takes it while its server is down.
func FreePort() (int, error) {
	for range 100 {
		port := 10000 + rand.IntN(22000)
		if _, given := givenPorts.LoadOrStore(port, true); !given && IsFree(port) {
			return port, nil
		}
	}
	return 0, errors.New("found no free port on 127.0.0.1")
}

// IsFree reports whether a server could listen on a port of 127.0.0.1.
func IsFree(port int) bool {
	l, err := net.Listen("tcp", Loopback(port))
	return err == nil && l.Close() == nil
}

// Loopback returns the address of a port on 127.0.0.1.
func Loopback(port int) string { return net.JoinHostPort("127.0.0.1", strconv.Itoa(port)) }
