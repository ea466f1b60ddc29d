//go:build chaos

package chaos

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"

	"github.com/jetway-io/jetway/internal/testing/faults/outside"
)

// A gateway stands in front of an outside system, and misbehaves in its name.
// Behind it, a create overwrites whatever has its ID.
type gateway struct {
	out *outside.Server
	url string

	mu    sync.Mutex
	token string
	// status, if set, answers every call.
	status int
	// singles each answer one call.
	singles []single
	// replica, if set, answers reads.
	replica *outside.Server
	struck  map[string]int
}

// A single is a status for the next call about an ID, or about any if that is empty.
type single struct {
	status int
	id     string
}

// The names under which a gateway counts the calls that it has struck.
const (
	staleRead = "stale reads"
	oldToken  = "calls refused for an old credential"
)

func inSpell(status int) string { return fmt.Sprintf("calls that got a %d in a spell", status) }
func singly(status int) string  { return fmt.Sprintf("calls that got a single %d", status) }

func startGateway(t *testing.T) *gateway {
	g := &gateway{out: &outside.Server{}, struck: map[string]int{}}
	g.out.Upsert()
	server := httptest.NewServer(g)
	t.Cleanup(func() {
		_ = server.Listener.Close()
		server.CloseClientConnections()
		server.Close()
	})
	g.url = server.URL
	return g
}

// with reads or changes the gateway's fields.
func (g *gateway) with(f func()) {
	g.mu.Lock()
	defer g.mu.Unlock()
	f()
}

func (g *gateway) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var call outside.Call
	body, err := io.ReadAll(r.Body)
	if err == nil {
		err = json.Unmarshal(body, &call)
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}

	server, status := g.route(call)
	if server == nil {
		var reply struct{ Error string }
		// A Terraform provider takes a 404 to a read or a delete to mean that the thing is gone.
		if status != http.StatusNotFound || call.Op != outside.Read && call.Op != outside.Delete {
			reply.Error = fmt.Sprint(status, " ", http.StatusText(status))
		}
		w.WriteHeader(status)
		_ = json.NewEncoder(w).Encode(reply) // The caller may be dead.
		return
	}
	r.Body = io.NopCloser(bytes.NewReader(body))
	server.ServeHTTP(w, r)
}

// route returns the server that is to answer a call, or else the status that it gets.
func (g *gateway) route(call outside.Call) (*outside.Server, int) {
	g.mu.Lock()
	defer g.mu.Unlock()
	next := slices.IndexFunc(g.singles, func(s single) bool { return s.id == "" || s.id == call.Thing.ID })
	switch {
	case call.Op == outside.Configure:
		// A plugin that could not start would keep the faults from a restarted provider.
	case call.Token != g.token:
		g.struck[oldToken]++
		return nil, http.StatusForbidden
	case g.status != 0:
		g.struck[inSpell(g.status)]++
		return nil, g.status
	case next >= 0:
		status := g.singles[next].status
		g.singles = slices.Delete(g.singles, next, next+1)
		g.struck[singly(status)]++
		return nil, status
	case g.replica != nil && call.Op == outside.Read:
		g.struck[staleRead]++
		return g.replica, 0
	}
	return g.out, 0
}
