package reconcile

import (
	"testing"
	"time"

	"github.com/jetway-io/jetway/internal/resource/descriptor"
	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/tf"
)

func TestWeigh(t *testing.T) {
	var (
		found     = witness{presence: present, sameKind: true, shared: true}
		newcomer  = witness{presence: present, sameKind: true}
		otherKind = witness{presence: present, shared: true}
		lost      = witness{presence: missing, sameKind: true, shared: true}
		failed    = witness{presence: unread, sameKind: true, shared: true}
	)
	type ws = []witness
	const minute, hour = time.Minute, time.Hour
	for _, c := range []struct {
		why  string
		a    absence
		want finding
	}{
		{"one read is not enough", absence{witnesses: ws{found}}, tooSoon},
		{"one resource was deleted", absence{lasted: minute, witnesses: ws{found, found}}, confirmed},
		{"or two", absence{lasted: minute, witnesses: ws{found, lost}}, confirmed},
		{"or a config's only one", absence{lasted: minute}, confirmed},
		{"three are many", absence{lasted: minute, witnesses: ws{found, found, found, lost, lost}}, heldForMass},
		{"so are all of a kind", absence{lasted: minute, witnesses: ws{otherKind, lost}}, heldForMass},
		{"errors vouch for nothing", absence{lasted: minute, witnesses: ws{failed}}, heldForMass},
		{"but one that fails holds nothing up", absence{lasted: minute, witnesses: ws{failed, otherKind}}, confirmed},
		{"time settles a mass absence", absence{lasted: hour, witnesses: ws{lost, lost}}, confirmed},
		{"so does a person", absence{approved: true, witnesses: ws{lost, lost}}, confirmed},
		{"a latecomer goes with those who were released", absence{lasted: minute, latecomer: true, witnesses: ws{otherKind, lost, lost}}, confirmed},
		{"but not on one read", absence{latecomer: true, witnesses: ws{found}}, tooSoon},
		{"nor while the server finds nothing", absence{lasted: minute, latecomer: true, witnesses: ws{lost, failed}}, heldForMass},
		{"nor long afterwards", absence{lasted: minute, latecomer: true, sinceApproval: hour, witnesses: ws{otherKind, lost, lost}}, heldForMass},
		{"what only Upjet has seen waits for others to be taken over", absence{lasted: 29 * time.Second, unseen: true}, awaitWitnesses},
		{"and is gone if they are found", absence{lasted: 2 * time.Second, unseen: true, witnesses: ws{found}}, confirmed},
		{"or if there are none", absence{lasted: 31 * time.Second, unseen: true}, confirmed},

		{"a changed config proves nothing", absence{lasted: hour, configChanged: true}, heldForConfig},
		{"until it finds what the earlier one found", absence{lasted: minute, configChanged: true, witnesses: ws{found}}, confirmed},
		{"what it has made itself does not count", absence{lasted: hour, configChanged: true, witnesses: ws{newcomer}}, heldForConfig},
		{"nor does one namesake among many that are missing", absence{lasted: hour, configChanged: true, witnesses: ws{found, lost, lost}}, heldForConfig},
		{"a namesake is not vouched for by namesakes", absence{lasted: hour, configChanged: true, namesake: true, witnesses: ws{found, found}}, heldForConfig},
		{"but by a resource that can be no other", absence{lasted: minute, configChanged: true, namesake: true, witnesses: ws{{presence: present, shared: true, unique: true}}}, confirmed},
		{"a person may say that it has moved", absence{configChanged: true, approved: true}, confirmed},
		{"and latecomers follow, however late", absence{lasted: minute, configChanged: true, latecomer: true, sinceApproval: hour, witnesses: ws{newcomer}}, confirmed},
	} {
		c.a.delay = 15 * minute
		check.Equal(t, c.why, weigh(c.a), c.want)
	}
}

func TestPresence(t *testing.T) {
	text := &descriptor.Type{Kind: descriptor.String}
	root := &descriptor.Type{Kind: descriptor.Object, Fields: []*descriptor.Field{
		{Name: "policy", Type: text, Required: true}, {Name: "note", Type: text, Optional: true}, {Name: "etag", Type: text, Computed: true},
	}}
	values := func(policy, note, etag string) tf.Object {
		return tf.Object{"policy": policy, "note": note, "etag": etag}
	}
	for _, c := range []struct {
		why  string
		r    reading
		want presence
	}{
		{"nothing is there", reading{}, missing},
		{"it has drifted", reading{current: values("x", "", "x"), settled: true}, present},
		{"only a shell is left", reading{current: values("", "n", "e"), settled: true}, missing},
		{"a first read may drop what it cannot see", reading{current: values("", "n", "e")}, present},
		{"another place has a namesake", reading{current: values("p", "x", "e"), moved: true}, missing},
		{"outputs change by themselves", reading{current: values("p", "n", "x"), moved: true}, present},
	} {
		c.r.root, c.r.stored = root, values("p", "n", "e")
		check.Equal(t, c.why, c.r.presence(), c.want)
	}
	unique := func(before, after string) bool {
		return reading{root: root, stored: values("db1", "", before), current: values("db1", "", after)}.unique()
	}
	check.Equal(t, "which outputs are unique", []bool{unique("7f3a", "7f3a"), unique("7f3a", "90c2"), unique("roles/db1", "roles/db1"), unique("active", "active")},
		[]bool{true, false, false, false})
}

func TestRecurringDrift(t *testing.T) {
	now := time.Now()
	d := nextDrift(nil, "i", []string{"a", "b"}, now, time.Minute)
	for range recurringAfter - 1 {
		check.Equal(t, "the time for which early drift shows", recurringFor(&d, "i", now)+repairDelay(d), 0)
		now = now.Add(time.Minute)
		d = nextDrift(&d, "i", []string{"b", "c"}, now, time.Minute)
	}
	check.Equal(t, "the fields that came back each time", d.Paths, []string{"b"})
	check.Equal(t, "the wait before a repair", repairDelay(d), 10*time.Second)
	check.Equal(t, "the time for which it shows", recurringFor(&d, "i", now), 150*time.Second)
	check.Equal(t, "the same after an edit", recurringFor(&d, "edited", now), 0)

	check.Equal(t, "the count for other fields", nextDrift(&d, "i", []string{"x"}, now, time.Minute).Count, 1)
	check.Equal(t, "the count after an edit", nextDrift(&d, "edited", d.Paths, now, time.Minute).Count, 1)
	check.Equal(t, "the count an hour later", nextDrift(&d, "i", d.Paths, now.Add(time.Hour), time.Minute).Count, 1)
	check.Equal(t, "the same with hourly polls", nextDrift(&d, "i", d.Paths, now.Add(time.Hour), time.Hour).Count, recurringAfter+1)
}

func TestAWitnessVouchesOnlyForWhereItIsRead(t *testing.T) {
	west := []string{"west"}
	check.Equal(t, "both are read with a new credential", vouches(west, west, "rotated", "rotated"), true)
	check.Equal(t, "the witness was made after the change", vouches(west, []string{"rotated"}, "rotated", "rotated"), false)
	check.Equal(t, "the resource's region was edited", vouches(west, west, "west", "east"), false)
}
