package testbed

import (
	"fmt"
	"net"
	"os/exec"
)

// Moto is a local stand-in for AWS. A suite that uses it must call Isolate first.
type Moto struct {
	URL string
}

// StartMoto starts an empty server and waits until it is ready.
func StartMoto(t T) Moto {
	t.Helper()
	program, address := Program(t, "moto_server"), FreeAddress(t)
	StartProcess(t, "moto", func() *exec.Cmd {
		return exec.Command(program, "-H", "127.0.0.1", "-p", portOf(address))
	}).AwaitReady(func() error {
		connection, err := net.Dial("tcp", address)
		if err != nil {
			return err
		}
		return connection.Close()
	})
	return Moto{URL: "http://" + address}
}

// Env leads the AWS provider to moto. Moto is also the proxy, because S3's tag
// calls go to a host whose name starts with the account ID.
func (m Moto) Env() map[string]string {
	return map[string]string{"AWS_EC2_METADATA_DISABLED": "true", "AWS_ENDPOINT_URL": m.URL, "HTTP_PROXY": m.URL}
}

// ProviderConfig returns the manifest of a ClusterProviderConfig and its Secret.
func (m Moto) ProviderConfig(name, region string) string {
	return fmt.Sprintf(`
apiVersion: v1
kind: Secret
metadata: {name: moto, namespace: %[4]s}
stringData: {id: testing, key: testing}
---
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
    - {name: HTTP_PROXY, value: %[3]q}`, name, region, m.URL, ProviderNamespace)
}
