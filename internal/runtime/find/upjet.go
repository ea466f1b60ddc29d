package find

import (
	"cmp"
	"context"
	"maps"

	"github.com/jetway-io/jetway/internal/resource/convert"
	"github.com/jetway-io/jetway/internal/tf"
	"github.com/jetway-io/jetway/internal/tf/engine"
)

// Upjet does not import. It makes a state of the id and the arguments, and has the plugin
// read that. So its external names need be no import IDs, and its types need no importer.

// ID returns the id that an external name and arguments stand for under Upjet's conventions, or "".
func (f Finder) ID(name string, arguments tf.Object) string {
	return convert.UpjetID(f.Resource, name, arguments, func(path string) any {
		return tf.Get(f.Settings, convert.PatternPath(f.Provider.Root, path))
	})
}

// direct returns the query that reads the resource of an external name. It is empty if the id is not known.
func (f Finder) direct(name string, arguments tf.Object) tf.Query {
	r := f.Resource
	q := tf.Query{Direct: true, Scope: f.Scope(arguments), Name: name, NameField: r.Upjet.NameAttribute}
	if argument := convert.UpjetArgument(r, name); argument != "" {
		q.NameField, q.Name = r.NameField, argument
		arguments = convert.WithAttributes(r.Root, arguments, map[string]string{r.NameField: argument})
	}
	if q.ImportID = f.ID(name, arguments); r.Root.Field("id") == nil && q.NameField != "" {
		q.ImportID = cmp.Or(q.ImportID, q.Name) // The read goes by the other attributes.
	}
	if q.ImportID == "" {
		return tf.Query{}
	}
	return q
}

// read answers a direct query.
func (f Finder) read(ctx context.Context, q tf.Query) (*engine.Observation, error) {
	attributes := map[string]string{"id": q.ImportID, q.NameField: q.Name}
	maps.Copy(attributes, q.Scope)
	return f.Importer.Read(ctx, convert.AsState(f.Resource.Root, f.Arguments, attributes))
}

// forUpjet is [Finder.For] for a type whose identity does not follow from the arguments, and that
// declares no import ID. ok is false if the bound name is all that there is to look for.
func (f Finder) forUpjet(arguments tf.Object) (q tf.Query, ok bool) {
	r := f.Resource
	if r.NameField == "" || r.Upjet.NameExplicit || f.argument(arguments, r.NameField) == "" {
		return tf.Query{}, true
	}
	q = f.direct(convert.UpjetName(r, arguments), arguments)
	return q, !q.Empty()
}

// namedByUpjet is [Finder.Named] under Upjet's conventions.
func (f Finder) namedByUpjet(ctx context.Context, name string, arguments tf.Object) (*engine.Observation, error) {
	argument := convert.UpjetArgument(f.Resource, name)
	q := f.direct(name, arguments)
	if q.Empty() {
		return f.namedByImport(ctx, cmp.Or(argument, name), arguments)
	}
	found, err := f.Find(ctx, q)
	if found != nil || err != nil && !Unsearchable(err) {
		return found, err
	}
	if err != nil {
		return f.namedByImport(ctx, cmp.Or(argument, name), arguments)
	}
	// An import by the bare name could find a namesake that has another parent.
	if f.Resource.Upjet.ID != "" && f.Resource.ImportID == "" {
		return nil, nil
	}
	// The name may be an import ID all the same. If that look fails, the first answer stands.
	found, _ = f.namedByImport(ctx, cmp.Or(argument, name), arguments)
	return found, nil
}

// Rival returns the resource that an external name leads to, where another is known by other means. The name may
// be spelled in a way that only Upjet's own code reads, so an error counts only if the outside system gave no answer.
func (f Finder) Rival(ctx context.Context, name string, arguments tf.Object) (*engine.Observation, error) {
	q := f.direct(name, arguments)
	found, err := f.namedByUpjet(ctx, name, arguments)
	if err != nil && classify(err, q) == refused {
		return nil, err
	}
	// A read that goes by the arguments finds the resource under any id.
	if decoy, ok := decoyOf(q); found != nil && ok && f.ask(ctx, decoy).found != nil {
		return nil, nil
	}
	return found, nil
}
