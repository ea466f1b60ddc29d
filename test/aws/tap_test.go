//go:build aws

package aws

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/jetway-io/jetway/internal/testing/testbed"
)

// A tap stands before a moto, and notes each request that is not a read. It can
// also deny reads, and withhold the answers to writes.
type tap struct {
	testbed.Moto
	forward http.Handler

	mu     sync.Mutex
	reads  int
	writes []string
	// denied is a text that the body of a read must not hold.
	denied string
	// While withholding is set, a write takes effect and is never answered.
	withholding bool
	withheld    int
}

var readAction = regexp.MustCompile(`^(\w+\.)?(Describe|Get|List)`)

func newTap(t *testing.T, behind testbed.Moto) *tap {
	target, err := url.Parse(behind.URL)
	if err != nil {
		t.Fatal(err)
	}
	forward := httputil.NewSingleHostReverseProxy(target)
	forward.Transport = &http.Transport{}
	tp := &tap{forward: forward}
	server := httptest.NewServer(tp)
	t.Cleanup(server.Close)
	t.Cleanup(server.CloseClientConnections)
	tp.URL = server.URL
	return tp
}

func (tp *tap) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body) // A request that is cut short counts as a write.
	r.Body = io.NopCloser(strings.NewReader(string(body)))
	form, _ := url.ParseQuery(string(body))
	action := form.Get("Action") + r.Header.Get("X-Amz-Target")

	var deny, withhold bool
	tp.locked(func() {
		if r.Method == http.MethodGet || r.Method == http.MethodHead || readAction.MatchString(action) {
			tp.reads++
			deny = tp.denied != "" && strings.Contains(string(body), tp.denied)
		} else {
			tp.writes = append(tp.writes, r.Method+" "+r.URL.Path+" "+action)
			withhold = tp.withholding
		}
	})
	switch {
	case deny:
		// The JSON protocol gives a denial the status 400.
		http.Error(w, `{"__type":"AccessDeniedException","message":"not allowed by any policy"}`, http.StatusBadRequest)
	case withhold:
		tp.forward.ServeHTTP(httptest.NewRecorder(), r)
		tp.locked(func() { tp.withheld++ })
		<-r.Context().Done()
	default:
		tp.forward.ServeHTTP(w, r)
	}
}

func (tp *tap) locked(f func()) {
	tp.mu.Lock()
	defer tp.mu.Unlock()
	f()
}

func (tp *tap) seen() (reads int, writes []string) {
	tp.locked(func() { reads, writes = tp.reads, slices.Clone(tp.writes) })
	return reads, writes
}

// deny denies the reads that mention the text, or none if it is empty.
func (tp *tap) deny(text string) { tp.locked(func() { tp.denied = text }) }

func (tp *tap) withhold(on bool) { tp.locked(func() { tp.withholding = on }) }

// unanswered counts the writes that took effect while answers were withheld.
func (tp *tap) unanswered() (count int) {
	tp.locked(func() { count = tp.withheld })
	return count
}
