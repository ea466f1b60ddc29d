package health

import (
	"testing"

	"github.com/jetway-io/jetway/internal/testing/check"
)

func TestWhoAnErrorBlames(t *testing.T) {
	for text, want := range map[string][2]string{
		"URL: GET http://vault/v1/x\nCode: 429. Errors:":                   {"429", ""},
		"operation error IAM: GetUser, StatusCode: 503, RequestID: 7":      {"503", ""},
		"googleapi: Error 500: backend":                                    {"500", ""},
		"ThrottlingException: Rate exceeded":                               {"ThrottlingException", ""},
		"dial tcp 127.0.0.1:5432: connect: connection refused":             {"connection refused", ""},
		"net/http: TLS handshake timeout":                                  {"handshake timeout", ""},
		"Code: 403. Errors: * permission denied":                           {"", "403"},
		"ExpiredToken: the security token in the request has run out":      {"", "Expired"},
		`pq: PAM authentication failed for user "app"`:                     {"", "authentication failed"},
		"invalid idle_timeout: it must be at most 500":                     {},
		"cannot listen on 127.0.0.1:429, since the role 403 was not found": {},
	} {
		check.Equal(t, text, [2]string{BlamesServer(text), BlamesLogin(text)}, want)
	}
}
