// Package crossplane tests generated providers under real Crossplane: their
// packages, their Helm chart, and the platform API in examples/platform. Run it
// as root, with `make test-crossplane`. `make test-upjet` runs the test that
// replaces the Upjet provider in test/upjet, which has the build tag upjet too.
//
// The control plane is etcd, kube-apiserver and kube-controller-manager, which
// makes real Pods of Deployments. There is no kubelet and no container runtime: a
// node in these tests stands in for both.
package crossplane
