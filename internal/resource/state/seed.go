package state

import (
	"errors"

	corev1 "k8s.io/api/core/v1"

	"github.com/jetway-io/jetway/pkg/apis"
)

// seedKey holds a record that a person applied. The runtime writes under another
// key, so that applying the same manifest again cannot overwrite what it knows.
const seedKey = "seed"

// ErrSeedTooLarge means that a record does not fit in one Secret.
var ErrSeedTooLarge = errors.New("its state is too large for one Secret")

// Seed returns a state Secret to be applied from outside the runtime. The record
// takes effect if the resource has no state yet, or only that of an older seed.
func Seed(provider string, key Key, r *Record) (*corev1.Secret, error) {
	data, err := compress(r)
	if err != nil {
		return nil, err
	}
	if len(data) > partSize {
		return nil, ErrSeedTooLarge
	}
	secret := &corev1.Secret{ObjectMeta: metadata(provider, key, key.SecretName()), Data: map[string][]byte{seedKey: data}}
	secret.Annotations[apis.AnnotationStateID] = r.ID
	return secret, nil
}

// reseed chooses between a record that the runtime wrote, and a seed that was
// applied since. A newer seed wins, until the runtime has made a change of its own.
func reseed(current *Record, data []byte) *Record {
	if current.Seeded == 0 {
		return current
	}
	seed, err := decompress(seedKey, data)
	if err != nil || seed.ID != current.ID || seed.Seeded <= current.Seeded {
		return current
	}
	seed.Serial = current.Serial + 1
	if seed.FormerExternalName = current.FormerExternalName; seed.ExternalName != current.ExternalName {
		seed.FormerExternalName = current.ExternalName
	}
	return seed
}

// contested reports whether the output of an import of another state was applied
// over the record. The object's spec and Secrets may then be those of another resource.
func contested(head *corev1.Secret, r *Record) bool {
	data, seeded := head.Data[seedKey]
	if !seeded {
		return false
	}
	seed, err := decompress(seedKey, data)
	return err == nil && seed.ID != r.ID
}
