package redact_test

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/jetway-io/jetway/internal/runtime/redact"
)

func TestEverySpellingIsMasked(t *testing.T) {
	const secret = "p@ss \"w<rd\\ZQZQ\nsecond-line-ZQZQ\n"
	asJSON := func(s string) string {
		data, _ := json.Marshal(s)
		return string(data)
	}
	var r redact.Redactor
	r.Add(secret)
	for name, text := range map[string]string{
		"plain":                secret,
		"quoted by Go":         fmt.Sprintf("%q", secret),
		"in JSON":              asJSON(secret),
		"quoted in a JSON log": asJSON(fmt.Sprintf("%q", secret)),
		"in a URL":             url.QueryEscape(secret),
		"trimmed":              strings.TrimSpace(secret),
		"one line of it":       "second-line-ZQZQ",
		"in base64":            base64.StdEncoding.EncodeToString([]byte(secret)),
	} {
		got := r.String("before " + text + " after")
		if strings.Contains(got, "ZQZQ") || !strings.Contains(got, "(sensitive)") ||
			!strings.HasPrefix(got, "before ") || !strings.HasSuffix(got, " after") {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestMaskingLeavesOtherTextAlone(t *testing.T) {
	for _, c := range []struct {
		why, text, want string
		secrets         []string
	}{
		{"a word is not hidden inside others", "postgresql_role as postgres", "postgresql_role as (sensitive)", []string{"postgres"}},
		{"a real secret is", "xs3cr3t-valuex", "x(sensitive)x", []string{"s3cr3t-value"}},
		{"overlapping secrets leave no piece", "abcd-1234-wxyz!", "(sensitive)!", []string{"abcd-1234", "1234-wxyz"}},
		{"a word after an escape stands alone", `a\nhunter2`, `a\n(sensitive)`, []string{"hunter2"}},
		{"empty and tiny values hide nothing", "a 1 b", "a 1 b", []string{"", "1", "   "}},
	} {
		var r redact.Redactor
		if r.Add(c.secrets...); r.String(c.text) != c.want {
			t.Errorf("%s: got %q, want %q", c.why, r.String(c.text), c.want)
		}
	}
}

func TestTheLogHidesCurrentAndRecentSecretsOfAllOwners(t *testing.T) {
	var out strings.Builder
	log := redact.NewLog(&out)
	log.Hide("other", []string{"other-secret"})
	log.Hide("gone", []string{"gone-secret"})
	log.Forget("gone")
	for i := range 100 {
		log.Hide("rotating", []string{fmt.Sprintf("secret-%03d", i), "kept-secret"})
	}
	fmt.Fprint(log, "other-secret kept-secret secret-099 secret-098 secret-000 gone-secret")
	if want := "(sensitive) (sensitive) (sensitive) (sensitive) secret-000 gone-secret"; out.String() != want {
		t.Errorf("got %q, want %q", out.String(), want)
	}
}
