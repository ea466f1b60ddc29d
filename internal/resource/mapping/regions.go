package mapping

import (
	"fmt"
	"regexp"

	"github.com/jetway-io/jetway/internal/resource/convert"
	"github.com/jetway-io/jetway/internal/tf"
)

// Region is the name of the field, and of the argument, that says where a resource is.
const Region = "region"

// Regions says which provider block serves a resource in a region. The zero value
// suits a Terraform provider of which no more is known than that it takes a region.
type Regions struct {
	// Guessed is set if nothing in the config says that it works in the region of its own block.
	Guessed bool

	// partitioned is set for AWS. partition is the one that the config is bound to, if any.
	partitioned bool
	partition   string
	// shared is set if a plugin serves its whole partition, for the types that take a region.
	shared bool
	// services have the addresses that url makes.
	services []string
	url      func(service, region string) string
}

// regionName keeps a resource from steering an address that holds its region.
var regionName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_-]*$`)

// Exact reports whether a resource needs a plugin of its very region. takesRegion
// says whether its Terraform type has the argument.
func (rs *Regions) Exact(takesRegion bool) bool { return !takesRegion || rs.partitioned && !rs.shared }

// Block returns the block for a resource in a region, or nil if the config's own serves it.
func (rs *Regions) Block(own tf.Object, region string, takesRegion bool) (tf.Object, error) {
	const at = "spec.forProvider." + Region
	home := valueAt[string](own, Region)
	switch in := partitionOf(region); {
	case region == "" || region == home || rs.partitioned && region == "aws-global":
		return nil, nil
	case rs.partition != "" && rs.partition != in.id:
		return nil, &convert.FieldError{Path: at, Problem: fmt.Sprintf("is in the partition %s, and the provider config is for %s", in.id, rs.partition)}
	case rs.Exact(takesRegion):
	case !rs.partitioned || in == partitionOf(home):
		return nil, nil
	default:
		region = in.home
	}
	if !regionName.MatchString(region) {
		return nil, &convert.FieldError{Path: at, Problem: "is not the name of a region"}
	}
	block := convert.Clone(own).(tf.Object)
	block[Region] = region
	rs.addEndpoints(block, region)
	return block, nil
}
