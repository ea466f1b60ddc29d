// Command generator runs Upjet's pipeline in the current folder, and then writes the methods that angryjet would.
package main

import (
	_ "embed"
	"errors"
	"log"
	"os"
	"path/filepath"
	"text/template"

	"github.com/crossplane/upjet/v2/pkg/pipeline"

	"example.org/provider-peer/config"
)

//go:embed methods.go.tmpl
var methods string

func main() {
	dir, err := os.Getwd()
	if err != nil {
		log.Fatal(err)
	}
	pipeline.Run(config.GetProvider(), config.GetProviderNamespaced(), dir)
	for _, scope := range []string{"cluster", "namespaced"} {
		file, err := os.Create(filepath.Join("apis", scope, "iam", "v1alpha1", "zz_generated.managed.go"))
		if err != nil {
			log.Fatal(err)
		}
		data := struct {
			Namespaced bool
			Kinds      []string
		}{scope == "namespaced", []string{"Account", "Alias", "Key"}}
		if err := errors.Join(template.Must(template.New("").Parse(methods)).Execute(file, data), file.Close()); err != nil {
			log.Fatal(err)
		}
	}
}
