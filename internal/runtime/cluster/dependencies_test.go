package cluster

import (
	"strings"
	"testing"

	"github.com/jetway-io/jetway/internal/testing/check"
)

func TestDependencies(t *testing.T) {
	for purpose, c := range map[string]struct {
		// Each reconcile is an object's name, and then those of what it read.
		reconciles []string
		// dependents are those of s, and unused is what has lost its last dependent.
		dependents, unused string
	}{
		"all who read an object depend on it":                  {[]string{"a s", "b s", "c other"}, "a b", ""},
		"a dependency that is read again stays":                {[]string{"a s", "a s"}, "a", ""},
		"a dependency that is no longer read goes":             {[]string{"a s", "a other"}, "", "s"},
		"an object is in use while anyone reads it":            {[]string{"a s", "b s", "a"}, "b", ""},
		"an object that was read twice is released only once":  {[]string{"a s s", "a"}, "", "s"},
		"a reconcile that reads nothing releases all it read":  {[]string{"a s other", "a", "a"}, "", "other s"},
		"a dependency can come back after it has been dropped": {[]string{"a s", "a", "a s"}, "a", "s"},
	} {
		t.Run(purpose, func(t *testing.T) {
			var unused []Key
			d := newDependencies(func(key Key) { unused = append(unused, key) })
			for _, reconcile := range c.reconciles {
				words := strings.Fields(reconcile)
				reader := d.Begin(Key{Name: words[0]})
				for _, name := range words[1:] {
					reader.DependOn(Key{Name: name})
				}
				reader.End()
			}
			check.Equal(t, "dependents", names(d.Dependents(Key{Name: "s"})), c.dependents)
			check.Equal(t, "unused", names(unused), c.unused)
		})
	}
}

func TestNoChangeIsMissedDuringAReconcile(t *testing.T) {
	d := newDependencies(func(Key) {})
	first := d.Begin(Key{Name: "a"})
	first.DependOn(Key{Name: "old"})
	first.End()
	d.Begin(Key{Name: "a"}).DependOn(Key{Name: "new"})
	check.Equal(t, "dependents of what it read before", names(d.Dependents(Key{Name: "old"})), "a")
	check.Equal(t, "dependents of what it has just read", names(d.Dependents(Key{Name: "new"})), "a")
}
