// Package redact removes known secrets from text. All that the runtime says,
// in conditions, events, plans and logs, passes through it.
package redact

import (
	"encoding/base64"
	"encoding/json"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/jetway-io/jetway/internal/resource/convert"
)

const (
	// Shorter values are so common in any text that hiding them hides nothing.
	minLength = 3
	// A shorter secret, like one that is a plain word, is hidden only where it
	// stands as a word of its own.
	minInfixLength = 8
)

// A Redactor hides a set of secrets. The zero value hides nothing. It is not
// safe for concurrent use.
type Redactor struct {
	secrets []string
	// forms holds the spellings of secrets[:spelled]. They are worked out only
	// when there is something to redact, which a steady poll never has.
	forms   []string
	spelled int
}

// Add makes more values secret.
func (r *Redactor) Add(secrets ...string) {
	for _, s := range secrets {
		if len(s) >= minLength && !slices.Contains(r.secrets, s) {
			r.secrets = append(r.secrets, s)
		}
	}
}

// Secrets returns the values that have been added.
func (r *Redactor) Secrets() []string { return slices.Clip(r.secrets) }

// Reveals reports whether text holds a secret.
func (r *Redactor) Reveals(text string) bool { return len(r.find(text, nil)) > 0 }

// String returns text with each secret masked.
func (r *Redactor) String(text string) string { return mask(text, r.find(text, nil)) }

// Excerpt is String, cut to about limit bytes. The cut comes second, since a
// secret that is cut short would not be found.
func (r *Redactor) Excerpt(text string, limit int) string {
	if text = r.String(text); len(text) <= limit {
		return text
	}
	for limit > 0 && !utf8.RuneStart(text[limit]) {
		limit--
	}
	return text[:limit] + "..."
}

type span struct{ start, end int }

// spell works out the forms of the secrets that have been added since its last call, and returns those.
func (r *Redactor) spell() []string {
	known := len(r.forms)
	for ; r.spelled < len(r.secrets); r.spelled++ {
		r.forms = append(r.forms, spellings(r.secrets[r.spelled])...)
	}
	return r.forms[known:]
}

func (r *Redactor) find(text string, found []span) []span {
	r.spell()
	for _, form := range r.forms {
		for from := 0; ; {
			i := strings.Index(text[from:], form)
			if i < 0 {
				break
			}
			s := span{from + i, from + i + len(form)}
			if reveals(text, s) {
				found = append(found, s)
			}
			from = s.start + 1
		}
	}
	return found
}

// spellings returns the forms in which programs print a value.
func spellings(secret string) []string {
	forms := []string{secret, strings.TrimSpace(secret), url.QueryEscape(secret), url.PathEscape(secret)}
	if len(secret) >= minInfixLength {
		forms = append(forms, base64.RawStdEncoding.EncodeToString([]byte(secret)))
	}
	// Messages are wrapped and logs are split, so each line counts by itself.
	for line := range strings.Lines(secret) {
		if line = strings.TrimSpace(line); len(line) >= minInfixLength {
			forms = append(forms, line)
		}
	}
	// A quoted value in a JSON log line has been escaped twice.
	for range 2 {
		forms = distinct(forms)
		for _, form := range forms {
			asJSON, _ := json.Marshal(form) // A string always encodes.
			asGo := strconv.Quote(form)
			forms = append(forms, string(asJSON[1:len(asJSON)-1]), asGo[1:len(asGo)-1])
		}
	}
	return slices.Clone(slices.DeleteFunc(distinct(forms), func(f string) bool { return len(f) < minLength }))
}

func distinct(forms []string) []string {
	slices.Sort(forms)
	return slices.Compact(forms)
}

// reveals reports whether a span that holds a form gives a secret away.
func reveals(text string, s span) bool { return !wordlike(text[s.start:s.end]) || standsAlone(text, s) }

// wordlike reports whether s could well occur in text by chance.
func wordlike(s string) bool {
	return len(s) < minInfixLength || !strings.ContainsFunc(s, func(c rune) bool { return c < 'a' || c > 'z' })
}

func standsAlone(text string, s span) bool {
	afterEscape := s.start >= 2 && text[s.start-2] == '\\'
	return (s.start == 0 || afterEscape || !alphanumeric(text[s.start-1])) &&
		(s.end == len(text) || !alphanumeric(text[s.end]))
}

func alphanumeric(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9'
}

// mask replaces the spans, which may overlap.
func mask(text string, spans []span) string {
	if len(spans) == 0 {
		return text
	}
	slices.SortFunc(spans, func(a, b span) int { return a.start - b.start })
	var b strings.Builder
	done := 0
	for _, s := range spans {
		if s.start >= done {
			b.WriteString(text[done:s.start])
			b.WriteString(convert.Masked)
		}
		done = max(done, s.end)
	}
	b.WriteString(text[done:])
	return b.String()
}
