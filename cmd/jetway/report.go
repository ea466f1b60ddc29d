package main

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/jetway-io/jetway/internal/generator/compat"
	"github.com/jetway-io/jetway/internal/tool/project"
	"github.com/jetway-io/jetway/internal/tool/upjet"
)

func printJSON[T any](w io.Writer, value T) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// apiReport is the JSON form of a comparison.
type apiReport struct {
	Breaking bool           `json:"breaking"`
	Changes  compat.Changes `json:"changes"`
}

func newAPIReport(changes compat.Changes) apiReport {
	return apiReport{changes.Break(), append(compat.Changes{}, changes...)}
}

// staleRule is the JSON form of a rule that a release does not fit.
type staleRule struct {
	File    string `json:"file"`
	Line    int    `json:"line"`
	Column  int    `json:"column"`
	Message string `json:"message"`
}

func staleRules(r *project.Report) (rules []staleRule) {
	for _, e := range r.StaleRules {
		rules = append(rules, staleRule{e.Pos.File, e.Pos.Line, e.Pos.Column, e.Message})
	}
	return rules
}

func printReportJSON(w io.Writer, r *project.Report) error {
	list := func(items []string) []string { return append([]string{}, items...) } // Never null.
	return printJSON(w, struct {
		Resources   int         `json:"resources"`
		DataSources int         `json:"dataSources"`
		CRDs        int         `json:"crds"`
		Added       []string    `json:"added"`
		Changed     []string    `json:"changed"`
		Removed     []string    `json:"removed"`
		Notes       []string    `json:"notes"`
		From        string      `json:"from"`
		Version     string      `json:"version"`
		Refused     bool        `json:"refused"`
		StaleRules  []staleRule `json:"staleRules,omitempty"`
		apiReport
		Upjet *upjet.Report `json:"upjet,omitempty"`
	}{
		r.Summary.Resources, r.Summary.DataSources, r.Summary.CRDs,
		list(r.Changes.Added), list(r.Changes.Changed), list(r.Changes.Removed), list(r.Notes),
		r.From, r.Config.Terraform.Version, r.Refused, staleRules(r), newAPIReport(r.API), r.Upjet,
	})
}

// notable leaves out the changes that an author expects after editing jetway.yaml.
func notable(changes compat.Changes) compat.Changes {
	return append(changes.Of(compat.Breaking), changes.Of(compat.Absorbed)...)
}

// commandLine spells a command with its arguments, to be run again.
func commandLine(words ...string) string {
	for i, word := range words {
		if strings.ContainsAny(word, " \t\"$&()*;<>?[]|") {
			words[i] = "'" + word + "'"
		}
	}
	return strings.Join(words, " ")
}

// printOutcome lists some of the API's changes, and says how a run of the command ended.
func printOutcome(w io.Writer, r *project.Report, listed compat.Changes, command string) {
	if len(r.API) > 0 || r.From != r.Config.Terraform.Version {
		fmt.Fprintf(w, "%s%s\n", listed.Text(), r.API.Summary())
	}
	printResult(w, r, command)
}

// printResult sums up a run, or gives the choices after a refusal.
func printResult(w io.Writer, r *project.Report, command string) {
	if !r.Refused {
		printSummary(w, r)
		return
	}
	if len(r.StaleRules) > 0 {
		printStaleRules(w, r, command)
		return
	}
	fmt.Fprintf(w, `No file was changed, because this would break the API that jetway.lock records. You can:
- avoid each break with its override in jetway.yaml, where it has one;
- or run %s.

If you have not released this provider yet, that harms nobody. If you have, release the result as a breaking change.
`, "`jetway "+command+" --accept-breaking`")
}

// printStaleRules indents the rules, which in Markdown keeps them as they are.
func printStaleRules(w io.Writer, r *project.Report, command string) {
	fmt.Fprintf(w, "No file was changed, because %s does not fit these rules:\n\n", r.Config.Terraform.Version)
	for _, rule := range r.StaleRules {
		fmt.Fprintf(w, "    %s\n", rule)
	}
	fmt.Fprintf(w, "\nThe report shows the API without them. Correct or remove them, and run `jetway %s` again.\n", command)
}

// printUpgradeMarkdown starts with a heading that is fit to be a pull request's title.
func printUpgradeMarkdown(w io.Writer, r *project.Report, command string) {
	fmt.Fprintf(w, "## Upgrade %s from %s to %s\n\n%s\n\n", r.Config.Terraform.Source, r.From, r.Config.Terraform.Version, r.API.Summary())
	printResult(w, r, command)
	fmt.Fprintf(w, "\n%s", r.API.Markdown())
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

func printStale(w io.Writer, r *project.Report, command string) {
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
	if r.Refused {
		fmt.Fprintf(w, "Found %s.\n\n", count(stale, "stale file"))
		printOutcome(w, r, notable(r.API), command)
	} else {
		fmt.Fprintf(w, "Found %s. Run `jetway generate`.\n", count(stale, "stale file"))
	}
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
