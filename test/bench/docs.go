package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A block is as much of Terraform's schema as a page needs.
type block struct {
	Attributes map[string]struct {
		Type               json.RawMessage
		Required, Optional bool
	}
	Blocks map[string]struct{ Block block } `json:"block_types"`
}

// The pages are made to be no smaller than the AWS provider's own. Those of 5.45.0 have
// 97 bytes of text for a field, and 1.6 examples of 2.0 blocks for a resource.
const (
	fieldText       = "of the %s, which takes effect at once. If it is left out, the service chooses a value, as its own guide explains."
	examplesPerPage = 2
	blocksPerSample = 3
)

// writeDocs makes a page for every type, in the layout of the AWS provider's repository.
func (s providerSchema) writeDocs(dir string) {
	resources := parseBlocks(s.Resources)
	names := slices.Sorted(maps.Keys(resources))
	for _, kind := range []struct {
		folder, keyword string
		blocks          map[string]block
	}{{"r", "resource", resources}, {"d", "data", parseBlocks(s.DataSources)}} {
		check(os.MkdirAll(filepath.Join(dir, kind.folder), 0o755))
		for name, b := range kind.blocks {
			var page strings.Builder
			fmt.Fprintf(&page, "---\ndescription: Manages one %s, with all that belongs to it.\n---\n\n# %[1]s\n", name)
			for example := range examplesPerPage {
				page.WriteString("\n## Example Usage\n\n```terraform\n")
				// It depends on the types before it in the alphabet, which are mostly of its own service.
				at, _ := slices.BinarySearch(names, name)
				previous := ""
				for _, other := range names[max(at-blocksPerSample+1, 0):at] {
					writeBlock(&page, "resource", other, resources[other], previous, example)
					previous = other
				}
				writeBlock(&page, kind.keyword, name, b, previous, example)
				page.WriteString("```\n")
			}
			page.WriteString("\n## Argument Reference\n\n")
			writeFields(&page, name, b, map[string]bool{})
			fmt.Fprintf(&page, "\n## Import\n\nImport it using its ID.\n\n```console\n%% terraform import %s.example id-0123\n```\n", name)
			write(filepath.Join(dir, kind.folder, strings.TrimPrefix(name, "aws_")+".html.markdown"), page.String())
		}
	}
}

func parseBlocks(schemas map[string]json.RawMessage) map[string]block {
	blocks := map[string]block{}
	for name, text := range schemas {
		var schema struct{ Block block }
		check(json.Unmarshal(text, &schema))
		blocks[name] = schema.Block
	}
	return blocks
}

// writeBlock sets the required strings and one more. The first refers to the previous block, if there is one.
func writeBlock(page *strings.Builder, keyword, name string, b block, previous string, example int) {
	fmt.Fprintf(page, "%s %q \"example\" {\n", keyword, name)
	optional := 1 + example
	for _, argument := range slices.Sorted(maps.Keys(b.Attributes)) {
		a := b.Attributes[argument]
		if string(a.Type) != `"string"` || argument == "id" || !a.Required && (!a.Optional || optional == 0) {
			continue
		} else if !a.Required {
			optional--
		}
		if previous != "" {
			fmt.Fprintf(page, "  %s = %s.example.id\n", argument, previous)
		} else {
			fmt.Fprintf(page, "  %s = \"example-%s\"\n", argument, argument)
		}
		previous = ""
	}
	page.WriteString("}\n\n")
}

// writeFields describes each name of a block once, as the real pages do.
func writeFields(page *strings.Builder, owner string, b block, seen map[string]bool) {
	blocks := slices.Sorted(maps.Keys(b.Blocks))
	for _, name := range append(slices.Sorted(maps.Keys(b.Attributes)), blocks...) {
		fmt.Fprintf(page, "* `%s` - (Optional) The %[1]s %s\n", name, fmt.Sprintf(fieldText, owner))
	}
	for _, name := range blocks {
		if !seen[name] {
			seen[name] = true
			fmt.Fprintf(page, "\n### `%s` Block\n\n", name)
			writeFields(page, name, b.Blocks[name].Block, seen)
		}
	}
}
