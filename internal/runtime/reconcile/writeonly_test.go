package reconcile

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/jetway-io/jetway/internal/resource/convert"
	"github.com/jetway-io/jetway/internal/resource/descriptor"
	"github.com/jetway-io/jetway/internal/resource/state"
	"github.com/jetway-io/jetway/internal/runtime/resolve"
	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/tf"
	"github.com/jetway-io/jetway/internal/tf/engine"
	"github.com/jetway-io/jetway/pkg/apis"
)

func writeOnlyRoot() *descriptor.Type {
	text, number := &descriptor.Type{Kind: descriptor.String}, &descriptor.Type{Kind: descriptor.Number}
	writeOnly := func(name, companion string) *descriptor.Field {
		return &descriptor.Field{Name: name, Type: text, WriteOnly: true, VersionField: companion}
	}
	user := &descriptor.Type{Kind: descriptor.Object, Fields: []*descriptor.Field{writeOnly("password", "rotation")}}
	return &descriptor.Type{Kind: descriptor.Object, Fields: []*descriptor.Field{
		writeOnly("key", "key_version"), {Name: "key_version", Type: number},
		writeOnly("id", "revision"), writeOnly("secret", "revision"), {Name: "revision", Type: text},
		{Name: "users", Type: &descriptor.Type{Kind: descriptor.List, Elem: user}}, {Name: "rotation", Type: number},
		writeOnly("pin", ""),
	}}
}

func TestDeliveries(t *testing.T) {
	root, sent := writeOnlyRoot(), state.WriteOnly{Digest: resolve.Digest("salt", "old"), Version: 3}
	object := func(members string) tf.Object {
		v, err := tf.DecodeJSON(json.RawMessage("{" + members + "}"))
		check.Must(t, err)
		return v.(tf.Object)
	}
	for _, c := range []struct {
		why, spec string
		// noted lists the paths for which the state notes the value "old" as sent, with version 3.
		noted string
		// current is the resource as read, unless it is absent.
		current         string
		absent, tainted bool
		ignore          string

		// companions are the values that are added to the spec's, and version is what is to be stored.
		companions string
		version    int64
		// unsent is part of what is reported if the plan then finds nothing to do.
		unsent string
	}{
		{why: "the first value has version 1", spec: `"key": "old"`, absent: true, companions: `"key_version": 1`, version: 1, unsent: "key has not"},
		{why: "the same value keeps its version", spec: `"key": "old"`, noted: "key", current: `"key_version": 3`, companions: `"key_version": 3`, version: 3},
		{why: "a new value raises it", spec: `"key": "new"`, noted: "key", current: `"key_version": 3`, companions: `"key_version": 4`, version: 4, unsent: "key has not"},
		{why: "unless its changes are ignored", spec: `"key": "new"`, noted: "key", ignore: "key", current: `"key_version": 3`, companions: `"key_version": 3`, version: 3},
		{why: "an ignored companion holds it back", spec: `"key": "new"`, noted: "key", ignore: "key_version", companions: `"key_version": 4`, version: 4},
		{why: "the user's own version wins", spec: `"key": "new", "key_version": 9`, noted: "key", current: `"key_version": 9`, version: 9},
		{why: "an imported version is passed", spec: `"key": "new"`, current: `"key_version": 1`, companions: `"key_version": 2`, version: 2, unsent: "key has not"},
		{why: "a lost x_version is set again", spec: `"key": "old"`, noted: "key", companions: `"key_version": 3`, version: 3},

		{why: "either value raises a shared companion", spec: `"id": "old", "secret": "new"`, noted: "id secret", current: `"revision": "3"`, companions: `"revision": "4"`, version: 4, unsent: "of secret has not"},
		{why: "both raise it once", spec: `"id": "new", "secret": "new"`, noted: "id secret", current: `"revision": "3"`, companions: `"revision": "4"`, version: 4, unsent: "id, secret has not"},
		{why: "one in place of the other raises it", spec: `"secret": "old"`, noted: "id", current: `"revision": "3"`, companions: `"revision": "4"`, version: 4, unsent: "secret has not"},
		{
			why: "the items of a list share one around them", spec: `"users": [{"password": "old"}, {"password": "new"}]`, noted: "users.0.password",
			current: `"rotation": 3`, companions: `"rotation": 4`, version: 4, unsent: "of users[1].password has not",
		},

		{why: "a companion that was never set stays unset", spec: `"id": "old"`, noted: "id", version: 3, unsent: "spec.forProvider.revision to 1"},
		{why: "quietly, if it is ignored", spec: `"id": "old"`, noted: "id", ignore: "revision", version: 3},
		{why: "until the value changes", spec: `"id": "new"`, noted: "id", companions: `"revision": "4"`, version: 4, unsent: "id has not"},
		{why: "or the resource is made again", spec: `"id": "old"`, noted: "id", absent: true, companions: `"revision": "3"`, version: 3},
		{why: "or mended after a failed create", spec: `"id": "old"`, noted: "id", tainted: true, companions: `"revision": "3"`, version: 3},

		{why: "without a companion, the same value is sent", spec: `"pin": "old"`, noted: "pin", version: 3},
		{why: "a new one is not", spec: `"pin": "new"`, noted: "pin", version: 4, unsent: "pin has not"},
		{why: "nor is that of an adopted resource", spec: `"pin": "old"`, version: 1, unsent: "pin has not"},
		{why: "which the user may accept", spec: `"pin": "old"`, ignore: "pin", version: 1},
	} {
		t.Run(c.why, func(t *testing.T) {
			record := state.Record{Salt: "salt", Instance: &tf.Instance{}, WriteOnly: map[string]state.WriteOnly{}}
			for path := range strings.FieldsSeq(c.noted) {
				record.WriteOnly[path] = sent
			}
			in := resolve.Inputs{Values: object(c.spec)}
			if c.ignore != "" {
				in.Ignore = []tf.Path{convert.PatternPath(root, c.ignore)}
			}
			want := desired{Inputs: in}.delivering(root, findDeliveries(root, in, record))
			var have observed
			if !c.absent {
				have.current = &engine.Observation{Instance: &tf.Instance{Tainted: c.tainted}, Values: object(c.current)}
			}
			now, err := newSnapshot(target{resource: &descriptor.Resource{Root: root}}, want, have, record, "")
			check.Must(t, err)
			want = now.want

			check.Equal(t, "the values", want.Values, object(strings.TrimSuffix(c.spec+","+c.companions, ",")))
			check.Equal(t, "the values that were given", in.Values, object(c.spec))
			check.Equal(t, "there is something to store", len(want.writeOnly) > 0, true)
			for path, stored := range want.writeOnly {
				check.Equal(t, "the version to store for "+path, stored.Version, c.version)
			}
			o := reportUnsent(root, want.deliveries)
			if o.Is(apis.ReasonWriteOnlyNotSent) != (c.unsent != "") || o != nil && !strings.Contains(o.Err.Error(), c.unsent) {
				t.Errorf("the outcome is %+v, want one that says %q", o, c.unsent)
			}
		})
	}
}

func TestCompanionsInTheDigestOfTheInputs(t *testing.T) {
	root := writeOnlyRoot()
	record := state.Record{Salt: "salt", Instance: &tf.Instance{}, WriteOnly: map[string]state.WriteOnly{"id": {Digest: resolve.Digest("salt", "old"), Version: 1}}}
	digest := func(spec, current tf.Object) string {
		in := resolve.Inputs{Values: spec}
		have := observed{current: &engine.Observation{Instance: record.Instance, Values: current}}
		now, err := newSnapshot(target{resource: &descriptor.Resource{Root: root}}, desired{Inputs: in}.delivering(root, findDeliveries(root, in, record)), have, record, "")
		check.Must(t, err)
		return now.digests.Inputs
	}
	old, changed := tf.Object{"id": "old"}, tf.Object{"id": "new"}
	check.Equal(t, "a withheld companion leaves the baseline as it was", digest(old, nil), resolve.Digest(old, []string(nil), "", ""))
	check.Equal(t, "setting it by hand is no edit", digest(tf.Object{"id": "old", "revision": "1"}, nil) == digest(old, nil), false)

	at2, at3 := tf.Object{"revision": "2"}, tf.Object{"revision": "3"}
	check.Equal(t, "a retry after a failure that left its version", digest(changed, at3), digest(changed, at2))
	check.Equal(t, "holding the version by hand is no edit", digest(tf.Object{"id": "new", "revision": "2"}, at2) == digest(changed, at2), false)
}
