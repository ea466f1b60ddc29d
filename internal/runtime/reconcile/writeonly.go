package reconcile

import (
	"encoding/json"
	"slices"
	"strconv"

	"github.com/jetway-io/jetway/internal/resource/convert"
	"github.com/jetway-io/jetway/internal/resource/descriptor"
	"github.com/jetway-io/jetway/internal/resource/state"
	"github.com/jetway-io/jetway/internal/runtime/resolve"
	"github.com/jetway-io/jetway/internal/tf"
)

// versionWriteOnly returns the values with a raised companion for each write-only
// value that has changed, and what the state is to say once they are applied.
// Terraform keeps no such value, so without the companion it would plan nothing.
func versionWriteOnly(root *descriptor.Type, values tf.Object, ignore []tf.Path, record state.Record) (versioned tf.Object, sent map[string]state.WriteOnly) {
	versioned = values
	convert.Walk(root, values, func(n convert.Node) bool {
		if n.Field == nil || !n.Field.WriteOnly {
			return true
		}
		if sent == nil {
			sent = map[string]state.WriteOnly{}
			versioned, _ = convert.Clone(values).(tf.Object)
		}
		last := record.WriteOnly[n.Path.String()]
		next := state.WriteOnly{Digest: resolve.Digest(record.Salt, n.Value), Version: last.Version}
		if record.Instance != nil && last.Version > 0 && slices.ContainsFunc(ignore, n.Path.HasPrefix) {
			next = last // It is set at creation, and then left alone.
		} else if next.Digest != last.Digest {
			next.Version++
		}
		if n.Field.VersionField != "" {
			companion := n.Path[:len(n.Path)-1].Member(n.Field.VersionField)
			if given, ok := convert.Text(tf.Get(versioned, companion)); ok {
				next.Version, _ = strconv.ParseInt(given, 10, 64)
			} else if version := strconv.FormatInt(next.Version, 10); convert.TypeAt(root, companion).Kind == descriptor.String {
				tf.Set(versioned, companion, version)
			} else {
				tf.Set(versioned, companion, json.Number(version))
			}
		}
		sent[n.Path.String()] = next
		return false
	})
	return versioned, sent
}
