package infer

import (
	"slices"

	"github.com/jetway-io/jetway/internal/tf"
	"github.com/jetway-io/jetway/internal/tf/schema"
)

// A resource is a resource or a data source, with its name taken apart.
type resource struct {
	name   string
	data   bool
	fields schema.Fields
	// words are the stems of the name, without the provider's prefix, and tails
	// are as in a term.
	words []string
	tails []string
	// parts counts the resources whose names extend this one's.
	parts int
	// neededBy counts the required fields that plainly refer to it.
	neededBy int
	// scoped says that the resource needs another of its service.
	scoped bool
	// declared holds the nouns of its named blocks, once they are needed.
	declared map[string]bool
	// needs holds the targets of its required fields.
	needs []*resource
	// standsIn marks a resource that adopts or gathers things that others stand for.
	standsIn bool
	// general marks a resource that makes a thing of whatever type it is told.
	general bool
	// common is shared by all the provider's resources.
	common *commonFields
	// keyField is what key returns, once keyKnown is set.
	keyField *schema.Field
	keyKnown bool
	// usage is how the examples in the docs set its fields, or nil.
	usage *usage
}

func (r *resource) mode() tf.Mode {
	if r.data {
		return tf.Data
	}
	return tf.Managed
}

// follows reports whether r is another resource itself, or cannot be made before it.
func (r *resource) follows(other *resource) bool {
	return r.name == other.name || r.extends(other) || slices.Contains(r.needs, other)
}

// endsIn reports whether a noun ends the resource's name.
func (r *resource) endsIn(noun string) bool { return slices.Contains(r.tails, noun) }

// links reports whether the resource only ties others together. One with a link of its own is a thing, whatever its name.
func (r *resource) links() bool {
	return linkWords.Has(r.words[len(r.words)-1]) && text(r, "self_link") == nil
}

// configures returns the word for the thing that a resource such as a bucket_config stands for, or "".
func (r *resource) configures() string {
	if n := len(r.words); n > 2 && fillerWords.Has(r.words[n-1]) {
		return r.words[n-2]
	}
	return ""
}

// resembles reports whether two resources are varieties of one thing: their names end
// alike, and most fields of the smaller are in the larger.
func (r *resource) resembles(other *resource) bool {
	same := 0
	for _, f := range r.fields {
		if other.fields.Get(f.Name) != nil {
			same++
		}
	}
	return r.words[len(r.words)-1] == other.words[len(other.words)-1] && r.keyName() == other.keyName() &&
		3*same > min(len(r.fields), len(other.fields)) && same > 3
}

// service is the first word of the name. It stands for the service even where
// that has more words, or where the provider has no services.
func (r *resource) service() string { return r.words[0] }

// shared counts the words with which both names start.
func (r *resource) shared(other *resource) int {
	n := 0
	for n < len(r.words) && n < len(other.words) && r.words[n] == other.words[n] {
		n++
	}
	return n
}

// extends reports whether r's name is other's with more words at the end.
func (r *resource) extends(other *resource) bool {
	return len(r.words) > len(other.words) && r.shared(other) == len(other.words)
}
