package reconcile

import (
	"github.com/jetway-io/jetway/internal/resource/inquiry"
	"github.com/jetway-io/jetway/internal/runtime/preview"
)

// questions returns what a Preview may ask.
func (r *Reconciler) questions() map[string]preview.Answerer {
	return map[string]preview.Answerer{
		inquiry.Describe: preview.Typed(r.describeKind),
		inquiry.Discover: preview.Typed(r.discover),
		inquiry.Export:   preview.Typed(r.export),
	}
}
