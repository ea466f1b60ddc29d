package download_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"testing"
	"time"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/tool/download"
)

func get(t *testing.T, patience time.Duration, handler http.HandlerFunc) (body string, err error) {
	server := httptest.NewServer(handler)
	defer server.Close()
	source, err := url.Parse(server.URL + "/a.tar.gz?token=hidden")
	check.Must(t, err)
	err = download.Get(t.Context(), source, patience, func(r io.Reader) error {
		content, err := io.ReadAll(r)
		body = string(content)
		return err
	})
	return body, err
}

func TestASilentServerIsGivenUp(t *testing.T) {
	for name, handler := range map[string]http.HandlerFunc{
		"before its answer": func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() },
		"in the middle of it": func(w http.ResponseWriter, r *http.Request) {
			_, _ = io.WriteString(w, "half")
			_ = http.NewResponseController(w).Flush()
			<-r.Context().Done()
		},
	} {
		const want = "the server was silent for 200ms"
		if _, err := get(t, 200*time.Millisecond, handler); err == nil || err.Error() != want {
			t.Errorf("%s: got %v, want %q", name, err, want)
		}
	}
}

func TestAnArchiveArrivesAsItIsStored(t *testing.T) {
	body, err := get(t, time.Hour, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Encoding", "gzip")
		_, _ = io.WriteString(w, "still zipped")
	})
	check.Must(t, err)
	check.Equal(t, "the body", body, "still zipped")
}
