package testbed

import (
	"path/filepath"
	"runtime"
)

// BaseImage returns a tar file for `jetway package --base` that holds this
// machine's loader and nothing else. conda-forge's builds of OpenTofu and of the
// Terraform providers ask for the loader, though for no library.
func BaseImage(t T) string {
	t.Helper()
	loader := map[string]string{"amd64": "lib64/ld-linux-x86-64.so.2", "arm64": "lib/ld-linux-aarch64.so.1"}[runtime.GOARCH]
	archive := filepath.Join(TempDir(t), "base.tar")
	Run(t, "", "tar", "-C", "/", "-chf", archive, loader)
	return archive
}
