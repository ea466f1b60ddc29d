package queue

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"strconv"
	"strings"

	"github.com/jetway-io/jetway/internal/runtime/cluster"
)

// A Shard is one of Count parts of all resources. It is a flag value, written i/n.
//
// Replicas that disagree about Count may both reconcile a resource. That is
// safe, because each change first takes the claim in the resource's state.
type Shard struct{ Index, Count uint64 }

// Set reads i/n.
func (s *Shard) Set(text string) error {
	i, n, _ := strings.Cut(text, "/")
	index, indexErr := strconv.ParseUint(i, 10, 16)
	count, countErr := strconv.ParseUint(n, 10, 16)
	if indexErr != nil || countErr != nil || index >= count {
		return fmt.Errorf("%q is not i/n with i from 0 to n-1", text)
	}
	*s = Shard{index, count}
	return nil
}

func (s *Shard) String() string { return fmt.Sprintf("%d/%d", s.Index, s.Count) }

// Type names the value in help text.
func (*Shard) Type() string { return "i/n" }

// Owns reports whether an object is this shard's.
func (s *Shard) Owns(key cluster.Key) bool { return s.Count <= 1 || spread(key)%s.Count == s.Index }

// spread returns an evenly spread number that depends on the key alone.
func spread(key cluster.Key) uint64 {
	sum := sha256.Sum256([]byte(key.ID()))
	return binary.BigEndian.Uint64(sum[:])
}
