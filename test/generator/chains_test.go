package generator

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/jetway-io/jetway/internal/generator"
	"github.com/jetway-io/jetway/internal/generator/providerdocs"
	"github.com/jetway-io/jetway/internal/generator/registrydocs"
	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/tf/schema"
)

// Each page declares only the nearest links of a chain that is longer than an example may be. So
// every block that is tried ends in something missing, and invites a try of another at each level.
func TestExamplesOfALongChainTakeBoundedWork(t *testing.T) {
	const length, mostTimes = 40, 10
	s, pages := &schema.Provider{Config: &schema.Resource{Fields: schema.Fields{{Name: "address", Type: text, Optional: true}}}, Resources: map[string]*schema.Resource{}}, fstest.MapFS{}
	link := func(i int) string { return fmt.Sprintf("x_chain_%c%c", 'a'+i/26, 'a'+i%26) }
	for i := range length {
		fields := schema.Fields{{Name: "id", Type: text, Computed: true}}
		if i > 0 {
			fields = append(fields, &schema.Field{Name: "upstream_id", Type: text, Required: true})
		}
		s.Resources[link(i)] = &schema.Resource{Fields: fields}
		example, upstream := "", `"id-0123"`
		for j := max(0, i-2); j <= i; j++ {
			example += fmt.Sprintf("resource %q \"a\" {\n  upstream_id = %s\n}\n", link(j), upstream)
			upstream = link(j) + ".a.id"
		}
		pages["resources/"+strings.TrimPrefix(link(i), "x_")+".md"] = &fstest.MapFile{Data: []byte("# " + link(i) + "\n\n## Example Usage\n\n```hcl\n" + example + "```\n")}
	}
	in := generator.Input{ImportPath: "example.org/x", Schema: s, Config: parseConfig(t, "x", "api: {grouping: Flat}")}
	allocations := func() float64 {
		return testing.AllocsPerRun(1, func() {
			_, err := generator.Generate(t.Context(), in)
			check.Must(t, err)
		})
	}
	without := allocations()
	docs, err := registrydocs.Read(pages, s)
	check.Must(t, err)
	in.Config.ProviderDocs, err = providerdocs.Encode(docs)
	check.Must(t, err)
	if with := allocations(); with > mostTimes*without {
		t.Errorf("with the docs it takes %.0f times the allocations, want at most %d", with/without, mostTimes)
	}

	dir := t.TempDir()
	generate(t, in, dir)
	check.Equal(t, "the objects in the example of the tenth link", strings.Count(string(readFile(t, dir, "examples/generated/namespaced/chainaj.yaml")), "\nkind: "), 10)
}
