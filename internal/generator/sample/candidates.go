package sample

import (
	"encoding/base64"
	"regexp"
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"

	"github.com/jetway-io/jetway/internal/generator/providerdocs"
	"github.com/jetway-io/jetway/internal/tf/schema"
)

var (
	// listed finds the start of the values in a message such as `expected x to be one of ["a" "b"], got c`.
	listed     = regexp.MustCompile(`(?i)(?:one of|valid values|allowed values|either|must be|to be)\b(?: are)?(?: the following)?:? *(.*)`)
	word       = regexp.MustCompile(`[\w][\w.:/*+-]*`)
	quotedWord = regexp.MustCompile("[`\"']([^`\"'\\s]+)[`\"']")
	itemPath   = regexp.MustCompile(`\b[a-z][\w.]*(?:\.\d+\b|\[\d+\]\.)[\w.]*`)
	number     = regexp.MustCompile(`-?\b\d+(?:\.\d+)?\b`)
	// An expression is quoted as Go does it, or else is bare and starts with an anchor.
	quotedExpression = regexp.MustCompile(`"(?:[^"\\]|\\.)*[\[^$|](?:[^"\\]|\\.)*"`)
	bareExpression   = regexp.MustCompile(`\(?\^\S*\$\)?|\^\S+|\S*\[\S+\]\S*`)
	affix            = regexp.MustCompile("(?i)\\b(?:begin|start|end)(?:s|ing)? with:? [`\"']?([\\w:/.-]+)|\\b(?:prefix|suffix)(?:ed with)?:? [`\"']([\\w:/.-]+)")
)

// forms are the shapes that validators commonly ask for.
var forms = []string{
	"example", "123456789012", "{}", "00000000-0000-4000-8000-000000000000", "https://example.com", "example.com", "example@example.com",
	"10.0.0.0/16", "10.0.0.1", "2001:db8::/56", "2030-01-01T00:00:00Z", "2030-01-01", "1h", "60s", "PT1H", "01:00", "1", "1.0.0", "/example", "example/example",
	"EXAMPLE", "Example", "example_1", "US", "en-US", "true", "[]", "+15555550100", base64.StdEncoding.EncodeToString([]byte("example")), certificate,
}

// maxListed is how many values of one list are tried.
const maxListed = 4

// candidates returns the values to try in place of one that the plugin has refused, likeliest first.
func (r *repairer) candidates(at place, message string) []value {
	// The refused value, and the path of the field, would be read as hints.
	message, _, _ = strings.Cut(itemPath.ReplaceAllString(message, ""), ", got")
	var all []value
	add := func(v value) {
		if !slices.ContainsFunc(all, func(have value) bool { return string(have.Literal) == string(v.Literal) }) {
			all = append(all, v)
		}
	}
	description := r.description(at.field, at.dotted)
	if at.t.Kind == schema.Bool {
		return []value{{Literal: []byte("true")}, {Literal: []byte("false")}}
	} else if at.t.Kind != schema.String {
		for _, text := range slices.Concat(first(number.FindAllString(message, -1)), first(number.FindAllString(description, -1)), []string{"0", "10", "60", "100", "3600"}) {
			if n, err := strconv.ParseFloat(text, 64); err == nil {
				add(value{Literal: strconv.AppendFloat(nil, n, 'f', -1, 64)})
			}
		}
		return all
	}

	if m := listed.FindStringSubmatch(message); m != nil && strings.ContainsAny(m[1], "[\"'`,") {
		for _, text := range first(slices.Concat(submatches(quotedWord, m[1]), word.FindAllString(m[1], -1))) {
			add(providerdocs.String(text))
		}
	}
	for _, v := range r.written[at.field.Name] {
		v.Guess = true // It was written for another resource.
		add(v)
	}
	for _, text := range slices.Concat(r.shapes(at.field.Name, message), first(submatches(quotedWord, description)), first(submatches(quotedWord, message)), forms) {
		add(guessed(text))
	}
	return all
}

// shapes returns strings of the form that a message asks for.
func (r *repairer) shapes(name, message string) (texts []string) {
	for _, quoted := range quotedExpression.FindAllString(message, -1) {
		if expression, err := strconv.Unquote(quoted); err == nil {
			texts = append(texts, matching(expression)...)
		}
	}
	for _, expression := range bareExpression.FindAllString(message, -1) {
		texts = append(texts, matching(strings.TrimRight(expression, `.,'"`))...)
	}
	for _, m := range affix.FindAllStringSubmatch(message, -1) {
		texts = append(texts, m[1]+m[2]+"example", "example"+m[1]+m[2], m[1]+m[2]+"0123456789abcdef0")
	}
	if strings.Contains(strings.ToLower(name+message), "arn") {
		texts = append(texts, r.arn("example", "example"), r.arn("iam", "role/example"))
	}
	for _, text := range first(number.FindAllString(message, -1)) {
		if length, err := strconv.Atoi(text); err == nil && length > 0 && length <= 256 {
			texts = append(texts, strings.Repeat("example", length/7+1)[:length], strings.Repeat("0", length))
		}
	}
	return texts
}

func first(all []string) []string { return all[:min(len(all), maxListed)] }

func submatches(expression *regexp.Regexp, text string) (all []string) {
	for _, m := range expression.FindAllStringSubmatch(text, -1) {
		all = append(all, m[1])
	}
	return all
}

// matching returns a longer and a shorter string that match a regular expression, if it is one.
func matching(expression string) []string {
	tree, err := syntax.Parse(expression, syntax.Perl)
	if err != nil {
		return nil
	}
	return []string{spell(tree, len("example")), spell(tree, 1)}
}

// spell repeats single characters as near to the given number of times as it may, and groups as seldom as it may.
func spell(tree *syntax.Regexp, times int) string {
	least, most := tree.Min, tree.Max
	switch tree.Op {
	case syntax.OpLiteral:
		return string(tree.Rune)
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return "a"
	case syntax.OpCharClass:
		return member(tree.Rune)
	case syntax.OpCapture, syntax.OpAlternate:
		return spell(tree.Sub[0], times)
	case syntax.OpConcat:
		var text strings.Builder
		for _, part := range tree.Sub {
			text.WriteString(spell(part, times))
		}
		return text.String()
	case syntax.OpStar:
		least, most = 0, -1
	case syntax.OpPlus:
		least, most = 1, -1
	case syntax.OpRepeat:
	default:
		return ""
	}
	one := spell(tree.Sub[0], times)
	if len(one) == 1 {
		if least = max(least, times); most >= 0 {
			least = min(least, most)
		}
	}
	return strings.Repeat(one, least)
}

// member returns a character of a class, given as pairs of bounds.
func member(ranges []rune) string {
	for _, c := range "aA1" {
		for pair := range slices.Chunk(ranges, 2) {
			if pair[0] <= c && c <= pair[1] {
				return string(c)
			}
		}
	}
	return string(ranges[:min(len(ranges), 1)])
}
