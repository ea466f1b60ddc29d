// Command score compares inferred references with a list of known ones.
//
//	go run ./internal/generator/infer/score SCHEMA [KNOWN.tsv]
//
// SCHEMA is a provider's schema, as JSON or gzipped JSON. KNOWN.tsv has a header
// line, and then rows of a resource, a field path, a target and its attribute.
// The attribute external-name stands for any ID or name. Without KNOWN.tsv, all
// inferred references are printed in that form, with their reasons.
//
// A third of the services, chosen by a hash, is scored apart. Only the misses of
// the other two thirds are printed, so that rules are never tuned on it.
package main

import (
	"encoding/csv"
	"errors"
	"fmt"
	"hash/crc32"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/jetway-io/jetway/internal/generator/infer"
	"github.com/jetway-io/jetway/internal/tf/schema"
)

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "score:", err)
		os.Exit(2)
	}
}

func run(args []string) error {
	if len(args) < 1 || len(args) > 2 {
		return errors.New("usage: score SCHEMA [KNOWN.tsv]")
	}
	p, err := schema.Load(args[0], "")
	if err != nil {
		return err
	}
	inferred := infer.References(p).Resources
	if len(args) == 1 {
		for _, name := range slices.Sorted(maps.Keys(inferred)) {
			for _, r := range inferred[name] {
				fmt.Println(strings.Join([]string{name, r.Field, r.Target, r.Attribute, r.Reason}, "\t"))
			}
		}
		return nil
	}

	rows, err := readKnown(args[1])
	if err != nil {
		return err
	}
	var tuning, heldOut, all score
	for _, row := range rows {
		name, field, target, attribute := row[0], row[1], row[2], row[3]
		if !hasField(p.Resources[name], field) || p.Resources[target] == nil {
			continue
		}
		// Only a field's first target counts.
		var got infer.Reference
		if i := slices.IndexFunc(inferred[name], func(r infer.Reference) bool { return r.Field == field }); i >= 0 {
			got = inferred[name][i]
		}
		all.add(got, target, attribute)
		if service := strings.Split(name+"_", "_")[1]; crc32.ChecksumIEEE([]byte(service))%3 == 0 {
			heldOut.add(got, target, attribute)
		} else if !tuning.add(got, target, attribute) {
			fmt.Printf("%s.%s: want %s.%s, got %s.%s\n", name, field, target, attribute, got.Target, got.Attribute)
		}
	}
	fmt.Printf("tuning:   %s\nheld out: %s\nall:      %s\n", tuning, heldOut, all)
	return nil
}

func readKnown(path string) ([][]string, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	r := csv.NewReader(strings.NewReader(string(data)))
	r.Comma, r.FieldsPerRecord = '\t', 4
	rows, err := r.ReadAll()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if len(rows) < 2 {
		return nil, fmt.Errorf("%s has no rows after its header", path)
	}
	return rows[1:], nil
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
func (s *score) add(got infer.Reference, target, attribute string) bool {
	s.known++
	if got.Target != "" {
		s.proposed++
	}
	if got.Target != target {
		return false
	}
	s.sameTarget++
	if got.Attribute != attribute && (attribute != "external-name" || strings.HasSuffix(got.Attribute, "arn")) {
		return false
	}
	s.sameAttribute++
	return true
}

func (s score) String() string {
	share := func(part, whole int) string {
		return fmt.Sprintf("%d/%d (%.1f%%)", part, whole, 100*float64(part)/float64(max(whole, 1)))
	}
	return fmt.Sprintf("found %s, agreed %s, same attribute %s",
		share(s.sameTarget, s.known), share(s.sameTarget, s.proposed), share(s.sameAttribute, s.sameTarget))
}
