package convert_test

import (
	"testing"

	"github.com/jetway-io/jetway/internal/resource/convert"
	"github.com/jetway-io/jetway/internal/resource/descriptor"
	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/tf"
)

func named(field string, u descriptor.Upjet) *descriptor.Resource {
	r := &descriptor.Resource{NameField: field, Upjet: &u, Root: &descriptor.Type{Kind: descriptor.Object}}
	for _, name := range []string{"id", "name", "arn", "parent"} {
		r.Root.Fields = append(r.Root.Fields, &descriptor.Field{Name: name, Type: text, Optional: true})
	}
	return r
}

func TestUpjetsNamesAndIDs(t *testing.T) {
	type upjet = descriptor.Upjet
	region := func(path string) any { return map[string]any{"region": "north"}[path] }
	for _, c := range []struct {
		why      string
		resource *descriptor.Resource
		values   string
		// id is what the name leads back to.
		name, id string
	}{
		{"an assigned ID", named("", upjet{}), `{"id": "i-1", "name": "n"}`, "i-1", "i-1"},
		{"a name", named("name", upjet{}), `{"id": "n", "name": "n"}`, "n", "n"},
		{"a prefix", named("name", upjet{NamePrefix: "alias/"}), `{"id": "alias/n", "name": "alias/n"}`, "n", "alias/n"},
		{"an explicit name is not the external name", named("name", upjet{NameExplicit: true}), `{"id": "i-1", "name": "n"}`, "i-1", "i-1"},
		{"an attribute", named("", upjet{NameAttribute: "arn"}), `{"arn": "arn:1"}`, "arn:1", "arn:1"},
		{"a part of the ID", named("", upjet{ID: "{{parent}}/{{external_name}}"}), `{"id": "a/b/c/d", "parent": "a/b"}`, "c/d", "a/b/c/d"},
		{"an ID that spells an argument otherwise", named("", upjet{ID: "{{parent}}/{{external_name}}"}), `{"id": "a/d", "parent": "A"}`, "d", "A/d"},
		{"an argument of the provider block", named("name", upjet{ID: "{{region}}:{{external_name}}"}), `{"id": "north:n", "name": "n"}`, "n", "north:n"},
		{"a part that only the provider knows", named("name", upjet{ID: "arn:{{?}}:{{external_name}}"}), `{"id": "arn:1:n", "name": "n"}`, "n", ""},
		{"an ID of arguments alone", named("", upjet{ID: "{{parent}},{{name}}"}), `{"id": "p,n", "parent": "p", "name": "n"}`, "p,n", "p,n"},
		{"and of unknown parts", named("", upjet{ID: "{{?}},{{name}}"}), `{"id": "1,n", "name": "n"}`, "1,n", "1,n"},
		{"an ID of another form", named("", upjet{ID: "x/{{external_name}}"}), `{"id": "y"}`, "y", "x/y"},
	} {
		values := decode(t, c.values)
		check.Equal(t, c.why+": the name", convert.UpjetName(c.resource, values), c.name)
		check.Equal(t, c.why+": the ID", convert.UpjetID(c.resource, c.name, values, region), c.id)
		check.Equal(t, c.why+": whether it goes by that name", convert.GoesBy(c.resource, values, c.name), true)
	}

	for name, want := range map[string]bool{"zones/i-10": true, "i-10": true, "i-1": false, "10": false, "": false} {
		check.Equal(t, "whether it goes by "+name, convert.GoesBy(named("", upjet{}), tf.Object{"id": "zones/i-10"}, name), want)
	}
}

func TestUpjetsConnectionKeys(t *testing.T) {
	values := `{"keys": {"a": "1", "b.c": "2"}, "users": [{"user_name": "u"}, {"user_name": "v", "password": "3"}]}`
	details := convert.UpjetDetails(server, decode(t, values))
	check.Equal(t, "the keys", details, map[string][]byte{"attribute.key.a": []byte("1"), "attribute.key.b.c": []byte("2"), "attribute.users.1.password": []byte("3")})

	estate := convert.Estate{Shown: decode(t, `{"users": [{"user_name": "u"}, {"user_name": "v"}]}`), Details: details}
	expect(t, values, estate.Values(&descriptor.Resource{Root: server}))
}

func TestAnEstateMakesAState(t *testing.T) {
	r := &descriptor.Resource{Root: server}
	for why, c := range map[string]struct {
		status, arguments, earlier, want string
		details                          map[string][]byte
	}{
		"the status wins over the spec, which has what the status leaves out": {
			status: `{"count": 1, "tags": {"a": "1"}, "scaling": {"maxSize": 2}}`, arguments: `{"name": "n", "count": 9, "tags": {"b": "2"}}`,
			want: `{"name": "n", "count": 1, "tags": {"a": "1"}, "scaling": [{"max_size": 2}]}`,
		},
		"what another release gave is converted or left out": {
			status: `{"name": 1, "count": "x", "gone": true, "tags": ["a"], "scaling": [{"maxSize": "2"}]}`,
			want:   `{"name": "1", "scaling": [{"max_size": 2}]}`,
		},
		"a secret in a set goes to its own element": {
			status: `{"guests": [{"userName": "a"}, {"userName": "b"}]}`, arguments: `{"guests": [{"user_name": "b", "password": "B"}, {"user_name": "a", "password": "A"}]}`,
			want: `{"guests": [{"user_name": "a", "password": "A"}, {"user_name": "b", "password": "B"}]}`,
		},
		"the connection Secret says which secret was applied": {
			status: `{"users": [{"userName": "a"}]}`, arguments: `{"users": [{"user_name": "a", "password": "new"}]}`,
			details: map[string][]byte{"attribute.users.0.password": []byte("old"), "attribute.users.1.password": []byte("stale")},
			want:    `{"users": [{"user_name": "a", "password": "old"}]}`,
		},
		"and makes up for a lost status": {
			details: map[string][]byte{"attribute.users.0.password": []byte("p")}, want: `{"users": [{"password": "p"}]}`,
		},
		"an earlier state gives only what no status shows": {
			earlier: `{"count": 1, "hidden": "h", "keys": {"a": "1"}}`, want: `{"hidden": "h", "keys": {"a": "1"}}`,
		},
	} {
		t.Run(why, func(t *testing.T) {
			e := convert.Estate{Shown: convert.FromStatus(server, decode(t, c.status)), Arguments: decode(t, c.arguments), Earlier: decode(t, c.earlier), Details: c.details}
			expect(t, c.want, e.Values(r))
		})
	}
}

func TestStandingArgumentsAskForNoChange(t *testing.T) {
	expect(t, `{"name": "old", "scaling": [{"max_size": 1}]}`, convert.Standing(server,
		decode(t, `{"name": "new", "hidden": "added", "scaling": [{"max_size": 2}], "quota": [{"max_size": 3}]}`),
		decode(t, `{"name": "old", "hidden": "", "count": 7, "scaling": [{"max_size": 1, "min_size": 1}]}`)))
}
