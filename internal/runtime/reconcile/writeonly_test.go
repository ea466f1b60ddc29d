package reconcile

import (
	"encoding/json"
	"testing"

	"github.com/jetway-io/jetway/internal/resource/descriptor"
	"github.com/jetway-io/jetway/internal/resource/state"
	"github.com/jetway-io/jetway/internal/runtime/resolve"
	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/tf"
)

func TestVersionWriteOnly(t *testing.T) {
	root := &descriptor.Type{Kind: descriptor.Object, Fields: []*descriptor.Field{
		{Name: "key_wo", Type: &descriptor.Type{Kind: descriptor.String}, WriteOnly: true, VersionField: "key_wo_version"},
		{Name: "key_wo_version", Type: &descriptor.Type{Kind: descriptor.Number}},
	}}
	applied := state.Record{Salt: "salt", Instance: &tf.Instance{}, WriteOnly: map[string]state.WriteOnly{"key_wo": {Digest: resolve.Digest("salt", "old"), Version: 3}}}
	for _, c := range []struct {
		why    string
		record state.Record
		values tf.Object
		ignore []tf.Path
		want   json.Number
	}{
		{"the first value has version 1", state.Record{}, tf.Object{"key_wo": "old"}, nil, "1"},
		{"the same value keeps its version", applied, tf.Object{"key_wo": "old"}, nil, "3"},
		{"a new value raises it", applied, tf.Object{"key_wo": "new"}, nil, "4"},
		{"unless its changes are ignored", applied, tf.Object{"key_wo": "new"}, []tf.Path{{{Name: "key_wo"}}}, "3"},
		{"the user's own version wins", applied, tf.Object{"key_wo": "new", "key_wo_version": json.Number("9")}, nil, "9"},
	} {
		given := len(c.values)
		values, sent := versionWriteOnly(root, c.values, c.ignore, c.record)
		version, _ := c.want.Int64()
		check.Equal(t, c.why, values, tf.Object{"key_wo": c.values["key_wo"], "key_wo_version": c.want})
		check.Equal(t, c.why+": the version to store", sent["key_wo"].Version, version)
		check.Equal(t, c.why+": members of the values that were given", len(c.values), given)
	}
}
