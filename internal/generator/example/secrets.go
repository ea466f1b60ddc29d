package example

import (
	"encoding/json"
	"regexp"
	"slices"
	"strconv"

	"github.com/jetway-io/jetway/internal/generator/model"
	"github.com/jetway-io/jetway/internal/tf/schema"
)

var secretKey = regexp.MustCompile(`^[\w.-]+$`)

// secret moves a sensitive value to a Secret, and returns the reference to it.
func (t translator) secret(f *model.Field, v value, parent string) (ref model.ExampleValue, written bool) {
	t.secretRef = join(parent, f.SecretRef)
	content, written := t.value(f.Type, v, join(parent, f.JSON))
	switch {
	case !written:
	case f.Type.Kind == schema.Map && !slices.ContainsFunc(content.Members, func(m model.ExampleMember) bool { return !secretKey.MatchString(m.Name) }):
		o := t.objects[t.of]
		whole := &model.ExampleSecret{Name: t.uniqueName(t.of) + "-" + strconv.Itoa(len(o.Secrets)+1), Data: map[string]string{}}
		for _, m := range content.Members {
			whole.Data[m.Name] = secretText(m.ExampleValue)
		}
		o.Secrets, ref.Secret = append(o.Secrets, whole), &model.ExampleKey{Name: whole.Name}
	case f.SecretList():
		for _, item := range content.Items {
			ref.Items = append(ref.Items, t.store(f.JSON, item))
		}
	default:
		ref = t.store(f.JSON, content)
	}
	return ref, written
}

// store adds a key to the object's own Secret.
func (t translator) store(name string, content model.ExampleValue) model.ExampleValue {
	o, secretName := t.objects[t.of], t.uniqueName(t.of)
	i := slices.IndexFunc(o.Secrets, func(s *model.ExampleSecret) bool { return s.Name == secretName })
	if i < 0 {
		i, o.Secrets = len(o.Secrets), append(o.Secrets, &model.ExampleSecret{Name: secretName, Data: map[string]string{}})
	}
	key, data := name, o.Secrets[i].Data
	if _, taken := data[key]; taken {
		key += "-" + strconv.Itoa(len(data)+1)
	}
	data[key] = secretText(content)
	return model.ExampleValue{Secret: &model.ExampleKey{Name: secretName, Key: key}}
}

// secretText returns a string as it is, and anything else as JSON.
func secretText(v model.ExampleValue) string {
	encoded := asJSON(v)
	if text, ok := (value{Literal: encoded}).Text(); ok {
		return text
	}
	return string(encoded)
}

func asJSON(v model.ExampleValue) (encoded json.RawMessage) {
	items, members := []json.RawMessage{}, map[string]json.RawMessage{}
	for _, item := range v.Items {
		items = append(items, asJSON(item))
	}
	for _, m := range v.Members {
		members[m.Name] = asJSON(m.ExampleValue)
	}
	// The parts are valid JSON, so these cannot fail.
	switch {
	case v.Literal != nil:
		encoded = v.Literal
	case v.Items != nil:
		encoded, _ = json.Marshal(items)
	default:
		encoded, _ = json.Marshal(members)
	}
	return encoded
}
