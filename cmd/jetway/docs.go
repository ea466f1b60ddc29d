package main

import (
	"cmp"
	"os"

	"github.com/spf13/cobra"

	"github.com/jetway-io/jetway/internal/tool/project"
)

// addDocsFlag adds the flag that says where a provider's documentation comes from, and returns what reads it.
func addDocsFlag(cmd *cobra.Command) func() project.DocsOptions {
	source := cmd.Flags().String("docs", "", "the `source` of the provider's docs: a folder, the URL of a repository or of a .tar.gz, or none "+
		"(default: $JETWAY_DOCS, then terraform.docs, then its repository on GitHub)")
	return func() project.DocsOptions {
		// Both public registries take providers only from there.
		return project.DocsOptions{Source: cmp.Or(*source, os.Getenv("JETWAY_DOCS")), Host: "https://github.com"}
	}
}
