// Command known prints the references of an Upjet provider, for the command score.
//
//	go run ./test/corpus/known SCHEMA CHECKOUT > KNOWN.tsv
//
// They are those of the checkout's Go types, whether its maintainers configured them
// or Upjet took them from an example. One with a resolver of its own names no
// target, and is left out. Some providers add a field for each further target of an
// argument. Those count only for an argument with no target of its own.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/jetway-io/jetway/internal/generator/config"
	"github.com/jetway-io/jetway/internal/generator/lock"
	"github.com/jetway-io/jetway/internal/tf/schema"
	"github.com/jetway-io/jetway/internal/tool/upjet"
)

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "known:", err)
		os.Exit(2)
	}
}

func run(args []string) error {
	if len(args) != 2 {
		return errors.New("usage: known SCHEMA CHECKOUT")
	}
	p, err := schema.Load(args[0], "")
	if err != nil {
		return err
	}
	checkout, err := upjet.Open(args[1])
	if err != nil {
		return err
	}
	project, err := checkout.Read(context.Background(), p)
	if err != nil {
		return err
	}
	// This is the lock before the generator has added references of its own. Its header does not matter here.
	published, err := lock.Parse(project.Lock(&config.Config{
		Terraform: config.Terraform{Source: "example/example", Version: "1.0.0"},
		API:       config.API{Group: "example.org", NamespacedGroup: "m.example.org", Scope: config.ScopeBoth, Grouping: config.GroupingService},
	}))
	if err != nil {
		return err
	}
	fmt.Println("resource\tfield\ttarget\tattribute")
	for _, r := range published.Resources {
		list(r.Type, "", r.Fields)
	}
	return nil
}

func list(resource, prefix string, fields lock.Fields) {
	for _, f := range fields {
		if own := fields.ByName(f.AliasOf); own != nil && len(own.Targets) > 0 {
			continue
		}
		for _, target := range f.Targets {
			fmt.Printf("%s\t%s\t%s\t%s\n", resource, prefix+cmp.Or(f.AliasOf, f.Name), target.Type, strings.TrimPrefix(target.Attribute, "@"))
		}
		list(resource, prefix+f.Name+".", f.Fields)
	}
}
