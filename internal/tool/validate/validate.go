// Package validate checks manifests against a provider's API, with no cluster.
//
// An object goes through up to three stages: what the API server would refuse,
// what the runtime would refuse once it is stored, and what the Terraform
// provider's own validation would. It reaches a stage only if it has passed
// those before, as in a cluster.
package validate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/jetway-io/jetway/internal/generator"
	"github.com/jetway-io/jetway/internal/text/inert"
	"github.com/jetway-io/jetway/internal/tf"
	"github.com/jetway-io/jetway/internal/tf/plugin"
)

// A Stage is what would refuse an object.
type Stage string

// The stages, in order.
const (
	// StageSyntax is kubectl, reading the file.
	StageSyntax Stage = "syntax"
	// StageSchema is the API server. The paths in a Composition count as its too.
	StageSchema Stage = "schema"
	// StageRuntime is the controller, resolving the spec.
	StageRuntime Stage = "runtime"
	// StageProvider is the Terraform provider.
	StageProvider Stage = "provider"
)

// A Finding is one fault in a manifest.
type Finding struct {
	File   string `json:"file"`
	Line   int    `json:"line"`
	Column int    `json:"column"`
	// Kind and Name are the object's. An embedded one has the name that its Composition gives it.
	Kind string `json:"kind,omitempty"`
	Name string `json:"name,omitempty"`
	// Field is a path within that object.
	Field   string `json:"field,omitempty"`
	Stage   Stage  `json:"stage"`
	Message string `json:"message"`
}

// String starts with FILE:LINE:COLUMN, which editors follow.
func (f Finding) String() string {
	parts := []string{fmt.Sprintf("%s:%d:%d", f.File, f.Line, f.Column), inert.Line(strings.TrimSpace(f.Kind + " " + f.Name)), inert.Line(f.Field), strings.Join(inert.Lines(f.Message), "\n")}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ": ")
}

// A Report is the outcome of a run.
type Report struct {
	// Checked counts the provider's objects, embedded ones too, and Foreign the
	// objects that were passed over.
	Checked int `json:"checked"`
	Foreign int `json:"foreign"`
	// Findings are in order of file and line.
	Findings []Finding `json:"findings"`
}

// Options say what to check against.
type Options struct {
	API *generator.API
	// Plugin is nil to leave out the provider's own validation.
	Plugin *plugin.Offline
	// Stdin is read for the path "-".
	Stdin io.Reader
}

// Paths checks files, and the YAML and JSON files at any depth in folders.
func Paths(ctx context.Context, o Options, paths ...string) (*Report, error) {
	files, err := expand(paths)
	if err != nil {
		return nil, err
	}
	c := &checker{kinds: newCatalog(o.API), plugin: o.Plugin, report: Report{Findings: []Finding{}}}
	for _, file := range files {
		documents, err := read(file, o.Stdin)
		if err != nil {
			return nil, err
		}
		first := len(c.report.Findings)
		objects, faults := parse(documents)
		c.report.Findings = append(c.report.Findings, faults...)
		for _, object := range objects {
			if err := cmp.Or(ctx.Err(), c.check(ctx, object)); err != nil {
				return nil, fmt.Errorf("%s:%d: %w", object.file, object.finding("", "", "").Line, err)
			}
		}
		slices.SortFunc(c.report.Findings[first:], func(a, b Finding) int {
			return cmp.Or(cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column), strings.Compare(a.String(), b.String()))
		})
	}
	// A command that failed earlier in a pipe must not be taken for a valid manifest.
	if c.report.Checked+c.report.Foreign+len(c.report.Findings) == 0 {
		return nil, errors.New("the input holds no object")
	}
	c.report.Findings = slices.Compact(c.report.Findings)
	return &c.report, nil
}

type checker struct {
	kinds  *catalog
	plugin *plugin.Offline
	report Report
}

func (c *checker) add(o *object, stage Stage, field, message string) {
	c.report.Findings = append(c.report.Findings, o.finding(stage, field, message))
}

func (c *checker) check(ctx context.Context, o *object) error {
	if isComposition(o) {
		return c.composition(ctx, o)
	}
	k, err := c.identify(o)
	if k == nil {
		return err
	}
	return c.resource(ctx, o, k)
}

// identify returns the object's kind, or nil if it is foreign or misspelt.
func (c *checker) identify(o *object) (*kind, error) {
	k, fault := c.kinds.find(o.value)
	if k == nil && fault == nil {
		c.report.Foreign++
		return nil, nil
	}
	if c.report.Checked++; fault != nil {
		c.add(o, StageSchema, fault.Path, fault.Problem)
		return nil, nil //nolint:nilerr // A fault in a manifest is a finding.
	}
	_, version, _ := strings.Cut(textAt(o.value, "apiVersion"), "/")
	return c.kinds.compile(served{k, version})
}

// SDKv2 says this once for each of the arguments that it lists.
var oneOf = regexp.MustCompile("one of `[^`]+` must be specified$")

// resource takes one of the provider's objects through the stages.
func (c *checker) resource(ctx context.Context, o *object, k *kind) error {
	before := len(c.report.Findings)
	c.report.Findings = append(c.report.Findings, o.duplicates()...)
	if c.admit(ctx, o, k); len(c.report.Findings) > before {
		return nil
	}
	r, err := k.Descriptor()
	if err != nil {
		return err
	}
	in, err := c.resolve(o, k, r)
	if err != nil || in == nil || len(c.report.Findings) > before || c.plugin == nil {
		return err
	}
	problems, err := c.plugin.Validate(ctx, r.Mode, r.Type, in.values)
	if err != nil {
		return fmt.Errorf("cannot ask the Terraform provider: %w", err)
	}
	for _, p := range problems {
		message := strings.Join(strings.Fields(p.Message), " ")
		switch set := len(p.Path) > 0 && tf.Get(in.values, p.Path) != nil; {
		case in.config && !set:
			// The environment may supply whatever a provider config leaves out.
		case !set && oneOf.MatchString(message):
			c.add(o, StageProvider, in.place(p.Path[:max(len(p.Path)-1, 0)]), oneOf.FindString(message))
		default:
			c.add(o, StageProvider, in.place(p.Path), message)
		}
	}
	return nil
}
