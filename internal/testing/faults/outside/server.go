package outside

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"time"
)

// A Fault makes matching calls misbehave.
type Fault struct {
	// Op limits the fault to one kind of call.
	Op Op
	// Name limits the fault to the things of that name.
	Name string
	// Times limits the fault to that many calls.
	Times int
	// AfterEffect lets the call take effect before the fault strikes.
	AfterEffect bool

	// Hold keeps the call waiting until the fault is lifted, and Delay for that
	// long. A call whose caller goes away meanwhile is dropped.
	Hold  bool
	Delay time.Duration
	// Error fails the call with this text. With Panic, the plugin panics with it.
	Error string
	Panic bool
	// Blank answers as if there were no such thing.
	Blank bool
}

// An Injection is a fault in force.
type Injection struct {
	fault  Fault
	server *Server
	lifted chan struct{}
	hits   int
}

// Hits counts the calls that the fault has struck.
func (i *Injection) Hits() int {
	i.server.mu.Lock()
	defer i.server.mu.Unlock()
	return i.hits
}

// Lift ends the fault, and lets held calls go on.
func (i *Injection) Lift() {
	i.server.mu.Lock()
	defer i.server.mu.Unlock()
	if n := slices.Index(i.server.faults, i); n >= 0 {
		i.server.faults = slices.Delete(i.server.faults, n, n+1)
		close(i.lifted)
	}
}

// A Server is the outside system. The zero value is empty, and accepts any token.
type Server struct {
	mu        sync.Mutex
	things    []Thing
	lastID    int
	calls     []Call
	faults    []*Injection
	token     string
	upsert    bool
	normalise func(*Thing)
	writing   map[string]int
	overlaps  []string
	// logins holds when each process was configured. One from before revoked, or older than loginLife, is refused.
	logins    map[int]time.Time
	revoked   time.Time
	loginLife time.Duration
}

// Inject puts a fault in force.
func (s *Server) Inject(f Fault) *Injection {
	s.mu.Lock()
	defer s.mu.Unlock()
	i := &Injection{fault: f, server: s, lifted: make(chan struct{})}
	s.faults = append(s.faults, i)
	return i
}

// RequireToken makes the server refuse new calls with any other token.
func (s *Server) RequireToken(token string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.token = token
}

// ExpireLogins makes the server refuse the processes that have been configured so far.
func (s *Server) ExpireLogins() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.revoked = time.Now()
}

// LimitLogins makes the server refuse each process this long after it was configured.
func (s *Server) LimitLogins(life time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.loginLife = life
}

func (s *Server) loginExpired(call Call) bool {
	if call.Op == Configure {
		if s.logins == nil {
			s.logins = map[int]time.Time{}
		}
		s.logins[call.PID] = time.Now()
	}
	at := s.logins[call.PID]
	return at.Before(s.revoked) || s.loginLife > 0 && time.Since(at) > s.loginLife
}

// Upsert makes a create overwrite the thing that has its ID, and not fail.
func (s *Server) Upsert() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.upsert = true
}

// Normalise makes the server rewrite whatever it is asked to store.
func (s *Server) Normalise(f func(*Thing)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.normalise = f
}

// Things returns the things of a name. Names need not be unique, so a second
// create shows as a second thing.
func (s *Server) Things(name string) []Thing {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.things), func(t Thing) bool { return t.Name != name })
}

// Add stores a thing behind Jetway's back, and returns it with its ID.
func (s *Server) Add(t Thing) Thing {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.add(t)
}

// Edit changes the things of a name behind Jetway's back.
func (s *Server) Edit(name string, edit func(*Thing)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for i := range s.things {
		if s.things[i].Name == name {
			edit(&s.things[i])
		}
	}
}

// Remove deletes the things of a name behind Jetway's back.
func (s *Server) Remove(name string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.things = slices.DeleteFunc(s.things, func(t Thing) bool { return t.Name == name })
}

// Calls returns the calls that have arrived, whatever became of them. A kind and
// a name each limit them, unless they are empty.
func (s *Server) Calls(op Op, name string) []Call {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.calls), func(c Call) bool {
		return op != "" && c.Op != op || name != "" && c.Thing.Name != name
	})
}

// Writing counts the creates, updates and deletes that have not been answered yet.
func (s *Server) Writing() (calls int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, n := range s.writing {
		calls += n
	}
	return calls
}

// Overlaps names the things that were written by two calls at once.
func (s *Server) Overlaps() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.overlaps)
}

// ServeHTTP answers one [Call].
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var call Call
	body, err := io.ReadAll(r.Body) // To the end, or the caller's death goes unnoticed.
	if err == nil {
		err = json.Unmarshal(body, &call)
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	_ = json.NewEncoder(w).Encode(s.serve(r.Context(), call)) // The caller may be dead.
}

func (s *Server) serve(ctx context.Context, call Call) reply {
	s.mu.Lock()
	defer s.mu.Unlock()
	if i := s.find(call.Thing); i >= 0 && call.Thing.Name == "" {
		call.Thing.Name = s.things[i].Name
	}
	s.calls = append(s.calls, call)
	if s.token != "" && call.Token != s.token {
		return reply{Error: fmt.Sprintf("the token %q is not valid", call.Token)}
	}
	if s.loginExpired(call) {
		return reply{Error: "403: the login has expired"}
	}
	if name := call.Thing.Name; call.Op != Read && call.Op != List && call.Op != Configure {
		if s.writing == nil {
			s.writing = map[string]int{}
		}
		if s.writing[name]++; s.writing[name] > 1 {
			s.overlaps = append(s.overlaps, name)
		}
		defer func() { s.writing[name]-- }()
	}

	var r reply
	if blank := s.strike(ctx, call, false, &r); r.Error == "" && !blank {
		r = s.perform(call)
		s.strike(ctx, call, true, &r)
	}
	return r
}

// strike applies the faults of one phase. It releases the lock while it waits.
func (s *Server) strike(ctx context.Context, call Call, afterEffect bool, r *reply) (blank bool) {
	for _, i := range slices.Clone(s.faults) {
		f := i.fault
		if f.Op != "" && f.Op != call.Op || f.AfterEffect != afterEffect || f.Name != "" && f.Name != call.Thing.Name || f.Times > 0 && i.hits == f.Times {
			continue
		}
		i.hits++
		var delay <-chan time.Time
		if !f.Hold {
			delay = time.After(f.Delay)
		}
		s.mu.Unlock()
		select {
		case <-delay:
		case <-i.lifted:
		case <-ctx.Done():
		}
		s.mu.Lock()
		switch {
		case ctx.Err() != nil:
			r.Error = "the caller went away"
		case f.Error != "":
			r.Error, r.Panic = f.Error, f.Panic
		case f.Blank:
			r.Thing, blank = nil, true
		}
	}
	return blank
}

func (s *Server) find(want Thing) int {
	return slices.IndexFunc(s.things, func(t Thing) bool {
		return t.ID == want.ID || want.ID == "" && t.Name == want.Name
	})
}

func (s *Server) add(t Thing) Thing {
	if t.ID == "" {
		s.lastID++
		t.ID = strconv.Itoa(1000 + s.lastID)
	}
	if t.Size == nil {
		t.Size = new(int64(1))
	}
	t.Token = "token-" + rand.Text()
	s.things = append(s.things, t)
	return t
}

func (s *Server) perform(call Call) reply {
	t, i := call.Thing, s.find(call.Thing)
	if s.normalise != nil && (call.Op == Create || call.Op == Update) {
		s.normalise(&t)
	}
	switch {
	case call.Op == Configure:
		return reply{}
	case call.Op == List:
		var listed []Thing
		for _, other := range s.things {
			if t.Zone == "" || other.Zone == t.Zone {
				listed = append(listed, Thing{ID: other.ID, Name: other.Name})
			}
		}
		return reply{Things: listed}
	case call.Op == Create && t.ID != "" && i >= 0:
		if !s.upsert {
			return reply{Error: t.ID + " already exists"}
		}
		s.things = slices.Delete(s.things, i, i+1)
		fallthrough
	case call.Op == Create:
		t = s.add(t)
		return reply{Thing: &t}
	case t.ID == "" && t.Name == "":
		return reply{Error: "the ID is empty"}
	case i < 0 && call.Op == Update:
		return reply{Error: t.ID + " does not exist"}
	case i < 0:
		return reply{}
	case call.Op == Delete:
		s.things = slices.Delete(s.things, i, i+1)
		return reply{}
	case call.Op == Update:
		old := s.things[i]
		if t.Zone != old.Zone {
			return reply{Error: "the zone cannot be changed"}
		}
		if t.Size == nil {
			t.Size = old.Size
		}
		if t.Ports == nil {
			t.Ports = old.Ports
		}
		t.ID, t.Token = old.ID, old.Token
		s.things[i] = t
	}
	t = s.things[i]
	t.Password, t.Key, t.Token = "", "", ""
	return reply{Thing: &t}
}
