package importer

import xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"

func (im *importer) policies(r *resource) xpv2.ManagementPolicies {
	switch {
	case !im.manages(r):
		return xpv2.ManagementPolicies{xpv2.ManagementActionObserve}
	case r.instance.SkipDestroy:
		return xpv2.ManagementPolicies{xpv2.ManagementActionObserve, xpv2.ManagementActionCreate, xpv2.ManagementActionUpdate}
	}
	return xpv2.ManagementPolicies{xpv2.ManagementActionAll}
}

// noteLifecycle says what becomes of the lifecycle settings. It does so for an
// object that only observes too, since a person may widen its policies by hand.
func (r *resource) noteLifecycle() {
	if r.instance.SkipDestroy {
		r.Notef("it has destroy = false (skip_destroy), so its managementPolicies lack Delete; " +
			"while they do, it is never destroyed or replaced")
	}
	// No setting creates first. The default, replace: Block, leaves the order to a person.
	if r.instance.CreateBeforeDestroy {
		r.Notef("it has create_before_destroy, but a replacement here destroys first; " +
			"to avoid the gap, do not approve or allow one: add a second object, move its users there, and then delete this one")
	}
}
