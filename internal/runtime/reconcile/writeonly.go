package reconcile

import (
	"encoding/json"
	"slices"
	"strconv"

	"github.com/jetway-io/jetway/internal/resource/convert"
	"github.com/jetway-io/jetway/internal/resource/descriptor"
	"github.com/jetway-io/jetway/internal/resource/state"
	"github.com/jetway-io/jetway/internal/runtime/resolve"
	"github.com/jetway-io/jetway/internal/runtime/status"
	"github.com/jetway-io/jetway/internal/tf"
	"github.com/jetway-io/jetway/pkg/apis"
)

// A delivery is the write-only values that one companion sends, or one value that has
// no companion. Terraform keeps no such value, so a new one alone makes it plan nothing.
type delivery struct {
	values []writeOnlyValue
	// companion is nil if there is none. version is the number that it is to hold.
	companion tf.Path
	version   int64

	// given is set if the spec sets the companion, and ignored if it leaves that alone.
	// Either way the user says when the values are sent.
	given, ignored bool
	// alwaysSet marks a companion that every release has set: x_version beside x.
	alwaysSet bool
	// withheld is set while the companion stays unset, as an earlier release left it.
	withheld bool
}

type writeOnlyValue struct {
	path   tf.Path
	digest string
	// changed is set if the state notes another value as sent, or none.
	changed, ignored bool
}

func (d delivery) changed() bool {
	return slices.ContainsFunc(d.values, func(v writeOnlyValue) bool { return v.changed })
}

// findDeliveries groups the write-only values by companion, and raises the version of those that have changed.
func findDeliveries(root *descriptor.Type, in resolve.Inputs, record state.Record) []delivery {
	var deliveries []delivery
	convert.Walk(root, in.Values, func(n convert.Node) bool {
		if n.Field == nil || !n.Field.WriteOnly {
			return true
		}
		last := record.WriteOnly[n.Path.String()]
		v := writeOnlyValue{path: n.Path, digest: resolve.Digest(record.Salt, n.Value), ignored: slices.ContainsFunc(in.Ignore, n.Path.HasPrefix)}
		if record.Instance != nil && last.Version > 0 && v.ignored {
			v.digest = last.Digest // It is set at creation, and then left alone.
		}
		v.changed = v.digest != last.Digest

		companion := convert.Companion(root, n)
		i := slices.IndexFunc(deliveries, func(d delivery) bool { return companion != nil && slices.Equal(d.companion, companion) })
		if i < 0 {
			i, deliveries = len(deliveries), append(deliveries, delivery{companion: companion})
		}
		d := &deliveries[i]
		d.values, d.version = append(d.values, v), max(d.version, last.Version)
		d.alwaysSet = d.alwaysSet || companion.String() == n.Path.String()+"_version"
		return false
	})
	for i := range deliveries {
		d := &deliveries[i]
		if d.changed() {
			d.version++
		}
		if d.companion == nil {
			continue
		}
		d.ignored = slices.ContainsFunc(in.Ignore, d.companion.HasPrefix)
		if given := tf.Get(in.Values, d.companion); given != nil {
			d.given, d.version = true, versionIn(given)
		}
	}
	return deliveries
}

// versionIn returns the whole number that a companion holds, or else zero.
func versionIn(companion any) int64 {
	text, _ := convert.Text(companion)
	version, _ := strconv.ParseInt(text, 10, 64)
	return version
}

// withholding leaves unset each companion that the resource has never had, while its values are
// unchanged. Setting it would update, or even replace, a resource whose spec is as it was.
func (want desired) withholding(root *descriptor.Type, current tf.Object) desired {
	want, _ = want.adjusting(root, func(d *delivery) bool {
		d.withheld = !d.alwaysSet && !d.changed() && convert.Blank(tf.Get(current, d.companion))
		return d.withheld
	})
	return want
}

// withholdingNothing sets the companions that were withheld, and reports whether there were any.
func (want desired) withholdingNothing(root *descriptor.Type) (desired, bool) {
	return want.adjusting(root, func(d *delivery) (withheld bool) {
		withheld, d.withheld = d.withheld, false
		return withheld
	})
}

// outcounting raises the versions of changed values above the resource's own, and reports whether
// it had to. An imported resource has counted by itself, and some plugins take only a higher number.
func (want desired) outcounting(root *descriptor.Type, current tf.Object) (desired, bool) {
	return want.adjusting(root, func(d *delivery) bool {
		own := versionIn(tf.Get(current, d.companion))
		behind := d.changed() && d.version <= own
		if behind {
			d.version = own + 1
		}
		return behind
	})
}

// adjusting calls adjust for each delivery whose companion the runtime sets, and reports whether it changed any.
func (want desired) adjusting(root *descriptor.Type, adjust func(*delivery) bool) (_ desired, adjusted bool) {
	deliveries := slices.Clone(want.deliveries)
	for i, d := range deliveries {
		if d.companion != nil && !d.given && adjust(&deliveries[i]) {
			adjusted = true
		}
	}
	if !adjusted {
		return want, false
	}
	return want.delivering(root, deliveries), true
}

// delivering sets the companions, and what the state is to say once they are applied.
func (want desired) delivering(root *descriptor.Type, deliveries []delivery) desired {
	if len(deliveries) == 0 {
		return want
	}
	want.Values, _ = convert.Clone(want.Values).(tf.Object)
	want.deliveries, want.writeOnly = deliveries, map[string]state.WriteOnly{}
	for _, d := range deliveries {
		for _, v := range d.values {
			want.writeOnly[v.path.String()] = state.WriteOnly{Digest: v.digest, Version: d.version}
		}
		switch version := strconv.FormatInt(d.version, 10); {
		case d.companion == nil, d.given:
		case d.withheld:
			object, _ := tf.Get(want.Values, d.companion[:len(d.companion)-1]).(tf.Object)
			delete(object, d.companion[len(d.companion)-1].Name)
		case convert.TypeAt(root, d.companion).Kind == descriptor.String:
			tf.Set(want.Values, d.companion, version)
		default:
			tf.Set(want.Values, d.companion, json.Number(version))
		}
	}
	return want
}

// withoutOwnCompanions returns a resource's values without the companions that the runtime sets.
func (want desired) withoutOwnCompanions(values tf.Object) tf.Object {
	for _, d := range want.deliveries {
		if d.companion != nil && !d.given && tf.Get(values, d.companion) != nil {
			values, _ = convert.Clone(values).(tf.Object)
			tf.Set(values, d.companion, nil)
		}
	}
	return values
}

// reportUnsent names the values that are left behind if a plan finds nothing to do. It
// returns nil if there are none but those that the user holds back.
func reportUnsent(root *descriptor.Type, deliveries []delivery) *status.Outcome {
	var changed, withheld, companions []string
	for _, d := range deliveries {
		for _, v := range d.values {
			switch {
			case d.given, d.ignored, v.ignored:
			case v.changed:
				changed = append(changed, convert.APIPath(root, "", v.path))
			case d.withheld:
				withheld = append(withheld, convert.APIPath(root, "", v.path))
				companions = append(companions, convert.APIPath(root, "spec.forProvider", d.companion))
			}
		}
	}
	switch {
	case len(changed) > 0:
		return status.Failure(apis.ReasonWriteOnlyNotSent,
			"The write-only value of %s has not been sent, because the Terraform provider plans no change for it. It is passed on with "+
				"the next change of another field. Otherwise set the value back, or list the field in spec.lifecycle.ignoreChanges.", enumerate(changed))
	case len(withheld) > 0:
		return status.Failure(apis.ReasonWriteOnlyNotSent,
			"The write-only value of %s was applied without its companion, and may never have arrived. To send it, change it, or set "+
				"%s to 1 and remove that once it is applied. If it did arrive, list the companion in spec.lifecycle.ignoreChanges.",
			enumerate(withheld), enumerate(slices.Compact(companions)))
	}
	return nil
}
