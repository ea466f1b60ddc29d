package install

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/semver"
)

// The public registries. Most providers are in both, but not all, and their builds may differ.
const (
	terraformRegistry = "registry.terraform.io"
	openTofuRegistry  = "registry.opentofu.org"
)

var (
	hostPattern    = regexp.MustCompile(`^[a-z0-9]([a-z0-9.-]*[a-z0-9])?(:[0-9]+)?$`)
	partPattern    = regexp.MustCompile(`^[a-z0-9]([a-z0-9_-]*[a-z0-9])?$`)
	versionPattern = regexp.MustCompile(`^[vV]?([0-9]+(?:\.[0-9]+){0,2})([-+][0-9A-Za-z.+-]+)?$`)
)

// Address identifies a Terraform provider.
type Address struct {
	Host      string
	Namespace string
	Type      string
	// AnyRegistry is set if the source named no host. Each CLI then downloads from
	// its own registry, and Host only says where the plugin is filed.
	AnyRegistry bool
}

// ParseAddress reads a provider source, [HOST/]NAMESPACE/TYPE. The default Host
// is registry.terraform.io, whichever CLI is in use.
func ParseAddress(source string) (Address, error) {
	if strings.Contains(source, "://") {
		return Address{}, fmt.Errorf("provider source %q is a URL; write [HOST/]NAMESPACE/TYPE, such as hashicorp/aws", source)
	}
	parts := strings.Split(strings.ToLower(strings.TrimSpace(source)), "/")
	anyRegistry := len(parts) == 2
	if anyRegistry {
		parts = slices.Insert(parts, 0, terraformRegistry)
	}
	if len(parts) != 3 || !hostPattern.MatchString(parts[0]) || !partPattern.MatchString(parts[1]) || !partPattern.MatchString(parts[2]) {
		return Address{}, fmt.Errorf("provider source %q is not [HOST/]NAMESPACE/TYPE, such as hashicorp/aws", source)
	}
	if name, ok := strings.CutPrefix(parts[2], "terraform-provider-"); ok {
		return Address{}, fmt.Errorf("provider source %q names a repository; write %s/%s", source, parts[1], name)
	}
	return Address{Host: parts[0], Namespace: parts[1], Type: parts[2], AnyRegistry: anyRegistry}, nil
}

// Public reports whether the provider is in one of the public registries.
func (a Address) Public() bool { return a.Host == terraformRegistry || a.Host == openTofuRegistry }

// String returns HOST/NAMESPACE/TYPE.
func (a Address) String() string {
	return a.Host + "/" + a.Namespace + "/" + a.Type
}

// Source returns the address as it was written, with its host if it had one.
func (a Address) Source() string {
	if a.AnyRegistry {
		return a.Name()
	}
	return a.String()
}

// Name returns the address with no host if that is a public registry. It is equal
// for the two registries' builds of one provider, which share a schema and state.
func (a Address) Name() string {
	if len(a.hosts()) > 1 {
		return a.Namespace + "/" + a.Type
	}
	return a.String()
}

// hosts lists the hosts under which a mirror may file the provider, its own first.
func (a Address) hosts() []string {
	switch a.Host {
	case terraformRegistry:
		return []string{terraformRegistry, openTofuRegistry}
	case openTofuRegistry:
		return []string{openTofuRegistry, terraformRegistry}
	default:
		return []string{a.Host}
	}
}

// ParseVersion returns one exact release in the registry's spelling, so 6.40 and
// v6.40.0 both give 6.40.0.
func ParseVersion(text string) (string, error) {
	text = strings.TrimSpace(text)
	if text == "" {
		return "", errors.New("the provider version is empty")
	}
	match := versionPattern.FindStringSubmatch(strings.TrimSpace(strings.TrimPrefix(text, "=")))
	if match != nil {
		version := match[1] + strings.Repeat(".0", 2-strings.Count(match[1], ".")) + match[2]
		if semver.IsValid("v" + version) {
			return version, nil
		}
	}
	return "", fmt.Errorf("provider version %q is not one exact release, such as 6.46.0", text)
}
