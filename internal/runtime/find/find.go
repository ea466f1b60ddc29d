// Package find looks for external resources that no state leads to: before a
// create, after an interrupted one, and for an adoption.
//
// A look has three answers. The resource is there, it is absent, or an error
// leaves that unknown. Importers do not keep these apart: some fail on what is
// absent, and others succeed whatever they are asked. So a doubtful answer is
// compared with the one for a name that cannot exist.
package find

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jetway-io/jetway/internal/resource/convert"
	"github.com/jetway-io/jetway/internal/resource/descriptor"
	"github.com/jetway-io/jetway/internal/tf"
	"github.com/jetway-io/jetway/internal/tf/engine"
)

// An Importer is what a [Finder] needs of an [engine.Client].
type Importer interface {
	IdentityAttributes() (required, optional []string)
	Import(context.Context, tf.Query) (*engine.Observation, error)
	CheckImport(context.Context, tf.Query) error
	Read(context.Context, tf.Object) (*engine.Observation, error)
	List(ctx context.Context, arguments map[string]string, withValues bool, visit func(engine.Listed) bool) error
}

// A Finder looks for resources of one type, through one provider config.
type Finder struct {
	Importer Importer
	// Resource describes the type, and Provider the provider block.
	Resource, Provider *descriptor.Resource
	// Arguments are the resource's, and Settings the provider block's. Only Upjet's conventions need them.
	Arguments, Settings tf.Object
}

// local reports whether the provider takes no configuration, and so has no outside system, like random.
func (f Finder) local() bool { return len(f.Provider.Root.Fields) == 0 }

// An UnsearchableError means that asking again will not help: the type has no
// importer, or its importer does not take such a query.
type UnsearchableError struct{ error }

func (e UnsearchableError) Unwrap() error { return e.error }

// Unsearchable reports whether err is an [UnsearchableError].
func Unsearchable(err error) bool {
	_, is := errors.AsType[UnsearchableError](err)
	return is
}

// Find returns the resource, or nil if it is absent, or an error if that is unknown.
func (f Finder) Find(ctx context.Context, q tf.Query) (*engine.Observation, error) {
	found, err := f.byImport(ctx, q)
	if found != nil || err != nil && !Unsearchable(err) || q.Identity != nil || q.NameField == "" || q.NameField != f.Resource.NameField {
		return found, err
	}
	// The name may be no import ID, as where that is an ARN.
	if listed, listErr := f.byListing(ctx, q); !errors.Is(listErr, engine.ErrNotListable) {
		return listed, listErr
	}
	return nil, err
}

func (f Finder) byImport(ctx context.Context, q tf.Query) (*engine.Observation, error) {
	first := f.ask(ctx, q)
	if first.found == nil && (first.err == nil || classify(first.err, q) != refused) {
		// One answer may come from a replica that lags, or from a gateway that has lost its route.
		if again := f.ask(ctx, q); again.found != nil || again.err != nil {
			first = again
		}
	}
	if first.found == nil && (first.err == nil || classify(first.err, q) == refused) {
		return nil, first.err
	}
	if first.found != nil && f.local() {
		return first.found, nil // Such a resource is made from its ID.
	}
	var control answer
	if decoy, ok := decoyOf(q); ok {
		if control = f.ask(ctx, decoy); control.err != nil && classify(control.err, decoy) == refused {
			control = f.ask(ctx, decoy)
		}
	}
	return judge(f.Resource, first, control)
}

// ask makes one import, and checks that it has looked in the right place.
func (f Finder) ask(ctx context.Context, q tf.Query) answer {
	look := f.Importer.Import
	if q.Direct {
		look = f.read
	}
	found, err := look(ctx, q)
	if region := q.Scope["region"]; found == nil && q.Identity == nil && !q.Direct && region != "" && !strings.Contains(q.ImportID, "@") &&
		(err == nil || classify(err, q) != refused) {
		// An importer that makes calls of its own can learn the region only from this suffix.
		suffixed := q
		suffixed.ImportID += "@" + region
		if there, _ := f.Importer.Import(ctx, suffixed); there != nil {
			found, err = there, nil
		}
	}
	if found == nil {
		return answer{query: q, err: err}
	}
	for name, want := range q.Scope {
		// Either may be spelled as a link that ends in the other.
		if got, _ := convert.Text(found.Values[name]); !strings.HasSuffix(got, want) && !strings.HasSuffix(want, got) {
			return answer{query: q, err: UnsearchableError{fmt.Errorf("the importer looks in the %s %q, and not in %q", name, got, want)}}
		}
	}
	return answer{query: q, found: found}
}

// Named finds the resource that an external name stands for. arguments are those of the spec.
func (f Finder) Named(ctx context.Context, name string, arguments tf.Object) (*engine.Observation, error) {
	if f.Resource.Upjet != nil {
		return f.namedByUpjet(ctx, name, arguments)
	}
	return f.namedByImport(ctx, name, arguments)
}

func (f Finder) namedByImport(ctx context.Context, name string, arguments tf.Object) (*engine.Observation, error) {
	absent := false
	if q, given := f.identityFor(name, arguments); !q.Empty() {
		// The name may be an import ID that is no part of the identity, so an error settles nothing.
		found, err := f.Find(ctx, q)
		if found != nil && (given || f.goesBy(name, q, found)) {
			return found, nil
		}
		absent = found == nil && err == nil
	}
	found, err := f.Find(ctx, f.importFor(name, arguments))
	if absent && Unsearchable(err) {
		return nil, nil
	}
	return found, err
}

func (f Finder) goesBy(name string, q tf.Query, found *engine.Observation) bool {
	return name == found.Values["id"] || name == q.Name || name == convert.ImportID(f.Resource, found.Values) || name == Label(q)
}

// MadeUp reports whether an import has taken a secret from an ID that all resources of the
// type have, as that of a random_password does from "none".
func (f Finder) MadeUp(ctx context.Context, name string, found *engine.Observation) bool {
	if found.Values["id"] != name || !slices.Contains(convert.Secrecy{}.Secrets(f.Resource.Root, found.Values), name) {
		return false
	}
	decoy, _ := decoyOf(f.importFor(name, nil))
	control := f.ask(ctx, decoy)
	return control.found != nil && control.found.Values["id"] == name
}

// Rejects reports whether the importer refuses an external name on its own, as it does an
// ID that is made up for the state. If it cannot import anything, no name is better than another.
func (f Finder) Rejects(ctx context.Context, name string, values tf.Object) bool {
	place := tf.Object{}
	for field, text := range f.Scope(values) {
		place[field] = text
	}
	q := f.importFor(name, place)
	if err := f.Importer.CheckImport(ctx, q); err == nil || classify(err, q) != malformed {
		return false
	}
	q, given := f.identityFor(name, place)
	if !given {
		return true
	}
	found, err := f.Importer.Import(ctx, q)
	return found == nil && (err == nil || classify(err, q) != refused)
}
