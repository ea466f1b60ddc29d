package mapping

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/jetway-io/jetway/internal/tf"
)

// A partition is a part of AWS with accounts of its own.
type partition struct {
	id string
	// prefix starts the names of its regions, and home is the one that stands for it.
	prefix, home string
	domain       string
}

// partitions end with the one that takes any region.
var partitions = []partition{
	{"aws-cn", "cn-", "cn-northwest-1", "amazonaws.com.cn"},
	{"aws-us-gov", "us-gov-", "us-gov-west-1", "amazonaws.com"},
	{"aws-iso", "us-iso-", "us-iso-east-1", "c2s.ic.gov"},
	{"aws-iso-b", "us-isob-", "us-isob-east-1", "sc2s.sgov.gov"},
	{"aws-iso-e", "eu-isoe-", "eu-isoe-west-1", "cloud.adc-e.uk"},
	{"aws-iso-f", "us-isof-", "us-isof-south-1", "csp.hci.ic.gov"},
	{"aws-eusc", "eusc-", "eusc-de-east-1", "amazonaws.eu"},
	{"aws", "", "us-east-1", "amazonaws.com"},
}

func partitionOf(region string) partition {
	return partitions[slices.IndexFunc(partitions, func(p partition) bool { return strings.HasPrefix(region, p.prefix) })]
}

// finishAWS settles where calls go. The plugin takes no block without a region, so
// a config that leaves it to each resource gets the pod's, or that of its partition.
func finishAWS(r *run) {
	regions := &Regions{shared: r.Provider.Spec.RegionalResources, partitioned: true}
	home := cmp.Or(r.Getenv("AWS_REGION"), r.Getenv("AWS_DEFAULT_REGION"))
	if id := r.text("endpoint.partitionId"); id != "" {
		// One that is not known goes with regions that are not known either.
		if i := slices.IndexFunc(partitions, func(p partition) bool { return p.id == id }); i >= 0 {
			if regions.partition = id; home == "" || partitionOf(home).id != id {
				home = partitions[i].home
			}
		}
	}
	if !hasAny(r.Values, "region") {
		// A profile may name a region, and only the plugin reads it.
		if home == "" && !hasAny(r.Values, "profile") {
			home = partitionOf("").home
		}
		r.set(r.Values, "region", home, "spec")
		regions.Guessed = regions.partition == ""
	}
	r.awsEndpoints(regions)
	regions.addEndpoints(r.Values, valueAt[string](r.Values, "region"))
	r.Regions = regions
}

func (r *run) awsEndpoints(regions *Regions) {
	if r.Spec["endpoint"] == nil {
		return
	}
	const at = "spec.endpoint.url"
	switch r.text("endpoint.url.type") {
	case "Static":
		r.awsStaticEndpoint(r.text("endpoint.url.static"))
	case "Dynamic":
		protocol, host := r.text("endpoint.url.dynamic.protocol"), r.text("endpoint.url.dynamic.host")
		if protocol == "" || host == "" {
			r.failf(at+".dynamic", "needs a protocol and a host with the type Dynamic")
		}
		// The plugin knows AWS's own addresses better than a pattern does.
		if slices.ContainsFunc(partitions, func(p partition) bool { return p.domain == host }) {
			return
		}
		regions.shared, regions.services = false, r.awsServices()
		regions.url = func(service, region string) string {
			if service == "iam" {
				return fmt.Sprintf("%s://iam.%s", protocol, host)
			}
			return fmt.Sprintf("%s://%s.%s.%s", protocol, service, region, host)
		}
	case "Auto":
		if r.text("endpoint.partitionId") == "" {
			r.failf("spec.endpoint.partitionId", "is required with the type Auto")
		}
	default:
		r.failf(at+".type", "must be Static, Dynamic or Auto")
	}
}

func (r *run) awsStaticEndpoint(url string) {
	if url == "" {
		r.failf("spec.endpoint.url.static", "is required with the type Static")
		return
	}
	for _, service := range r.awsServices() {
		r.set(r.Values, "endpoints."+service, url, "spec.endpoint.url.static")
	}
	// To learn the account without logging in, the plugin would ask the real IAM.
	if hasAny(r.Values, "skip_credentials_validation") && !hasAny(r.Values, "endpoints.iam") && r.Given["skip_requesting_account_id"] == nil {
		r.set(r.Values, "skip_requesting_account_id", true, "spec")
	}
}

// awsServices lists the services that take the endpoint, but for those that spec.config gives one.
func (r *run) awsServices() []string {
	services := []string{"sts"}
	for i, v := range valueAt[[]any](r.Spec, "endpoint.services") {
		if name, _ := v.(string); r.takes("endpoints." + name) {
			services = append(services, name)
		} else {
			r.Unused = append(r.Unused, fmt.Sprintf("spec.endpoint.services[%d]", i))
		}
	}
	return slices.DeleteFunc(services, func(name string) bool { return hasAny(r.Given, "endpoints."+name) })
}

// addEndpoints sets the addresses that hold a region.
func (rs *Regions) addEndpoints(values tf.Object, region string) {
	for _, service := range rs.services {
		tf.Set(values, tf.Path{}.Member("endpoints").Element(0).Member(service), rs.url(service, region))
	}
}
