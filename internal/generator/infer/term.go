package infer

import (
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
	// byKey is by an attribute that few resources have, such as an alias or a slug.
	byKey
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
	propertyWords = set("type region version value key tag mode protocol location source state status resource")
	// placeWords say where a thing is, which its neighbours then repeat.
	placeWords   = set("region zone location")
	prepositions = set("for from in to")
	// keyWords are what a thing with no name may be known by.
	keyWords = set("alias slug uid uuid guid path key number")
	// nestingWords are for things that hold others of their own kind.
	nestingWords = set("group folder team category")
	// futureWords start the name of a thing that the resource is going to make.
	futureWords = set("final new")
)

func set(words string) sets.Set[string] { return sets.New(strings.Fields(words)...) }

// stem returns the spelling in which words are compared. It need not be English.
func stem(word string) string {
	switch n := len(word); {
	case n < 3 || word[n-1] != 's' || strings.HasSuffix(word, "ss") || word == "alias" || word == "this":
	case word == "aliases":
		word = "alias"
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
	// key is the attribute that the form byKey asks for.
	key string
	// tails[i] is noun[i:] as one word, so that health_check matches healthcheck.
	tails []string

	// indirect marks a noun that the field's name does not plainly hold.
	indirect bool
	// origin tells where the noun was found, to start a reason.
	origin string
}

const inDescription = "the description"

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

// keyed reads the last word of a bare noun as an attribute, as in team_slug.
func (p term) keyed() (term, bool) {
	n := len(p.noun)
	if p.form != bare || n < 2 || !keyWords.Has(p.head()) {
		return term{}, false
	}
	return term{noun: p.noun[:n-1], form: byKey, key: p.head(), tails: tails(p.noun[:n-1]), origin: p.origin}, true
}

func (p term) head() string { return p.noun[len(p.noun)-1] }

// agrees reports whether two nouns end in the same word.
func (p term) agrees(other term) bool {
	return len(p.noun) > 0 && len(other.noun) > 0 && p.head() == other.head()
}

func (p term) fromProse() bool { return p.origin == inDescription }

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
