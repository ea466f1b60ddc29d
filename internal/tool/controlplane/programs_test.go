package controlplane

import (
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestVersionsAreThoseOfTheTests(t *testing.T) {
	script, err := os.ReadFile("../../../hack/tools.sh")
	if err != nil {
		t.Fatal(err)
	}
	for _, p := range []Program{Etcd, APIServer, ControllerManager, Kubectl, OpenTofu} {
		if !regexp.MustCompile(`(?m)^` + p.pkg + ` +` + regexp.QuoteMeta(p.version) + ` .*\b` + p.Name + `\b`).Match(script) {
			t.Errorf("hack/tools.sh does not take %s from %s %s", p.Name, p.pkg, p.version)
		}
	}
}

// bareMachine has an empty cache, and returns the only folder on its PATH.
func bareMachine(t *testing.T) string {
	bin := t.TempDir()
	for name, value := range map[string]string{
		"PATH": bin, "HOME": t.TempDir(), "XDG_CACHE_HOME": "", "KUBEBUILDER_ASSETS": "", "MAMBA_EXE": "", "CONDA_EXE": "", mirrorVariable: "off",
	} {
		t.Setenv(name, value)
	}
	return bin
}

func script(t *testing.T, dir, name, commands string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.WriteFile(path, []byte("#!/bin/sh\nPATH=/usr/bin:/bin\n"+commands), 0o700); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestRequireSaysHowToGetAllThatIsMissing(t *testing.T) {
	bin := bareMachine(t)
	_, err := Require(t.Context(), io.Discard, Etcd, APIServer)
	for _, want := range []string{"cannot find etcd or kube-apiserver", "conda-forge etcd=" + Etcd.version + " kubernetes-server=", "setup-envtest", "JETWAY_DOWNLOAD_MIRROR is off"} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q in it", err, want)
		}
	}

	assets := t.TempDir()
	t.Setenv("KUBEBUILDER_ASSETS", assets)
	script(t, bin, "etcd", "")
	etcd, apiServer := script(t, assets, "etcd", ""), script(t, bin, "kube-apiserver", "")
	if paths, err := Require(t.Context(), io.Discard, Etcd, APIServer); err != nil || paths[Etcd] != etcd || paths[APIServer] != apiServer {
		t.Errorf("got %v and the error %v, want etcd from the assets and the API server from PATH", paths, err)
	}
}

func TestAFetchThatFailsIsNotUsed(t *testing.T) {
	bin := bareMachine(t)
	const unpack = `mkdir -p "$5/bin"; echo "$*" >"$5/bin/etcd"; chmod +x "$5/bin/etcd"; `
	script(t, bin, "conda", unpack+"echo the disk is full; exit 1")
	if _, err := Require(t.Context(), io.Discard, Etcd); err == nil || !strings.Contains(err.Error(), "the disk is full") || Etcd.Find() != "" {
		t.Fatalf("got the error %v and the program %q", err, Etcd.Find())
	}

	script(t, bin, "conda", unpack)
	paths, err := Require(t.Context(), io.Discard, Etcd)
	if err != nil {
		t.Fatal(err)
	}
	if args, err := os.ReadFile(paths[Etcd]); err != nil || !strings.Contains(string(args), "--override-channels --channel conda-forge etcd="+Etcd.version) {
		t.Errorf("the client was called with %q (%v)", args, err)
	}
}
