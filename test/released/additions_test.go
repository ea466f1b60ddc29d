package released

import (
	"path"
	"regexp"
	"strings"
)

// identifierTable lists the identifiers that every kind of the project gains.
const identifierTable = "\nThe Secret that `spec.writeConnectionSecretToRef` names has each of these identifiers and endpoints while it has a value.\n\n" +
	"| Key | Terraform attribute |\n|---|---|\n| `attribute.id` | `id` |\n| `attribute.name` | `name` |\n"

const connectionHeading = "\n## Connection details\n"

var (
	kindInLock = regexp.MustCompile(`(?m)^(managed|data) .*`)
	// afterIdentifiers matches what follows that table in a page: the keys from jetway.yaml, or else the credit.
	afterIdentifiers = regexp.MustCompile(`\nThe Secret that|\nField names and descriptions come from`)
)

// withAdditions returns what one of the release's files is to become.
func withAdditions(name, content string) string {
	switch dir, file := path.Split(name); {
	case name == "jetway.lock":
		return kindInLock.ReplaceAllString(content, "$0 identifiers=id,name")
	case dir == "internal/controller/descriptors/" && file != "root_providerconfig.json":
		return strings.Replace(content, `,"types":[`, `,"identifiers":{"id":"id","name":"name"},"types":[`, 1)
	case dir != "docs/reference/" || file == "README.md" || file == "providerconfig.md":
		return content
	}
	content = strings.Replace(content, "The values are placeholders.\n\n", "", 1)
	addition := identifierTable
	if !strings.Contains(content, connectionHeading) {
		addition = connectionHeading + identifierTable
	}
	at := afterIdentifiers.FindStringIndex(content)[0]
	return content[:at] + addition + content[at:]
}

var (
	// The release's examples of these kinds could not work: they lacked a token, and a Thing to look up.
	newExample = regexp.MustCompile(`^(examples/generated/\w+|docs/reference)/((cluster)?providerconfig|thinglookup)\.(yaml|md)$`)
	// exampleInPage and exampleInFile match an example. Their groups are its object's type and name, and what follows the example.
	exampleInPage = regexp.MustCompile("(?s)## Example\n.*?(apiVersion: .*?\n  name: \\S+\n).*?```\n(.*)")
	exampleInFile = regexp.MustCompile(`(?s)^.*?(apiVersion: .*?\n  name: \S+\n).*`)
)

// withoutNewExample leaves of such an example only which object it is.
func withoutNewExample(name, content string) string {
	switch {
	case !newExample.MatchString(name):
		return content
	case path.Ext(name) == ".md":
		return exampleInPage.ReplaceAllString(content, "$1$2")
	}
	return exampleInFile.ReplaceAllString(content, "$1")
}
