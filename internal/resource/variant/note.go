package variant

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"slices"

	"github.com/jetway-io/jetway/internal/tf"
)

// A note holds what a conversion has lost of a value, or of the values inside it.
// Objects keep notes for as long as they exist, so the format must stay readable.
type note struct {
	// Value is a field's whole value before the conversion.
	Value json.RawMessage `json:"value,omitempty"`
	// Members are keyed by the stored names of fields, or by the keys of a map.
	Members map[string]*note `json:"in,omitempty"`
	// Items are those of a list that had Length of them.
	Items  []itemNote `json:"items,omitempty"`
	Length int        `json:"length,omitempty"`
}

type itemNote struct {
	Index int `json:"index"`
	// Digest is that of the converted item, by which it is found if it moves.
	Digest string `json:"digest"`
	Note   *note  `json:"note"`
}

func noteOf(v any) *note {
	text, _ := json.Marshal(v) // It was decoded from JSON.
	return &note{Value: text}
}

func (n *note) value() (any, bool) {
	if n == nil || len(n.Value) == 0 {
		return nil, false
	}
	v, err := tf.DecodeJSON(n.Value)
	return v, err == nil
}

func (n *note) member(name string) *note {
	if n == nil {
		return nil
	}
	return n.Members[name]
}

func (n *note) add(name string, inner *note) {
	if inner == nil {
		return
	}
	if n.Members == nil {
		n.Members = map[string]*note{}
	}
	n.Members[name] = inner
}

func (n *note) orNil() *note {
	if len(n.Members)+len(n.Items) == 0 {
		return nil
	}
	return n
}

// forItems returns a note or nil for each item of a list, which may have been edited. A note goes to the
// item that is as it was, at best in the same place. Failing that, it stays in its place if the list is as long as before.
func (n *note) forItems(items []any) []*note {
	notes := make([]*note, len(items))
	if n == nil || len(n.Items) == 0 {
		return notes
	}
	digests := make([]string, len(items))
	for i, item := range items {
		digests[i] = digest(item)
	}
	pending := slices.Clone(n.Items)
	for _, fits := range []func(old itemNote, i int) bool{
		func(old itemNote, i int) bool { return i == old.Index && digests[i] == old.Digest },
		func(old itemNote, i int) bool { return digests[i] == old.Digest },
		func(old itemNote, i int) bool { return i == old.Index && len(items) == n.Length },
	} {
		pending = slices.DeleteFunc(pending, func(old itemNote) bool {
			for i := range items {
				if notes[i] == nil && fits(old, i) {
					notes[i] = old.Note
					return true
				}
			}
			return false
		})
	}
	return notes
}

func digest(v any) string {
	text, _ := json.Marshal(v) // It was decoded from JSON.
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:6])
}
