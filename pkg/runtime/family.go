package runtime

import (
	"fmt"
	"slices"
	"strings"

	"github.com/jetway-io/jetway/internal/resource/family"
	"github.com/jetway-io/jetway/internal/runtime/cluster"
	"github.com/jetway-io/jetway/internal/text/suggest"
)

// kindsFor returns the managed kinds as one member of a family sees them, or as the whole provider does if member is empty.
func (p Provider) kindsFor(member string) ([]cluster.Definition, error) {
	kinds := p.managedKinds()
	if member == "" {
		return kinds, nil
	}
	members := []string{family.Root}
	for i, k := range kinds {
		owner := family.MemberOf(k.Group, k.ConfigGroup)
		kinds[i].Sibling, members = owner != member, append(members, owner)
	}
	if !slices.Contains(members, member) {
		return nil, fmt.Errorf("--member takes %q, or the first label of one of the provider's API groups, and not %q%s", family.Root, member, suggest.Hint(member, members))
	}
	return kinds, nil
}

// leaseName differs for each member and shard. A provider's name has no dot.
func leaseName(p Provider, s *settings) string {
	return fmt.Sprintf("jetway-%s-%d-of-%d", strings.TrimSuffix(p.Name+"."+s.member, "."), s.shard.Index, s.shard.Count)
}
