//go:build aws

// Package aws tests the shipped AWS provider against moto, a local stand-in for AWS.
package aws

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"slices"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/jetway-io/jetway/test/testbed"
)

// binaryVariable hands the built provider to the isolated run of this program.
const binaryVariable = "JETWAY_TEST_AWS_PROVIDER"

const (
	homeRegion  = "us-east-1"
	otherRegion = "eu-west-1"
)

var (
	cluster  *testbed.Cluster
	provider *testbed.Provider
)

func TestMain(m *testing.M) {
	var suite testbed.Suite
	binary := os.Getenv(binaryVariable)
	if binary == "" {
		// Building may need the network, so it comes first.
		suite.Fatalf("cannot leave the network: %v", isolate(testbed.Build(&suite, "./generated/aws/cmd/provider")))
	}
	if err := onlyLoopback(); err != nil {
		suite.Fatalf("%v", err)
	}

	startMoto(&suite)
	cluster = testbed.StartCluster(&suite)
	cluster.InstallCRDs(&suite, testbed.Root("generated", "aws", "package", "crds"))
	provider = cluster.StartProvider(&suite, testbed.ProviderOptions{
		Binary: binary, PluginDir: testbed.PluginDir(&suite, "hashicorp/aws"), Args: []string{"--poll=" + poll.String()},
	})
	cluster.Apply(&suite, testbed.ProviderNamespace, `
apiVersion: v1
kind: Secret
metadata: {name: moto}
stringData: {id: testing, key: testing}`)
	cluster.Apply(&suite, "", providerConfig("default", homeRegion))

	status := m.Run()
	suite.Close()
	os.Exit(status)
}

// isolate runs this program again in a network namespace of its own, so that no
// mistake can reach AWS or a metadata service. It returns only if that fails.
func isolate(binary string) error {
	unshare, err := exec.LookPath("unshare")
	if err != nil {
		return err
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	args := []string{"unshare", "--net"}
	if os.Geteuid() != 0 {
		args = append(args, "--map-root-user")
	}
	// The tests mostly wait, so more of them can run at once than there are cores.
	args = append(args, self, "-test.parallel=6")
	return syscall.Exec(unshare, slices.Concat(args, os.Args[1:]), append(os.Environ(), binaryVariable+"="+binary))
}

// onlyLoopback makes sure that no other interface is up, and brings loopback up.
func onlyLoopback() error {
	interfaces, err := net.Interfaces()
	if err != nil {
		return err
	}
	for _, i := range interfaces {
		if i.Flags&net.FlagUp != 0 && i.Flags&net.FlagLoopback == 0 {
			return fmt.Errorf("the interface %s is up; this suite runs with loopback alone", i.Name)
		}
	}
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0)
	if err != nil {
		return err
	}
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP | unix.IFF_LOOPBACK)
	return errors.Join(unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request), unix.Close(socket))
}

// providerConfig also makes moto the proxy, because S3's tag calls go to a host
// whose name starts with the account ID.
func providerConfig(name, region string) string {
	return fmt.Sprintf(`
apiVersion: aws.m.jetway.io/v1alpha1
kind: ClusterProviderConfig
metadata: {name: %[1]s}
spec:
  config:
    region: %[2]s
    accessKeySecretRef: {namespace: %[4]s, name: moto, key: id}
    secretKeySecretRef: {namespace: %[4]s, name: moto, key: key}
    skipMetadataApiCheck: "true"
    skipCredentialsValidation: true
    s3UsePathStyle: true
    maxRetries: 5
  env:
    - {name: AWS_EC2_METADATA_DISABLED, value: "true"}
    - {name: AWS_ENDPOINT_URL, value: %[3]q}
    - {name: HTTP_PROXY, value: %[3]q}`, name, region, motoURL, testbed.ProviderNamespace)
}
