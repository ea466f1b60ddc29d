package naming

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/gobuffalo/flect"
)

const (
	// maxLabel is the length of a DNS label. A list kind must fit in one.
	maxLabel = 63
	maxKind  = maxLabel - len("List")

	// LookupSuffix ends the kind of every data source.
	LookupSuffix = "Lookup"
)

// typeWords returns the words of a Terraform type, without the provider's.
func typeWords(terraformType string) []string {
	words := Words(strings.ToLower(terraformType))
	switch len(words) {
	case 0:
		return []string{"x"}
	case 1:
		return words
	default:
		return words[1:]
	}
}

// Service returns the label of a type's group: s3 for aws_s3_bucket.
func Service(terraformType string) string {
	return shorten(typeWords(terraformType)[0], maxLabel)
}

// Kind spells a Terraform type as a kind. Leading words that spell the service
// are left out, unless they are all there is: in the service apigateway,
// aws_api_gateway_stage is Stage.
func Kind(terraformType, service string) string {
	words := typeWords(terraformType)
	rest := strings.Join(Words(service), "")
	for i, word := range words[:len(words)-1] {
		var found bool
		if rest, found = strings.CutPrefix(rest, word); !found {
			break
		}
		if rest == "" && !isDigit(words[i+1][0]) {
			return exported(words[i+1:])
		}
	}
	return exported(words)
}

// reservedKinds mean something else in every group: to Crossplane, to the
// scheme of a Go client, or to the generated Go package.
var reservedKinds = []string{
	"providerconfig", "clusterproviderconfig", "providerconfigusage", "clusterproviderconfigusage",
	"status", "watchevent", "apigroup", "apiversions",
	"listoptions", "getoptions", "deleteoptions", "createoptions", "updateoptions", "patchoptions",
	"addtoscheme", "schemegroupversion",
}

// KindFault says why a kind cannot be used, or returns "".
func KindFault(kind string) string {
	switch {
	case strings.HasSuffix(kind, "List"):
		return "ends in List, which tools take for a list of objects"
	case slices.Contains(reservedKinds, strings.ToLower(kind)):
		return "is reserved"
	case len(kind) > maxKind:
		return fmt.Sprintf("is longer than %d characters", maxKind)
	default:
		return ""
	}
}

// KindCandidates returns usable kinds for a Terraform type, given the spelling
// that it would like. Each ends in suffix.
func KindCandidates(terraformType, stem, suffix string) []string {
	room := maxKind - len(suffix)
	if len(stem) <= room && KindFault(stem+suffix) != "" {
		stem += "Resource"
	}
	// The last candidate leaves room for the number that Allocate may add.
	return []string{
		shorten(stem, room) + suffix,
		shorten(stem+digest(terraformType), room-2) + suffix,
	}
}

// PluralCandidates returns plurals for a kind.
func PluralCandidates(kind string) []string {
	lower := strings.ToLower(kind)
	plural := strings.ToLower(flect.Pluralize(lower))
	if len(plural) > len(lower)+len("zes") {
		plural = lower // flect repeats some of the acronyms that it knows: dnsdnses.
	}
	if plural == lower && !strings.HasSuffix(lower, "s") {
		plural += "s"
	}
	return []string{shorten(plural, maxLabel), shorten(lower+"resources", maxLabel-2)}
}

// pluralEndings pair the end of a plural with that of its singular. The first
// that matches applies.
var pluralEndings = [][2]string{
	{"ss", "ss"}, {"us", "us"}, {"lias", "lias"}, {"liases", "lias"}, {"tatuses", "tatus"}, {"aches", "ache"}, {"ookies", "ookie"},
	{"ies", "y"}, {"sses", "ss"}, {"xes", "x"}, {"ches", "ch"}, {"shes", "sh"}, {"s", ""},
}

// Singular returns the singular of a field that holds a list: subnetIds gives subnetId.
func Singular(jsonName string) string {
	for _, ending := range pluralEndings {
		if stem, ok := strings.CutSuffix(jsonName, ending[0]); ok && stem != "" {
			return stem + ending[1]
		}
	}
	return jsonName
}

// specialFolder matches the names that the go command, or Windows, treats in a
// way of its own, and those that could be the folder of a version.
var specialFolder = regexp.MustCompile(`^(internal|vendor|testdata|con|prn|aux|nul|(com|lpt)\d|v\d+((alpha|beta)\d+)?)$`)

// FolderCandidate returns the folder for a service's files.
func FolderCandidate(service string) string {
	if specialFolder.MatchString(service) {
		return service + "api"
	}
	return service
}

// GoFile names a Go file. The role comes last, so that no stem can make the
// name end in _test, _linux or another suffix that the go command acts on.
func GoFile(stem, role string) string {
	return "zz_" + stem + "_" + role + ".go"
}
