package conversion

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/jetway-io/jetway/internal/runtime/cluster"
	"github.com/jetway-io/jetway/internal/testing/check"
)

func TestReviews(t *testing.T) {
	h := newHandler(nil, []cluster.Kind{{GroupVersionKind: schema.GroupVersionKind{Group: "example.org", Kind: "ProviderConfig"}}})
	review := func(object string) string {
		return `{"request":{"uid":"u","desiredAPIVersion":"example.org/v2","objects":[` + object + `]}}`
	}
	for purpose, c := range map[string]struct {
		body   string
		status int
		want   string
	}{
		"versions that are alike differ only in name": {
			review(`{"apiVersion":"example.org/v1","kind":"ProviderConfig","n":9007199254740993}`), http.StatusOK,
			`"uid":"u","convertedObjects":[{"apiVersion":"example.org/v2","kind":"ProviderConfig","n":9007199254740993}]`,
		},
		"another provider's kind is refused": {review(`{"apiVersion":"example.org/v1","kind":"Other"}`), http.StatusOK, `"Failure","message":"this provider does not convert Other.example.org`},
		"so is what is no object":            {review(`[]`), http.StatusOK, `"Failure","message":"the request holds something that is no object`},
		"a review needs a request":           {`{}`, http.StatusBadRequest, "holds no request"},
		"a body must be JSON":                {`<`, http.StatusBadRequest, "cannot read the ConversionReview"},
	} {
		answer := httptest.NewRecorder()
		h.ServeHTTP(answer, httptest.NewRequest(http.MethodPost, path, strings.NewReader(c.body)))
		if answer.Code != c.status || !strings.Contains(answer.Body.String(), c.want) {
			t.Errorf("%s: got %d %s, want %d and %s", purpose, answer.Code, answer.Body, c.status, c.want)
		}
	}
}

func TestAMissingCertificateIsNamed(t *testing.T) {
	dir := t.TempDir()
	_, err := Server{Host: "127.0.0.1", Port: 1, CertsDir: dir}.Start(func(error) {})
	check.Equal(t, "whether the error names the file", err != nil && strings.Contains(err.Error(), dir+"/tls.crt"), true)
}
