package dev

import (
	"os"
	"path/filepath"
	"testing"
)

func TestDevRefusesBeforeItStarts(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	expectExit(t, start(t, "dev", dir), 2, "`jetway init` starts a project")
	entries, err := os.ReadDir(dir)
	must(t, err)
	equal(t, "files made in a folder that is no project", len(entries), 0)

	const precious = "{apiVersion: v1, kind: Config, clusters: [{name: production, cluster: {server: 'https://127.0.0.1:1'}}]}"
	write(t, filepath.Join(dir, "config"), precious)
	expectExit(t, start(t, "dev", dir, "--kubeconfig-out", filepath.Join(dir, "config")), 2, "did not write")
	equal(t, "the other kubeconfig", read(t, filepath.Join(dir, "config")), precious)
}
