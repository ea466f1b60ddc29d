package fakeapi

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"strconv"
)

// watch streams the events that follow the request's resource version, until the request ends.
func (s *Server) watch(r *http.Request, resource string) io.ReadCloser {
	next, _ := strconv.Atoi(r.URL.Query().Get("resourceVersion")) // Without one, all events are sent.
	body, w := io.Pipe()
	context.AfterFunc(r.Context(), func() {
		w.Close()
		s.mu.Lock()
		defer s.mu.Unlock()
		s.changed.Broadcast()
	})
	go func() {
		for ; ; next++ {
			e, ok := s.awaitEvent(r.Context(), next)
			if !ok || selects(r, resource, e.Object) && json.NewEncoder(w).Encode(event{e.Type, view(r, e.Object)}) != nil {
				return
			}
		}
	}()
	return body
}

func (s *Server) awaitEvent(ctx context.Context, i int) (event, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for ; ctx.Err() == nil; s.changed.Wait() {
		if !s.paused && i < len(s.events) {
			return s.events[i], true
		}
	}
	return event{}, false
}
