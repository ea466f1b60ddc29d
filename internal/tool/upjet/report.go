package upjet

import (
	"fmt"
	"slices"
	"strings"

	"github.com/jetway-io/jetway/internal/generator/compat"
)

// A Gap is a way in which the project falls short of the Upjet provider. Scripts match on these, so they never change.
type Gap string

// The gaps.
const (
	TypeMissing         Gap = "TypeMissing"
	KindNotGenerated    Gap = "KindNotGenerated"
	CRDMissing          Gap = "CRDMissing"
	KindMisplaced       Gap = "KindMisplaced"
	NameNeeded          Gap = "NameNeeded"
	NowRequired         Gap = "NowRequired"
	FieldIgnored        Gap = "FieldIgnored"
	ConversionLost      Gap = "ConversionLost"
	ReferenceLost       Gap = "ReferenceLost"
	ExternalNameDiffers Gap = "ExternalNameDiffers"
	ConnectionKeyLost   Gap = "ConnectionKeyLost"
	CodeNotRun          Gap = "CodeNotRun"
	SecretInPlain       Gap = "SecretInPlain"
	ProviderConfig      Gap = "ProviderConfig"
)

// explanations are in the order of the report, gravest first.
var explanations = []struct {
	gap  Gap
	text string
}{
	{TypeMissing, "Left out, because this release of the Terraform provider does not have the type"},
	{KindNotGenerated, "Left out, because Upjet did not generate the kind from a Terraform type"},
	{CRDMissing, "The checkout has Go types for these kinds, but no CRD. If it should, run `make generate` there and start again"},
	{KindMisplaced, "Left out, because the kind is outside the provider's groups, or its type has another kind too"},
	{ProviderConfig, "Provider configs"},
	{NameNeeded, "The name cannot be worked out, so a new resource is refused until its spec has this argument. Correct externalName in jetway.yaml"},
	{NowRequired, "These arguments are required, and the Upjet provider did not ask for them. Objects wait until they are set, or until a hook sets them"},
	{FieldIgnored, "Accepted but ignored, because Terraform does not take these fields"},
	{ConversionLost, "Go code converts these fields of earlier versions, so an object that sets one is refused. Write it in the newest version"},
	{ReferenceLost, "These references cannot be resolved, so the field needs its value. Declare its references in jetway.yaml"},
	{ExternalNameDiffers, "A new resource gets its Terraform ID as its external name, and Upjet may spell it otherwise. Set externalName in jetway.yaml"},
	{ConnectionKeyLost, "These connection keys are made by Go code, and are not written. A hook can add them"},
	{CodeNotRun, "The Upjet provider adjusts arguments or plans with Go code, which is not run. A hook can do the same"},
	{SecretInPlain, "Terraform marks these as sensitive, and they stay in plain as they were published"},
}

// A Report says what was not carried over, and what is gained.
type Report struct {
	// Kinds counts the Upjet provider's CRDs, and Unbroken those that the project has without a break.
	Kinds    int `json:"kinds"`
	Unbroken int `json:"unbroken"`

	// Gaps lists types, fields and the like, by what is wrong with them.
	Gaps map[Gap][]string `json:"gaps"`
	// Breaks are the other differences between the CRDs that can stop a manifest from working.
	Breaks compat.Changes `json:"breaks"`

	// NewResources and NewDataSources are the Terraform types that the Upjet provider lacked.
	NewResources   []string `json:"newResources"`
	NewDataSources []string `json:"newDataSources"`
}

func (r *Report) add(gap Gap, subject string) {
	if !slices.Contains(r.Gaps[gap], subject) {
		r.Gaps[gap] = append(r.Gaps[gap], subject)
	}
}

// compare fills in how the generated CRDs differ from the provider's.
func (r *Report) compare(theirs, ours []*compat.CRD) {
	broken := map[[2]string]bool{}
	for _, change := range compat.CRDs(theirs, ours).Of(compat.Breaking) {
		if broken[[2]string{change.Group, change.Kind}] = true; change.Category != compat.KindRemoved {
			r.Breaks = append(r.Breaks, change)
		}
	}
	r.Kinds, r.Unbroken = len(theirs), len(theirs)-len(broken)
}

// Text returns the report for people.
func (r *Report) Text() string {
	var out strings.Builder
	section := func(heading string, items []string, separator string) {
		if len(items) > 0 {
			fmt.Fprintf(&out, "\n%s (%d):\n%s", heading, len(items), fill(items, separator))
		}
	}
	section("Resources that the Upjet provider lacked. List them under include in jetway.yaml to have them", r.NewResources, " ")
	section("Data sources that can be Lookups. List them under dataSources.include", r.NewDataSources, " ")
	for _, e := range explanations {
		if e.gap == ProviderConfig {
			section(e.text, r.Gaps[e.gap], "\n")
		} else {
			section(e.text, r.Gaps[e.gap], " ")
		}
	}
	if len(r.Breaks) > 0 {
		fmt.Fprintf(&out, "\n%s", r.Breaks.Text())
	}
	fmt.Fprintf(&out, "\nOf the Upjet provider's %d CRDs, %d are carried over with no break.\n", r.Kinds, r.Unbroken)
	return out.String()
}

// fill indents the items, and joins as many as fit on a line.
func fill(items []string, separator string) string {
	const indent, width = "  ", 120
	var lines []string
	for _, item := range items {
		if last := len(lines) - 1; last >= 0 && separator != "\n" && len(lines[last])+len(separator)+len(item) <= width {
			lines[last] += separator + item
		} else {
			lines = append(lines, indent+item)
		}
	}
	return strings.Join(lines, "\n") + "\n"
}
