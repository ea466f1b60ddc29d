package dev

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/jetway-io/jetway/internal/testing/check"
)

func TestDevRefusesBeforeItStarts(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	expectExit(t, start(t, "dev", dir), 2, "`jetway init` starts a project")
	entries, err := os.ReadDir(dir)
	check.Must(t, err)
	check.Equal(t, "files made in a folder that is no project", len(entries), 0)

	const precious = "{apiVersion: v1, kind: Config, clusters: [{name: production, cluster: {server: 'https://127.0.0.1:1'}}]}"
	write(t, filepath.Join(dir, "config"), precious)
	expectExit(t, start(t, "dev", dir, "--kubeconfig-out", filepath.Join(dir, "config")), 2, "did not write")
	check.Equal(t, "the other kubeconfig", read(t, filepath.Join(dir, "config")), precious)
}
