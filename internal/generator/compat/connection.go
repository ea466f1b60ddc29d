package compat

import (
	"maps"
	"slices"
	"strings"

	"github.com/jetway-io/jetway/internal/generator/lock"
	"github.com/jetway-io/jetway/internal/tf"
)

// compareConnectionDetails compares the keys that jetway.yaml adds to the
// connection Secret, which workloads and Compositions read by name.
func compareConnectionDetails(p location, old, now *lock.Resource) {
	for _, key := range slices.Sorted(maps.Keys(old.ConnectionDetails)) {
		before, after := old.ConnectionDetails[key], now.ConnectionDetails[key]
		top, _, _ := strings.Cut(before, ".")
		renamed := p.renamed[lock.Target{Data: old.Mode == tf.Data, Type: old.Type, Attribute: top}]
		switch {
		case after == before:
		case after == "":
			p.add(Breaking, ConnectionKeyChanged, "no longer writes the connection key %s", key).
				fix("keep `%s: %s` in its connectionDetails", key, before)
		case renamed != "" && after == renamed+before[len(top):]:
			p.add(Absorbed, ConnectionKeyChanged, "now takes the connection key %s from %s, the new name of %s", key, after, before)
		default:
			p.add(Breaking, ConnectionKeyChanged, "took the connection key %s from %s, and now takes it from %s", key, before, after).
				fix("keep `%s: %s` in its connectionDetails, and give %s another key", key, before, after)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(now.ConnectionDetails)) {
		if old.ConnectionDetails[key] == "" {
			p.add(Compatible, ConnectionKeyChanged, "now also writes the connection key %s", key)
		}
	}
}

// losesIdentifier reports whether the location's field, or one inside it, had an identifier's key and has it no more.
func (p location) losesIdentifier() bool {
	for key, path := range p.identifiers {
		if strings.HasPrefix(path+".", p.at.TerraformPath+".") && p.keptIdentifiers[key] == "" {
			return true
		}
	}
	return false
}
