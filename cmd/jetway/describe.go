package main

import (
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/jetway-io/jetway/internal/generator"
	"github.com/jetway-io/jetway/internal/generator/config"
	"github.com/jetway-io/jetway/internal/text/suggest"
	"github.com/jetway-io/jetway/internal/tf"
	"github.com/jetway-io/jetway/internal/tf/schema"
	"github.com/jetway-io/jetway/internal/tool/project"
)

func newDescribeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "describe [DIR] [TYPE]",
		Short: "Show what is generated, and why",
		Long: `Describe lists the kinds of the project in DIR, which defaults to the current folder,
and the Terraform types that have no kind.

Given a Terraform type or a kind, it shows that one's references, its sensitive and
free-form fields, and the reasons for them.`,
		Example: `  jetway describe
  jetway describe provider-aws aws_subnet
  jetway describe --output json`,
		Args: argCount(0, 2),
	}
	format := addOutputFlag(cmd)

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		dir, name := describeArgs(args)
		p, err := project.Open(cmd.Context(), dir)
		if err != nil {
			return err
		}
		description, err := p.Describe(cmd.Context())
		if err != nil {
			return err
		}
		if name != "" {
			if description.Resources, err = named(description, name); err != nil {
				return err
			}
			description.NotGenerated = []generator.Omission{}
		}
		if *format == formatJSON {
			return printJSON(cmd.OutOrStdout(), description)
		}
		table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
		if name == "" {
			printOverview(table, description)
		} else {
			printDetails(table, description.Resources)
		}
		return table.Flush()
	}
	return cmd
}

// describeArgs takes a lone argument as TYPE only inside a project, and only if
// it does not look like the way to another.
func describeArgs(args []string) (dir, name string) {
	isProject := func(dir string) bool {
		_, err := os.Stat(filepath.Join(dir, config.FileName))
		return err == nil
	}
	switch {
	case len(args) == 0:
		return ".", ""
	case len(args) == 2:
		return args[0], args[1]
	case isProject(".") && !isProject(args[0]) && filepath.Base(args[0]) == args[0]:
		return ".", args[0]
	default:
		return args[0], ""
	}
}

// named returns the resources with the given Terraform type or kind.
func named(d *generator.Description, name string) ([]generator.Resource, error) {
	var found []generator.Resource
	var names []string
	for _, r := range d.Resources {
		if r.TerraformType == name || strings.EqualFold(r.Kind, name) {
			found = append(found, r)
		}
		names = append(names, r.TerraformType, r.Kind)
	}
	if len(found) > 0 {
		return found, nil
	}
	for _, o := range d.NotGenerated {
		if slices.Contains(o.Types, name) {
			return nil, fmt.Errorf("the project generates no type or kind %q; it is among the %s, and %s", name, modeNouns[o.Mode], o.Reason)
		}
	}
	return nil, fmt.Errorf("the project generates no type or kind %q%s", name, suggest.Hint(name, names))
}

var modeNouns = map[string]string{
	string(tf.Managed): "resources", string(tf.Data): "data sources",
	string(schema.Ephemeral): "ephemeral resources", string(schema.Action): "actions",
	string(schema.Function): "functions", string(schema.StateStore): "state stores",
}

// maxLeftOut is how many types are named of those that the author has left out, which can be thousands.
const maxLeftOut = 20

func printOmission(w io.Writer, o generator.Omission) {
	types := o.Types
	if chosen := o.Mode == string(tf.Managed) || o.Mode == string(tf.Data); chosen && len(types) > maxLeftOut {
		types = append(types[:maxLeftOut:maxLeftOut], fmt.Sprintf("and %d more, which --output json lists", len(types)-maxLeftOut))
	}
	printSection(w, fmt.Sprintf("These %s are not generated, because %s", modeNouns[o.Mode], o.Reason), types, plainLine)
}

func printOverview(w io.Writer, d *generator.Description) {
	fmt.Fprintln(w, "TYPE\tMODE\tKIND\tAPI VERSION\tREFERENCES")
	for _, r := range d.Resources {
		fmt.Fprintf(w, "%s\t%s\t%s\t%s/%s\t%d\n", r.TerraformType, r.Mode, r.Kind, r.Group, r.Version, len(r.References))
	}
	printSection(w, "Provider arguments that come only from Secrets", d.ProviderConfig.Sensitive, findingLine)
	printSection(w, "Provider arguments that a namespaced config may not set", d.ProviderConfig.Restricted, plainLine)
	for _, r := range d.Resources {
		printSection(w, "Free-form in "+r.TerraformType, r.FreeForm, plainLine)
	}
	for _, o := range d.NotGenerated {
		printOmission(w, o)
	}
}

func printDetails(w io.Writer, resources []generator.Resource) {
	for i, r := range resources {
		if i > 0 {
			fmt.Fprintln(w)
		}
		for _, row := range [][2]string{
			{"Type", r.TerraformType + " (" + r.Mode + ")"},
			{"Kind", r.Kind},
			{"Plural", r.Plural},
			{"Group", r.Group},
			{"Cluster group", r.ClusterGroup},
			{"Version", r.Version},
			{"External name", r.ExternalNameField},
			{"Import ID", r.ImportID},
		} {
			if row[1] != "" {
				fmt.Fprintf(w, "%s:\t%s\n", row[0], row[1])
			}
		}
		printSection(w, "References", r.References, func(ref generator.Reference) string {
			target := ref.Target + "." + ref.Attribute
			if ref.TargetMode == "data" {
				target = "data." + target
			}
			return ref.Field + "\t-> " + target + "\t" + ref.Reason
		})
		printSection(w, "Sensitive", r.Sensitive, findingLine)
		details := maps.Collect(maps.All(r.Identifiers))
		maps.Copy(details, r.ConnectionDetails)
		printSection(w, "Connection details", slices.Sorted(maps.Keys(details)), func(key string) string { return key + "\t<- " + details[key] })
		printSection(w, "Omitted", r.Omitted, plainLine)
		printSection(w, "Free-form", r.FreeForm, plainLine)
		printSection(w, "Notes", r.Notes, plainLine)
	}
}

func printSection[T any](w io.Writer, title string, items []T, line func(T) string) {
	if len(items) > 0 {
		fmt.Fprintf(w, "\n%s:\n", title)
	}
	for _, item := range items {
		fmt.Fprintf(w, "  %s\n", line(item))
	}
}

func findingLine(f generator.Finding) string { return f.Field + "\t" + f.Reason }
func plainLine(text string) string           { return text }
