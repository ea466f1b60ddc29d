package find

import (
	"cmp"
	"crypto/rand"
	"encoding/hex"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/jetway-io/jetway/internal/resource/convert"
	"github.com/jetway-io/jetway/internal/resource/descriptor"
	"github.com/jetway-io/jetway/internal/tf"
)

// scopeNames are the arguments by which a resource says that it lives elsewhere
// than its provider block does.
var scopeNames = []string{"region", "project", "zone", "location", "namespace"}

// Scope returns those of the values that say where a resource lives.
func (f Finder) Scope(values tf.Object) map[string]string {
	var scope map[string]string
	_, optional := f.Importer.IdentityAttributes()
	for _, name := range scopeNames {
		if text := f.argument(values, name); text != "" && (f.Provider.Root.Field(name) != nil || slices.Contains(optional, name)) {
			if scope == nil {
				scope = map[string]string{}
			}
			scope[name] = text
		}
	}
	return scope
}

// argument returns the text of a top-level argument, or "".
func (f Finder) argument(values tf.Object, name string) string {
	if field := f.Resource.Root.Field(name); field == nil || !field.Input() {
		return ""
	}
	text, _ := convert.Text(values[name])
	return text
}

// For returns the query for the resource that the arguments would create. It is
// empty if the outside system chooses what the resource is known by.
func (f Finder) For(arguments tf.Object) tf.Query {
	if q, missing := f.identity(arguments); !q.Empty() && len(missing) == 0 {
		return q
	}
	if f.Resource.Upjet != nil && f.Resource.ImportID == "" {
		if q, ok := f.forUpjet(arguments); ok {
			return q
		}
	}
	q := tf.Query{ImportID: convert.ImportID(f.Resource, arguments)}
	if fields := convert.ImportFields(f.Resource); q.ImportID != "" && len(fields) > 0 {
		q.Scope, q.NameField = f.Scope(arguments), f.naming(fields)
		q.Name, _ = convert.Text(tf.Get(arguments, convert.PatternPath(f.Resource.Root, q.NameField)))
	}
	return q
}

// identity fills in as much of the type's identity as the arguments give.
func (f Finder) identity(arguments tf.Object) (q tf.Query, missing []string) {
	required, optional := f.Importer.IdentityAttributes()
	if len(required)+len(optional) == 0 {
		return tf.Query{}, nil
	}
	q = tf.Query{Identity: map[string]string{}, Scope: f.Scope(arguments)}
	for _, name := range slices.Concat(required, optional) {
		if text := f.argument(arguments, name); text != "" {
			q.Identity[name] = text
		} else if slices.Contains(required, name) {
			missing = append(missing, name)
		}
	}
	if fields := keyFields(q); len(fields) > 0 {
		q.NameField = f.naming(fields)
		q.Name = q.Identity[q.NameField]
	}
	return q, missing
}

// identityFor returns the identity that an external name may stand for. given is
// set if the name is a part of it, and is not if the arguments alone make it up.
func (f Finder) identityFor(name string, arguments tf.Object) (q tf.Query, given bool) {
	q, missing := f.identity(arguments)
	switch {
	case len(missing) == 0:
		return q, false
	case len(missing) > 1:
		return tf.Query{}, false
	}
	q.Identity[missing[0]], q.NameField, q.Name = name, missing[0], name
	return q, true
}

// importFor returns the query by import ID for an external name, which is either
// a whole ID or the value of the bound argument alone.
func (f Finder) importFor(name string, arguments tf.Object) tf.Query {
	q := tf.Query{ImportID: ImportID(f.Resource, arguments, name), Scope: f.Scope(arguments), Name: name}
	if field := f.Resource.NameField; field != "" {
		bound, _ := convert.NameIn(f.Resource, name)
		q.NameField, q.Name = field, cmp.Or(bound, name)
	}
	return q
}

// ImportID returns the ID by which the resource with an external name is imported.
func ImportID(r *descriptor.Resource, arguments tf.Object, externalName string) string {
	if _, whole := convert.NameIn(r, externalName); whole || r.NameField == "" || arguments == nil {
		return externalName
	}
	arguments = maps.Clone(arguments)
	arguments[r.NameField] = externalName
	return cmp.Or(convert.ImportID(r, arguments), externalName)
}

// Label returns an external name that leads to the query's resource, given the same arguments.
func Label(q tf.Query) string {
	var parts []string
	for _, name := range keyFields(q) {
		parts = append(parts, q.Identity[name])
	}
	return cmp.Or(q.ImportID, strings.Join(parts, ","), "default")
}

// keyFields returns the attributes of a query's identity that say which resource it is, and not where.
func keyFields(q tf.Query) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(q.Identity)), func(name string) bool { return q.Scope[name] != "" })
}

// naming picks, of the attributes that identify a resource, the one most like its own name.
func (f Finder) naming(fields []string) string {
	if i := slices.IndexFunc(fields, f.ownName); i >= 0 {
		return fields[i]
	}
	return fields[len(fields)-1]
}

var nameSuffix = regexp.MustCompile(`_(name|id|identifier|key|path)$`)

// ownName reports whether an attribute names the resource itself, as function_name does
// an aws_lambda_function. Any other names a parent, as bucket does for aws_s3_bucket_acl.
func (f Finder) ownName(field string) bool {
	return field == f.Resource.NameField || slices.Contains([]string{"name", "id", "identifier", "key", "path"}, field) ||
		strings.HasSuffix(f.Resource.Type, "_"+nameSuffix.ReplaceAllString(field, ""))
}

// Setting reports whether a query is for a setting of a parent or an account, which is
// known only by what it belongs to. Many of those exist for as long as that does.
func (f Finder) Setting(q tf.Query) bool {
	fields := keyFields(q)
	if q.Identity == nil {
		fields = convert.ImportFields(f.Resource)
	}
	return f.Resource.NameField == "" && (len(fields) == 0 || len(fields) == 1 && !f.ownName(fields[0]) || aspect.MatchString(f.Resource.Type))
}

// aspect matches the types that are a side of another resource, and go by all of its names.
var aspect = regexp.MustCompile(`_(exclusive|status)$`)

// OtherParent returns an argument that names a parent which the query leaves out, if
// the resource that was found has another. It may then be only a namesake.
func (f Finder) OtherParent(arguments, found tf.Object) (argument string) {
	for _, field := range f.Resource.Root.Fields {
		want, got := f.argument(arguments, field.Name), f.argument(found, field.Name)
		if strings.HasSuffix(field.Name, "_name") && want != "" && got != "" && want != got {
			return field.Name
		}
	}
	return ""
}

// Written reports whether someone has given a setting content, such as a policy document.
func (f Finder) Written(q tf.Query, values tf.Object) bool {
	return slices.ContainsFunc(f.Resource.Root.Fields, func(field *descriptor.Field) bool {
		text, _ := values[field.Name].(string)
		return field.Required && field.Name != q.NameField && q.Scope[field.Name] == "" && isContent(text)
	})
}

// isContent reports whether text is a JSON document, other than an empty one or the
// policy that comes with a parent. That calls itself the default and has one statement.
func isContent(text string) bool {
	v, _ := tf.DecodeJSON([]byte(text))
	document, _ := v.(tf.Object)
	id, _ := document["Id"].(string)
	statements, _ := document["Statement"].([]any)
	return len(document) > 0 && (!strings.Contains(id, "default") || len(statements) > 1)
}

var tail = regexp.MustCompile(`[[:alnum:]]{0,12}$`)

// decoyOf returns a query of the same form for a resource that cannot exist.
func decoyOf(q tf.Query) (decoy tf.Query, ok bool) {
	if q.Name == "" {
		return q, false
	}
	random := make([]byte, 6)
	_, _ = rand.Read(random) // It never fails.
	end := tail.FindString(q.Name)
	other := hex.EncodeToString(random)
	if end != "" && strings.Trim(end, "0123456789") == "" {
		other = "9" + strings.Map(func(r rune) rune { return '0' + r%10 }, other[:8]) // A number must stay one, of 32 bits.
	} else {
		other = "f" + other[1:]
	}
	decoy = q
	decoy.Name = strings.TrimSuffix(q.Name, end) + other
	if q.Identity != nil {
		decoy.Identity = maps.Clone(q.Identity)
		decoy.Identity[q.NameField] = decoy.Name
	} else if i := strings.LastIndex(q.ImportID, q.Name); i >= 0 {
		decoy.ImportID = q.ImportID[:i] + decoy.Name + q.ImportID[i+len(q.Name):]
	}
	return decoy, decoy.Identity != nil || decoy.ImportID != q.ImportID
}
