package infer

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"
)

// A form is the way in which a field identifies a resource.
type form uint8

const (
	// bare is a noun on its own, such as bucket.
	bare form = iota
	byID
	byIdentifier
	byName
	byARN
	byURL
	byEmail
	// byFullPath is never spelled in a name.
	byFullPath
	formCount
)

var forms = map[string]form{
	"id": byID, "identifier": byIdentifier, "name": byName, "arn": byARN,
	"url": byURL, "uri": byURL, "selflink": byURL, "email": byEmail,
}

// The words below are English, or common to Terraform providers. None names a resource.
var (
	// short spells words as their usual abbreviation, so that both match.
	short = map[string]string{
		"application": "app", "configuration": "config", "organization": "org", "repository": "repo",
		"certificate": "cert", "environment": "env",
	}
	// relationWords say what part a resource plays, not what it is.
	relationWords = set("source target destination parent child primary secondary default peer remote local referenced " +
		"associated allowed selected existing input output base replica original from to")
	// fillerWords end the name of a block without changing what it is about.
	fillerWords = set("config setting option info reference statement specification detail")
	// linkWords end the name of a resource that only ties others together.
	linkWords = set("attachment association membership assignment binding member")
	// propertyWords are what things have, even where a resource is called so too.
	propertyWords = set("type region version value key tag mode protocol location source state status")
	// futureWords start the name of a thing that the resource is going to make.
	futureWords = set("final new")
	// clauseEnds are where the subject of a description stops.
	clauseEnds = set("that which who whose where to for in on with from of used is this associated attached resource")
	articles   = set("the a an optional required immutable existing")
)

func set(words string) sets.Set[string] { return sets.New(strings.Fields(words)...) }

// stem returns the spelling in which words are compared. It need not be English.
func stem(word string) string {
	switch n := len(word); {
	case n < 3 || word[n-1] != 's' || strings.HasSuffix(word, "ss"):
	case strings.HasSuffix(word, "ies"):
		word = word[:n-3] + "y"
	case strings.HasSuffix(word, "sses"), strings.HasSuffix(word, "xes"), strings.HasSuffix(word, "ches") && word != "caches":
		word = word[:n-2]
	case n > 3 || word == "ids":
		word = word[:n-1]
	}
	if abbreviation, ok := short[word]; ok {
		return abbreviation
	}
	return word
}

// stems splits a name or a sentence into words, and stems them.
func stems(text string) []string {
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < '0' || r > '9')
	})
	for i, word := range words {
		words[i] = stem(word)
	}
	return words
}

// A term is a name taken apart: kms_key_arns is the noun "kms key" by ARN.
type term struct {
	noun []string
	form form
	// tails[i] is noun[i:] as one word, so that health_check matches healthcheck.
	tails []string

	// indirect marks a noun that the field's name does not plainly hold.
	indirect bool
	// origin tells where the noun was found, to start a reason.
	origin string
}

func indirectTerm(noun []string, f form, origin string) term {
	return term{noun: noun, form: f, tails: tails(noun), indirect: true, origin: origin}
}

func tails(words []string) []string {
	joined := strings.Join(words, "")
	all := make([]string, len(words))
	for i, word := range words {
		all[i], joined = joined, joined[len(word):]
	}
	return all
}

func (p term) head() string { return p.noun[len(p.noun)-1] }

// weak reports whether the term often occurs without pointing to anything.
func (p term) weak() bool {
	return p.form == bare || p.form == byURL || p.form == byEmail || p.indirect && p.form != byARN
}

// related reports whether the noun starts by naming a relation, as source_disk does.
func (p term) related() bool { return len(p.noun) > 1 && relationWords.Has(p.noun[0]) }

var respell = strings.NewReplacer("self_link", "selflink", "username", "user_name")

// parse reads a field's name. The noun of a name such as id is empty.
func parse(name string) term {
	words := stems(respell.Replace(name))
	if n := len(words); n > 1 && words[n-1] == "list" && forms[words[n-2]] != bare {
		words = words[:n-1]
	}
	f := bare
	if n := len(words); n > 0 && forms[words[n-1]] != bare {
		words, f = words[:n-1], forms[words[n-1]]
	}
	// In workspace_resource_id, the resource is the workspace.
	if n := len(words); n > 1 && words[n-1] == "resource" && f != bare && !relationWords.Has(words[n-2]) {
		words = words[:n-1]
	}
	// A username is more often a login somewhere else than a user of this provider.
	return term{noun: words, form: f, tails: tails(words), indirect: strings.HasSuffix(name, "username"), origin: "the name"}
}

// blockTerm reads the name of a block as the noun of a field in it.
func blockTerm(name string, f form) term {
	words := stems(name)
	for len(words) > 1 && fillerWords.Has(words[len(words)-1]) {
		words = words[:len(words)-1]
	}
	return indirectTerm(words, f, "the block's name")
}

// subjectBytes is how far into a description its subject is looked for.
const subjectBytes = 80

// subject reads what a description says that the value is: "The ID of the
// network to use", "A reference to a Topic" or "The role that owns it".
func subject(description string) (term, bool) {
	description = description[:min(len(description), subjectBytes)]
	sentence, _, _ := strings.Cut(strings.TrimPrefix(strings.TrimPrefix(description, "Optional. "), "Required. "), ".")
	words := slices.DeleteFunc(stems(strings.ReplaceAll(sentence, " this ", " that ")), articles.Has)

	f, pointed := bare, false
	if len(words) > 2 && (forms[words[0]] != bare && words[1] == "of" || words[0] == "reference" && words[1] == "to") {
		words, f, pointed = words[2:], forms[words[0]], true
	}
	if end := slices.IndexFunc(words, clauseEnds.Has); end >= 0 {
		pointed = pointed || slices.Contains([]string{"that", "which", "who"}, words[end])
		words = words[:end]
	}
	if n := len(words); n > 1 && f == bare && forms[words[n-1]] != bare {
		words, f = words[:n-1], forms[words[n-1]]
	}
	if !pointed || len(words) == 0 || len(words) > 4 {
		return term{}, false
	}
	return indirectTerm(words, f, "the description"), true
}

func mentions(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

// showsPath reports whether a description gives a format such as projects/{id}.
func showsPath(description string) bool { return mentions(description, "/{", "/<", "/*", "/[") }

// literal reports whether a description says that the value is a choice from a
// list or a document, and so not the identity of anything.
func literal(description string) bool {
	return mentions(strings.ToLower(description), "possible values", "valid values", "allowed values", "supported values",
		"must be one of", "can be one of", "options are", "options:", "json", "pem ", "pem-", "base64")
}
