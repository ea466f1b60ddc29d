package importer

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"strconv"
	"strings"
)

// A name depends on its resource's address alone, so a later import of a changed
// state gives each resource the name that it had:
//
//	aws_subnet.private_a                       private-a
//	aws_subnet.private["eu-west-1a"]           private.eu-west-1a
//	module.network[0].aws_subnet.private[1]    network.0--private.1
//
// Such a name can be read back in only one way, so no two are equal. An address
// that cannot be spelled like this gets a digest of itself too.

// maxName lets a name serve as the value of a label.
const maxName = 63

var (
	partPattern = regexp.MustCompile(`([^.\[]+)(?:` + indexPattern.String() + `)?`)
	plainName   = regexp.MustCompile(`^[a-z0-9]+(_[a-z0-9]+)*$`)
	plainKey    = regexp.MustCompile(`^[a-z0-9]+(-[a-z0-9]+)*$`)
	unspellable = regexp.MustCompile(`[^a-z0-9]+`)
)

// objectName takes an address in which every other part is a keyword or a type.
func objectName(address string) string {
	exact := true
	spell := func(text string, plain *regexp.Regexp) string {
		exact = exact && plain.MatchString(text)
		return strings.Trim(unspellable.ReplaceAllString(strings.ToLower(text), "-"), "-")
	}
	var parts []string
	for i, match := range partPattern.FindAllStringSubmatch(address, -1) {
		if i%2 == 0 {
			continue
		}
		part := cmp.Or(spell(match[1], plainName), "x")
		if key := match[2]; key != "" {
			if text, err := strconv.Unquote(key); err == nil {
				key = text
			}
			part = strings.TrimSuffix(part+"."+spell(key, plainKey), ".")
		}
		parts = append(parts, part)
	}
	name := strings.Join(parts, "--")
	if exact && len(name) <= maxName {
		return name
	}
	// The end says most about the resource.
	suffix := "-" + digest(address)[:8]
	return strings.TrimLeft(name[max(0, len(name)+len(suffix)-maxName):], "-.") + suffix
}

// configName returns the name of the provider config that stands for a provider block.
func configName(p providerAddress) string {
	alias := cmp.Or(p.alias, "default")
	if p.alias == "default" {
		alias = "default_" // The block that has no alias may lead to another account.
	}
	return objectName(strings.TrimPrefix(p.module+".provider."+alias, "."))
}

// secretName has the type in it, since objects of two kinds may share a name.
func (r *resource) secretName() string {
	return strings.Trim(unspellable.ReplaceAllString(r.Descriptor.Type, "-"), "-") + "." + r.Name
}

func digest(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:16])
}
