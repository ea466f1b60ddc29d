package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/jetway-io/jetway/internal/project"
)

// format is the value of --output.
type format string

const (
	formatText format = "text"
	formatJSON format = "json"
)

func addOutputFlag(cmd *cobra.Command) *format {
	f := new(formatText)
	cmd.Flags().VarP(f, "output", "o", "text or json")
	return f
}

func (f *format) String() string { return string(*f) }
func (f *format) Type() string   { return "format" }

func (f *format) Set(value string) error {
	if *f = format(value); *f != formatText && *f != formatJSON {
		return errors.New("it must be text or json")
	}
	return nil
}

func printJSON[T any](w io.Writer, value T) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

func printReportJSON(w io.Writer, r *project.Report) error {
	list := func(items []string) []string { return append([]string{}, items...) } // Never null.
	return printJSON(w, struct {
		Resources   int      `json:"resources"`
		DataSources int      `json:"dataSources"`
		CRDs        int      `json:"crds"`
		Added       []string `json:"added"`
		Changed     []string `json:"changed"`
		Removed     []string `json:"removed"`
		Notes       []string `json:"notes"`
	}{
		r.Summary.Resources, r.Summary.DataSources, r.Summary.CRDs,
		list(r.Changes.Added), list(r.Changes.Changed), list(r.Changes.Removed), list(r.Notes),
	})
}

func printSummary(w io.Writer, r *project.Report) {
	s, c := r.Summary, r.Changes
	fmt.Fprintf(w, "Generated %s and %s from %s %s: %s in %s.\n",
		count(s.Resources, "resource"), count(s.DataSources, "data source"),
		r.Config.Terraform.Source, r.Config.Terraform.Version, count(s.CRDs, "CRD"), count(s.Groups, "API group"))
	if len(c.Stale()) == 0 {
		fmt.Fprintln(w, "No file changed.")
	} else {
		fmt.Fprintf(w, "Files: %d added, %d changed, %d removed.\n", len(c.Added), len(c.Changed), len(c.Removed))
	}
	if s.FreeForm > 0 {
		fmt.Fprintln(w, "Some deeply nested fields are free-form, to keep their CRDs small. `jetway describe` lists them.")
	}
	for _, note := range r.Notes {
		fmt.Fprintln(w, note)
	}
}

func printStale(w io.Writer, r *project.Report) {
	stale := len(r.Changes.Stale())
	if stale == 0 {
		fmt.Fprintln(w, "All generated files are up to date.")
		return
	}
	list := func(label string, paths []string) {
		for _, path := range paths {
			fmt.Fprintf(w, "%-9s %s\n", label, path)
		}
	}
	list("missing", r.Changes.Added)
	list("outdated", r.Changes.Changed)
	list("obsolete", r.Changes.Removed)
	fmt.Fprintf(w, "Found %s. Run `jetway generate`.\n", count(stale, "stale file"))
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
