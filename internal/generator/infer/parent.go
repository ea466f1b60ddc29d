package infer

import (
	"fmt"
	"strings"
)

// The rules in this file read a resource's name as that of a part: a queue_policy
// belongs to a queue.

// byExport finds a whole that puts out the very value that a field of its part asks for,
// as a client does the service_user_id of a user that it makes for itself.
func (ix *index) byExport(arg *argument) []match {
	p := arg.term
	if p.form != byID && p.form != byARN || len(p.noun) < 2 || !arg.required() ||
		ix.whole[p.tails[0]] != nil || ix.byService[serviceNoun{arg.owner.service(), p.tails[0]}] != nil {
		return nil
	}
	for _, whole := range ix.ancestors(arg.owner) {
		if output(text(whole, arg.field.Name)) != nil && !whole.links() && !whole.endsIn(p.tails[0]) {
			return partOf(arg, whole, choice{arg.field.Name, "it puts out an attribute of the field's name"})
		}
	}
	return nil
}

func partOf(arg *argument, whole *resource, attribute choice) []match {
	return []match{{target: whole, term: arg.term, reason: "the resource is named as a part of " + whole.name, fixed: attribute}}
}

// byWholeKey finds the whole for a field that is only called what the whole's key is,
// as the name of a disk_member or the path of a store_entry is.
func (ix *index) byWholeKey(arg *argument) []match {
	owner, ownName := arg.owner, len(arg.term.noun) == 0
	switch {
	case !arg.required() || arg.list() || owner.data:
		return nil
	case ownName && (owner.selfIdentified() || len(owner.needs) > 0):
		// A part that has an identity, or another way to say whose it is, may well have a name.
		return nil
	case !ownName && (!keyWords.Has(arg.field.Name) || owner.key() == arg.field):
		return nil
	}
	for _, whole := range ix.wholes(owner) {
		if whole.keyName() != arg.field.Name {
			continue
		}
		// What has no name of its own is a link, or the one policy of its whole.
		policy := owner.words[len(owner.words)-1] == "policy" && len(whole.words) > 1 && arg.prose.text == "" && owner.fields.Get(lastWord(whole.name)) == nil
		if ownName && !owner.links() && !policy {
			return nil
		}
		return partOf(arg, whole, choice{arg.field.Name, "the field has the name of the target's key"})
	}
	return nil
}

// wholes returns the resources that r may be a part of. Those are its ancestors, or else the
// one resource whose name starts as r's does, and that has a key other than a name.
func (ix *index) wholes(r *resource) []*resource {
	found := ix.ancestors(r)
	if len(found) > 0 {
		return found
	}
	for n := len(r.words) - 1; n > 1 && found == nil; n-- {
		for _, sibling := range ix.children[strings.Join(r.words[:n], "")] {
			if sibling != r && keyWords.Has(sibling.keyName()) {
				found = append(found, sibling)
			}
		}
	}
	if len(found) > 1 {
		return nil
	}
	return found
}

// byNamedWhole reads a field that stands for the whole in the owner's name, such as the
// engine of a mail_queue_engine_rule. That is a mail_queue_engine if there is one, and
// otherwise the general resource that makes a queue engine of any type.
func (ix *index) byNamedWhole(arg *argument) []match {
	if len(arg.parents) > 0 || arg.list() || arg.term.form != bare || len(arg.term.noun) != 1 {
		return nil
	}
	words := arg.owner.words
	for end := len(words); end >= 2; end-- {
		general := ix.general[words[end-2]+" "+words[end-1]]
		if general == nil || general.name == arg.owner.name {
			continue
		}
		// The field is called by the last word for the whole, or by a name of some general resource.
		if noun := arg.term.head(); noun != words[end-1] && !ix.isGeneral(noun) && (noun != general.key().Name || !arg.required()) {
			continue
		}
		const why = "a part takes the key of its whole"
		// A namesake that itself needs the general resource only holds the whole's settings.
		if whole := ix.whole[strings.Join(words[:end], "")]; whole != nil && whole.key() != nil && !ix.isGeneral(whole.keyName()) {
			if whole.name == arg.owner.name {
				return nil
			}
			return partOf(arg, whole, choice{whole.keyName(), why})
		}
		return []match{{
			target: general, term: arg.term, fixed: choice{general.keyName(), why},
			reason: fmt.Sprintf("the resource is named as a part of some %q, and the target makes those of any type", words[end-2]+" "+words[end-1]),
		}}
	}
	return nil
}

// isGeneral reports whether a word is the whole name of a general resource.
func (ix *index) isGeneral(word string) bool { return ix.whole[word] != nil && ix.whole[word].general }

// findGeneral indexes the resources that make a thing of any type, by the two words for
// that thing: their own name, or what the description of their key calls it.
func (ix *index) findGeneral() {
	for _, r := range ix.all {
		kind, key := text(r, "type"), r.key()
		if r.data || len(r.words) > 2 || kind == nil || !kind.Required || key == nil || key.Name == "name" {
			continue
		}
		words := r.words
		if len(words) == 1 {
			words = stems(key.Description)
		}
		for i := 1; i < len(words); i++ {
			// The words must be how the provider names a whole family of resources.
			if pair := words[i-1] + " " + words[i]; ix.pairs[pair] >= 5 && ix.general[pair] == nil {
				ix.general[pair], r.general = r, true
			}
		}
	}
}
