package health

import (
	"regexp"
	"strings"
)

// The plugin protocol has no error codes, so an error's words are all that says who is at fault. An
// error may also quote an argument or a limit, so a number counts only where it reads as a status.
var (
	server = words(`408|429|50[0234]`, `throttl\w*|rate.?(?:limit|exceeded)|too many (?:requests|connections|clients)|slow ?down|timed out|`+
		`(?:i/o|handshake|gateway|client|request)[ .]?timeout|deadline exceeded|unavailable|connection (?:refused|reset)|no such host|unreachable|`+
		`no route to host|\bEOF\b|internal server error|bad gateway|try (?:again )?later|maximum number of attempts`)
	login = words(`40[13]`, `denied|forbidden|unauthori[sz]ed|unauthenticated|authentication failed|expired|(?:invalid|bad) (?:\w+ )?(?:token|credentials?)`)
)

func words(codes, phrases string) *regexp.Regexp {
	return regexp.MustCompile(`(?i)(?:^|: |(?:code|status|error|http|response)\W{1,3})(` + codes + `)\b|(` + phrases + `)`)
}

func find(words *regexp.Regexp, text string) string {
	if match := words.FindStringSubmatch(text); match != nil {
		return strings.Join(match[1:], "")
	}
	return ""
}

// BlamesServer returns the words by which an error says that a server is down, failing or throttling, or "".
func BlamesServer(text string) string { return find(server, text) }

// BlamesLogin returns the words by which an error says that a login is no good, or "".
func BlamesLogin(text string) string { return find(login, text) }
