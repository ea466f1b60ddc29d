// Command upjet runs Upjet's pipeline, in both scopes and with no configuration.
//
//	upjet SCHEMA IMPORT-PATH FOLDER
package main

import (
	"log"
	"os"

	"github.com/crossplane/upjet/v2/pkg/config"
	"github.com/crossplane/upjet/v2/pkg/pipeline"

	// The types that Upjet writes import these, and controller-gen loads them.
	_ "dario.cat/mergo"
	_ "github.com/crossplane/upjet/v2/pkg/resource"
	_ "sigs.k8s.io/controller-runtime/pkg/scheme"
)

// skipped are the resources on which Upjet fails or does not finish.
var skipped = []string{
	// The seven largest.
	"^aws_wafv2_(rule_group|web_acl|web_acl_rule)$",
	"^aws_quicksight_(analysis|dashboard|template)$",
	"^aws_lexv2models_intent$",
	// Go keywords.
	"^aws_(appsync_type|cloudformation_type|location_map|network_interface|opensearch_package)$",
	// A duplicate type.
	"^aws_config_configuration_recorder_status$",
}

func main() {
	if len(os.Args) != 4 {
		log.Fatal("usage: upjet SCHEMA IMPORT-PATH FOLDER")
	}
	schema, err := os.ReadFile(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	provider := func(group string) *config.Provider {
		p := config.NewProvider(schema, "aws", os.Args[2], []byte("name: aws"),
			config.WithRootGroup(group), config.WithSkipList(skipped), config.WithBasePackages(config.BasePackages{}))
		p.ConfigureResources()
		return p
	}
	pipeline.Run(provider("aws.example.org"), provider("aws.m.example.org"), os.Args[3])
}
