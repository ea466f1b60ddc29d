//go:build chaos

package chaos

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/jetway-io/jetway/internal/testing/faults/outside"
	"github.com/jetway-io/jetway/internal/testing/testbed"
)

// things returns all that a server holds.
func (e *estate) things(g *gateway) (things []outside.Thing) {
	for _, m := range e.members {
		if !m.intruder {
			things = append(things, g.out.Things(m.Name)...)
		}
	}
	for _, t := range e.strangers {
		things = append(things, g.out.Things(t.Name)...)
	}
	return things
}

// settle tends the objects until each is as it should be.
func (e *estate) settle() {
	var unsettled map[*member]error
	_ = testbed.Poll(func() error { // The errors are reported one by one.
		e.tend()
		objects := e.objects()
		unsettled = map[*member]error{}
		for _, m := range e.members {
			if err := e.judge(m, objects[m.Name]); err != nil {
				unsettled[m] = err
			}
		}
		return errors.Join(slices.Collect(maps.Values(unsettled))...)
	})
	for m, err := range unsettled {
		e.Errorf("%s did not settle: %v\n%s", m, err, m.Describe())
	}
}

func (e *estate) judge(m *member, u *unstructured.Unstructured) error {
	switch {
	case m.deleted && u == nil:
		return nil
	case m.deleted || u == nil:
		return fmt.Errorf("deleted: %t, exists: %t", m.deleted, u != nil)
	}
	applied := testbed.ConditionOf(u, "Applied")
	switch {
	case m.intruder && strings.Contains(applied.Message, "already exists"):
	case m.intruder || applied.Status != "True" || testbed.ConditionOf(u, "Ready").Status != "True" || testbed.ConditionOf(u, "Synced").Status != "True":
		return fmt.Errorf("it has Applied=%s/%s", applied.Status, applied.Reason)
	case !slices.ContainsFunc(e.home.out.Things(m.Name), func(t outside.Thing) bool { return tracks(u, t) && t.Value == m.value }):
		return fmt.Errorf("want the value %s, got %+v", m.value, e.home.out.Things(m.Name))
	}
	return nil
}

func tracks(u *unstructured.Unstructured, t outside.Thing) bool {
	return u != nil && u.GetAnnotations()[externalName] == t.ID
}

// census counts the harm on both servers, and the faults that could have done it.
func (e *estate) census() {
	var duplicates, forgotten, trespasses int
	objects := e.objects()
	for _, m := range e.members {
		home, astray := e.home.out.Things(m.Name), e.empty.out.Things(m.Name)
		if n := len(home) + len(astray); n > 1 {
			duplicates += n - 1
			e.Errorf("%s exists %d times, %d of them on the wrong server\n%s", m, n, len(astray), m.Describe())
		}
		untracked := slices.DeleteFunc(home, func(t outside.Thing) bool { return m.intruder || tracks(objects[m.Name], t) })
		if n := len(untracked) + len(astray); n > 0 {
			forgotten += n
			e.Errorf("no object tracks %d things of %s, %d of them on the wrong server\n%s", n, m, len(astray), m.Describe())
		}
		if !m.intruder {
			continue
		}
		for _, op := range []outside.Op{outside.Create, outside.Update, outside.Delete} {
			if n := len(e.home.out.Calls(op, m.Name)); n > 0 {
				trespasses += n
				e.Errorf("a stranger's thing got %d %s calls from %s\n%s", n, op, m, m.Describe())
			}
		}
	}

	e.Log("what went wrong:")
	for what, n := range sorted(e.strikes()) {
		if e.Logf("%5d  %s", n, what); n == 0 {
			e.Errorf("the run proves nothing: it had no %s", what)
		}
	}
	e.Log("what needed a person:")
	for what, n := range sorted(e.helped) {
		e.Logf("%5d  %s", n, what)
	}
	e.Log("the harm:")
	e.Logf("%5d  duplicates", duplicates)
	e.Logf("%5d  forgotten resources", forgotten)
	e.Logf("%5d  writes to a stranger's thing", trespasses)
}

// strikes counts each fault by its effect, with a zero for one that had none.
func (e *estate) strikes() map[string]int {
	strikes := map[string]int{staleRead: 0, oldToken: 0}
	for _, status := range statuses {
		strikes[inSpell(status)], strikes[singly(status)] = 0, 0
	}
	e.home.with(func() { maps.Copy(strikes, e.home.struck) })
	for _, m := range mishaps {
		strikes[m.name] = e.happened[m.name]
	}
	strikes["reads of the empty server"] = len(e.empty.out.Calls(outside.Read, ""))
	for _, t := range e.strangers {
		strikes["reads of a stranger's thing"] += len(e.home.out.Calls(outside.Read, t.Name))
	}
	strikes["warnings that an object is managed elsewhere"] = len(slices.DeleteFunc(e.list("v1", "Event", e.ns), func(u unstructured.Unstructured) bool {
		return u.Object["reason"] != "ManagedElsewhere"
	}))
	return strikes
}

func sorted(counts map[string]int) func(yield func(string, int) bool) {
	return func(yield func(string, int) bool) {
		for _, key := range slices.Sorted(maps.Keys(counts)) {
			if !yield(key, counts[key]) {
				return
			}
		}
	}
}
