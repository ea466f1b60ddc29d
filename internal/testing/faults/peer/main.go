// Command peer serves the Terraform provider that tests take from Upjet to Jetway.
package main

import (
	"github.com/hashicorp/terraform-plugin-sdk/v2/plugin"

	"github.com/jetway-io/jetway/internal/testing/faults/peer/provider"
)

func main() { plugin.Serve(&plugin.ServeOpts{ProviderFunc: provider.New}) }
