//go:build aws

// Package aws tests the shipped AWS provider against moto, a local stand-in for AWS.
package aws

import (
	"flag"
	"testing"

	"github.com/jetway-io/jetway/internal/testing/testbed"
)

const (
	homeRegion  = "us-east-1"
	otherRegion = "eu-west-1"
)

var (
	moto     testbed.Moto
	cluster  *testbed.Cluster
	provider *testbed.Provider
)

func TestMain(m *testing.M) {
	const program = "./generated/aws/cmd/provider"
	var suite testbed.Suite
	testbed.Isolate(&suite, program, "./cmd/jetway", "./generated/postgresql/cmd/provider", "./generated/random/cmd/provider")
	defer suite.Close()
	// The tests mostly wait, so more of them can run at once than there are cores.
	if err := flag.Set("test.parallel", "6"); err != nil {
		suite.Fatalf("%v", err)
	}

	moto = testbed.StartMoto(&suite)
	cluster = testbed.StartCluster(&suite)
	cluster.InstallCRDs(&suite, testbed.Root("generated", "aws", "package", "crds"))
	provider = cluster.StartProvider(&suite, testbed.ProviderOptions{
		Binary: testbed.BuildProvider(&suite, program), PluginDir: testbed.PluginDir(&suite, "hashicorp/aws"), Args: []string{"--poll=" + poll.String()},
	})
	cluster.Apply(&suite, "", moto.ProviderConfig("default", homeRegion))
	m.Run()
}
