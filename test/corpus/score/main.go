// Command score compares inferred references with a list of known ones.
//
//	go run ./test/corpus/score [-docs docs.json.gz] SCHEMA [KNOWN.tsv]
//
// SCHEMA is a provider's schema, as JSON or gzipped JSON. KNOWN.tsv, which the command
// known prints, has a header line, and then rows of a resource, a field path, a target
// and its attribute. The attribute external-name stands for any ID or name. Without
// KNOWN.tsv, all inferred references are printed in that form, with their reasons.
//
// Each known field that the schema has counts once, and only its first inferred
// target counts. Several rows for one field are alternatives.
package main

import (
	"bytes"
	"encoding/csv"
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/jetway-io/jetway/internal/generator/infer"
	"github.com/jetway-io/jetway/internal/generator/providerdocs"
	"github.com/jetway-io/jetway/internal/tf/schema"
)

func main() {
	docs := flag.String("docs", "", "a project's docs.json.gz, to learn from")
	flag.Parse()
	if err := run(*docs, flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "score:", err)
		os.Exit(2)
	}
}

func run(docsPath string, args []string) error {
	if len(args) < 1 || len(args) > 2 {
		return errors.New("usage: score [-docs docs.json.gz] SCHEMA [KNOWN.tsv]")
	}
	p, err := schema.Load(args[0], "")
	if err != nil {
		return err
	}
	docs, err := readDocs(docsPath)
	if err != nil {
		return err
	}
	inferred := infer.References(p, docs).Resources
	if len(args) == 1 {
		for _, name := range slices.Sorted(maps.Keys(inferred)) {
			for _, r := range inferred[name] {
				fmt.Println(strings.Join([]string{name, r.Field, r.Target, r.Attribute, r.Reason}, "\t"))
			}
		}
		return nil
	}

	known, err := readKnown(args[1], p)
	if err != nil {
		return err
	}
	var all score
	for _, name := range slices.Sorted(maps.Keys(known)) {
		resource, field, _ := strings.Cut(name, ".")
		var got infer.Reference
		if i := slices.IndexFunc(inferred[resource], func(r infer.Reference) bool { return r.Field == field }); i >= 0 {
			got = inferred[resource][i]
		}
		want := known[name][max(0, slices.IndexFunc(known[name], func(r infer.Reference) bool { return r.Target == got.Target }))]
		if !all.add(got, want) {
			fmt.Printf("%s: want %s.%s, got %s.%s\n", name, want.Target, want.Attribute, got.Target, got.Attribute)
		}
	}
	fmt.Println(all)
	return nil
}

func readDocs(path string) (*providerdocs.Docs, error) {
	if path == "" {
		return nil, nil
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return providerdocs.Decode(data)
}

// readKnown returns the targets of each field, by resource.path.
func readKnown(path string, p *schema.Provider) (map[string][]infer.Reference, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	r := csv.NewReader(bytes.NewReader(data))
	r.Comma, r.FieldsPerRecord = '\t', 4
	rows, err := r.ReadAll()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	known := map[string][]infer.Reference{}
	for _, row := range rows[min(1, len(rows)):] {
		if name := row[0] + "." + row[1]; hasField(p.Resources[row[0]], row[1]) && p.Resources[row[2]] != nil {
			known[name] = append(known[name], infer.Reference{Target: row[2], Attribute: row[3]})
		}
	}
	if len(known) == 0 {
		return nil, fmt.Errorf("%s has no row about this schema after its header", path)
	}
	return known, nil
}

func hasField(r *schema.Resource, path string) bool {
	if r == nil {
		return false
	}
	fields := r.Fields
	for name := range strings.SplitSeq(path, ".") {
		f := fields.Get(name)
		if f == nil {
			return false
		}
		fields = f.Type.Innermost().Fields
	}
	return true
}

type score struct{ known, proposed, sameTarget, sameAttribute int }

// add counts one known reference, and reports whether all of it was inferred.
func (s *score) add(got, want infer.Reference) bool {
	s.known++
	if got.Target != "" {
		s.proposed++
	}
	if got.Target != want.Target {
		return false
	}
	s.sameTarget++
	if got.Attribute != want.Attribute && (want.Attribute != "external-name" || strings.HasSuffix(got.Attribute, "arn")) {
		return false
	}
	s.sameAttribute++
	return true
}

func (s score) String() string {
	share := func(part, whole int) string {
		return fmt.Sprintf("%d/%d (%.1f%%)", part, whole, 100*float64(part)/float64(max(whole, 1)))
	}
	return fmt.Sprintf("recall %s, agreement %s, same attribute %s",
		share(s.sameTarget, s.known), share(s.sameTarget, s.proposed), share(s.sameAttribute, s.sameTarget))
}
