package controlplane

import (
	"crypto"
	_ "crypto/sha256" // The hashes of the releases.
	_ "crypto/sha512"
)

// A release is a program's archives on GitHub. Their checksums are pinned here, so
// neither that host nor a mirror has to be trusted.
type release struct {
	name, version string
	// path leads from the host to an archive. It takes the version, the system and the architecture.
	path string
	// programs are the paths in an archive of those that are kept.
	programs []string
	hash     crypto.Hash
	sums     map[platform]string
}

type platform struct{ os, arch string }

// For another version, take the sums from the release's tofu_VERSION_SHA256SUMS.
var openTofuRelease = &release{
	name: "opentofu", version: "1.11.5",
	path:     "opentofu/opentofu/releases/download/v%[1]s/tofu_%[1]s_%[2]s_%[3]s.zip",
	programs: []string{"tofu"},
	hash:     crypto.SHA256,
	sums: map[platform]string{
		{"darwin", "amd64"}: "511d2b9953971b686eea76e86b316e80b7187ad467edfc7e08f7ab05c225b075",
		{"darwin", "arm64"}: "ce81702643dcdea497259b4de4639d9ee73746560683b9d2b778aae8f7d62827",
		{"linux", "amd64"}:  "901121681e751574d739de5208cad059eddf9bd739b575745cf9e3c961b28a13",
		{"linux", "arm64"}:  "1b79f8fe3cbf7ac0540507bb6bd0ecab1675c78393bbf492867eaabb79840eec",
	},
}

// Kubernetes has no API server for macOS, so this is the build that setup-envtest takes.
// The sums are those of envtest-releases.yaml in sigs.k8s.io/controller-tools.
var envtestRelease = &release{
	name: "envtest", version: "1.34.1",
	path:     "kubernetes-sigs/controller-tools/releases/download/envtest-v%[1]s/envtest-v%[1]s-%[2]s-%[3]s.tar.gz",
	programs: []string{"controller-tools/envtest/etcd", "controller-tools/envtest/kube-apiserver", "controller-tools/envtest/kubectl"},
	hash:     crypto.SHA512,
	sums: map[platform]string{
		{"darwin", "amd64"}: "d9e0464dc1708c36ab41147b5e364c8b8e201eafc14c299dcbe58ebeaa82c651b8e834647167a951ded8c6d08c616aadbae1673a54743f9c8fa15a278c78c0c0",
		{"darwin", "arm64"}: "43d7c10b74100d20044df7c73be03e26f8243a9cb7c1d3035e581ee7bb0c7ffcaf759b9e182186b5bb2f47d1608835414ca443181a02d9ecb6c9cf04b43e3809",
		{"linux", "amd64"}:  "c5e7c237ae18a8c65d0df1214b864ecd19aa9ff4f1383dbd477c202546d778c0f74efe15750ec38f57d8de26ba17cd62f404446cdd3c975399a5d4589de35cdd",
		{"linux", "arm64"}:  "bf13d2456183e66d084e28e1c9eed6a408fb77a06d8d1fd0461a7d9bc0c90b63d29ea67870b28f80d1f992acb026007d6f43987753c859c81d6a78bc1ca2c903",
	},
}
