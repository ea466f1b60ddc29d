package infer

import (
	"regexp"
	"slices"
	"strings"
)

// prose is what a description says of a field's value.
type prose struct {
	// text is in lower case, and lacks what the description says that the value is not.
	text string
	// words are the stems of its start.
	words []string

	// subject is the thing that the first sentence is about, and claim how plainly
	// the value is said to identify it.
	subject term
	claim   claim
	// trailing says that the claim is only a word after the subject, as in "Entity ID".
	trailing bool
	// purpose says that the sentence goes on to tell what the subject is for.
	purpose bool
	// collection is the last one in a format such as projects/*/topics/*.
	collection term
	// choice caches what literal looks for, once judged is set.
	choice, judged bool
}

// A claim is how plainly a description says that a value identifies something.
type claim uint8

const (
	// unclaimed is "The topic to publish to".
	unclaimed claim = iota
	// implied is "The role that owns it".
	implied
	// named is "The name of the queue". Things that are only defined here have names too.
	named
	// located is "The URL of the network", or a description that shows a path.
	located
)

// subjectBytes is how far into a description its subject is looked for.
const subjectBytes = 120

var (
	// clauseEnds are where the subject of a description stops.
	clauseEnds = set("that which who whose where to for in on with from of used is this associated attached resource required " +
		"containing created the if as being will must or and by when within at serving")
	// determiners come before a noun, and say nothing of what it is.
	determiners = set("the a an optional required immutable existing specifie specify identifie identify list array set " +
		"full fully partial qualified relative unique valid one more")
	// labels come before a description's first sentence.
	labels = regexp.MustCompile(`^(\([^)]*\) *|(Optional|Required|Immutable|Input only)\. +)+`)

	denial      = regexp.MustCompile(`\bnot (specify |include |use )?(the |a |an )?(full|fully|self|resource name|url|uri|arn)[^.,;)]*`)
	placeholder = regexp.MustCompile(`\{+[^{}/]*\}+|<[^<>/]*>|\[[^\[\]/]*\]`)
)

// read takes a description apart.
func read(description string) *prose {
	if description == "" {
		return &prose{}
	}
	if strings.ContainsRune("(ORI", rune(description[0])) {
		description = description[len(labels.FindString(description)):]
	}
	p := &prose{text: strings.ToLower(description)}
	if strings.Contains(p.text, "not ") && p.mentions("full", "self", "resource name", "not a", "not the") { // This spares the slow search.
		p.text = denial.ReplaceAllString(p.text, "")
	}
	start := splitCamel(description[:min(len(description), 2*subjectBytes)])
	p.words = stems(start)
	sentence, _, _ := strings.Cut(start[:min(len(start), subjectBytes)], ". ")
	p.readSubject(sentence)
	p.purpose = strings.Contains(sentence, " to ")
	if noun := collection(description); noun != nil {
		p.collection, p.claim = indirectTerm(noun, byFullPath, "the format in the description"), located
	}
	return p
}

// splitCamel puts a space between the words of a name such as HealthCheck.
func splitCamel(text string) string {
	var b strings.Builder
	b.Grow(len(text) + 8)
	for i := range len(text) {
		if i > 0 && 'A' <= text[i] && text[i] <= 'Z' && 'a' <= text[i-1] && text[i-1] <= 'z' {
			b.WriteByte(' ')
		}
		b.WriteByte(text[i])
	}
	return b.String()
}

// pointerPhrases makes one word of each way to say "identity of", and lets a comma end a subject.
var pointerPhrases = strings.NewReplacer("self-link", "selflink", "self_link", "selflink", "self link", "selflink",
	"resource name", "fullpath", "resource path", "fullpath", "resource link", "fullpath", ",", " if ")

// withoutAsides drops what is in brackets.
func withoutAsides(text string) string {
	before, rest, found := strings.Cut(text, "(")
	if !found {
		return text
	}
	_, after, _ := strings.Cut(rest, ")")
	return before + " " + withoutAsides(after)
}

// readSubject reads what a sentence says that the value is: "The ID of the network to
// use", "A reference to a Topic", "Storage bucket name" or "The role that owns it".
func (p *prose) readSubject(sentence string) {
	words := stems(pointerPhrases.Replace(withoutAsides(strings.ToLower(sentence))))
	// asked is the first form that the sentence names.
	var asked term
	note := func(f term) {
		if p.claim = max(p.claim, claimOf(f)); asked.form == bare {
			asked = f
		}
	}

	// The lead is all before the noun: "a list of the full or partial URLs of".
	all := len(words)
	for ; len(words) > 0; words = words[1:] {
		if f, ok := spoken(words[0]); ok && len(words) > 1 && leadGoesOn(words[1]) {
			note(f)
		} else if !determiners.Has(words[0]) && !connectives.Has(words[0]) {
			break
		}
	}
	leading := p.claim != unclaimed

	if end := slices.IndexFunc(words, clauseEnds.Has); end >= 0 {
		if words[end] == "resource" {
			p.claim = max(p.claim, named)
		} else if slices.Contains([]string{"that", "which", "who", "this"}, words[end]) && len(words) < all {
			// With no article, the noun is as likely a verb: "Controls which".
			p.claim = max(p.claim, implied)
		}
		words = words[:end]
	}
	for len(words) > 1 && (p.claim != located || asked.form == bare) {
		f, ok := spoken(words[len(words)-1])
		if !ok {
			break
		}
		note(f)
		words = words[:len(words)-1]
	}
	if len(words) > 0 && len(words) <= 5 {
		p.subject = indirectTerm(words, asked.form, inDescription)
		p.subject.key, p.trailing = asked.key, p.claim == named && !leading
	}
}

// connectives join the words of a lead.
var connectives = set("of or to for identifying zero")

func leadGoesOn(word string) bool {
	_, isForm := spoken(word)
	return isForm || connectives.Has(word)
}

// spoken returns the form that a word of a description asks for, in a term with no noun.
func spoken(word string) (term, bool) {
	switch {
	case word == "fullpath":
		return term{form: byFullPath}, true
	case word == "link":
		return term{form: byURL}, true
	case word == "reference":
		return term{}, true
	case keyWords.Has(word) && word != "key" && word != "number":
		return term{form: byKey, key: word}, true
	}
	return term{form: forms[word]}, forms[word] != bare
}

func claimOf(t term) claim {
	if t.form == byName || t.form == byKey || t.form == byID || t.form == byIdentifier || t.form == byEmail {
		return named
	}
	return located
}

// collection returns the words of the last collection in the first path that a
// description shows, or nil.
func collection(description string) []string {
	if !strings.Contains(description, "s/") {
		return nil
	}
	for path := range strings.FieldsFuncSeq(placeholder.ReplaceAllString(description, "*"), func(r rune) bool {
		return r <= ' ' || strings.ContainsRune("'\"`\\,()", r)
	}) {
		segments := strings.Split(strings.TrimRight(path, "./"), "/")
		n := len(segments)
		if n < 2 || !plural(segments[n-2]) && !strings.HasSuffix(segments[n-2], "ses") {
			continue
		}
		// Without a placeholder, only a run of collections tells a path from a link to a manual.
		if segments[n-1] == "*" || n >= 4 && !strings.HasPrefix(path, "http") && plural(segments[0]) {
			if words := stems(splitCamel(segments[n-2])); len(words) > 0 {
				return words
			}
		}
	}
	return nil
}

func (p *prose) mentions(parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(p.text, part) })
}

// showsPath reports whether the description gives a format such as projects/{id}.
func (p *prose) showsPath() bool {
	return p.collection.noun != nil || p.mentions("/{", "/<", "/*", "/[")
}

// contradicts reports whether the description says that the value identifies something other than a noun.
func (p *prose) contradicts(noun term) bool {
	return p.claim >= named && !p.trailing && len(p.subject.noun) > 1 && !slices.Contains(p.subject.noun, noun.head())
}

// foreignURL reports whether the description asks for a URL that is not the provider's
// own link to a resource, such as one of the form store://bucket/key.
func (p *prose) foreignURL() bool {
	return strings.Count(p.text, "://") > strings.Count(p.text, "http")
}

// literal reports whether the description says that the value is a choice from a
// list or a document, and so not the identity of anything.
func (p *prose) literal() bool {
	if !p.judged {
		p.judged = true
		p.choice = p.claim != located && p.mentions("possible values", "valid values", "allowed values", "supported values",
			"must be one of", "can be one of", "options are", "options:", "json", "pem ", "pem-", "base64")
	}
	return p.choice
}
