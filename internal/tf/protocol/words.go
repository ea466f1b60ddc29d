package protocol

import (
	"regexp"
	"strings"
)

// The protocol has no error codes, so an error's words are all that says what went wrong.
var (
	unavailable = regexp.MustCompile(`(?i)(^|[\s:=(\[])(408|429|5\d\d)($|[\s:,.)\]])|throttl|rate.?(limit|exceeded)|` +
		`too many|slow ?down|timeout|timed out|deadline|unavailable|connection (refused|reset)|no such host|\bEOF\b|internal (server )?error|try (again|later)|` +
		`maximum number of attempts`)
	denied = regexp.MustCompile(`(?i)(^|[\s:=(\[])40[13]($|[\s:,.)\]])|denied|forbidden|unauthori[sz]ed`)
)

const punctuation = " \t\r\n:=,.()[]"

// Unavailable returns the words by which an error says that a server is down, failing or throttling, or "".
func Unavailable(text string) string { return strings.Trim(unavailable.FindString(text), punctuation) }

// Denied returns the words by which an error says that the caller lacks a right, or "".
func Denied(text string) string { return strings.Trim(denied.FindString(text), punctuation) }
