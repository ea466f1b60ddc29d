package cluster

import (
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/jetway-io/jetway/internal/tf"
)

// UnmarshalJSON keeps the whole spec, for the fields that only one provider has. It never fails:
// a config that another provider has stored may give one of our names another shape.
func (s *ConfigSpec) UnmarshalJSON(data []byte) error {
	type plain ConfigSpec
	if err := utiljson.Unmarshal(data, (*plain)(s)); err != nil {
		*s = ConfigSpec{Fault: err.Error()}
	}
	s.text = string(data)
	return nil
}

// All returns the whole spec as decoded JSON, which the caller may change.
func (s *ConfigSpec) All() tf.Object {
	v, _ := tf.DecodeJSON([]byte(s.text)) // A decoder has found it to be JSON.
	all, _ := v.(tf.Object)
	return all
}
