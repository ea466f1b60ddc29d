package dev

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/jetway-io/jetway/internal/tool/atomicfile"
	"github.com/jetway-io/jetway/internal/tool/controlplane"
)

// checkKubeconfigOut refuses to overwrite any file but an earlier copy, since
// the obvious one to name is ~/.kube/config.
func checkKubeconfigOut(path string) error {
	if path == "" {
		return nil
	}
	switch info, err := os.Stat(path); {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return fmt.Errorf("--kubeconfig-out: %w", err)
	case !info.Mode().IsRegular():
		return fmt.Errorf("--kubeconfig-out: %s is not a file", path)
	case info.Size() == 0:
		return nil
	}
	if c, err := clientcmd.LoadFromFile(path); err == nil && len(c.Clusters) == 1 && len(c.AuthInfos) == 1 && c.Clusters[controlplane.ContextName] != nil {
		return nil
	}
	return fmt.Errorf("--kubeconfig-out: %s holds something that `jetway dev` did not write; name another file", path)
}

func copyKubeconfig(from, to string) error {
	content, err := os.ReadFile(from)
	if err := errors.Join(err, checkKubeconfigOut(to), os.MkdirAll(filepath.Dir(to), 0o700)); err != nil {
		return err
	}
	if target, err := filepath.EvalSymlinks(to); err == nil {
		to = target
	}
	return atomicfile.WritePrivate(to, content)
}

// printInstructions says that all is ready, and what to try. Its paths are absolute, since
// the commands are for another terminal.
func (s *session) printInstructions(ctx context.Context, kubeconfigOut string) (err error) {
	var b strings.Builder
	kubeconfig := s.opts.Kubeconfig
	if s.plane != nil {
		kubeconfig = s.plane.Kubeconfig
	}
	fmt.Fprintf(&b, "\nReady: provider-%s is running, and what it creates is real. In another terminal:\n\n  export KUBECONFIG=%s\n", s.api.Name, quotePath(cmp.Or(kubeconfigOut, kubeconfig)))
	b.WriteString(s.findKubectl(ctx))

	configs, err := s.api.defaultConfigs()
	if err != nil {
		return err
	}
	if len(configs) > 0 {
		c := configs[0]
		if _, err := s.Objects.Resource(s.api.KindsOf(configs)[0].Resource).Get(ctx, c.GetName(), metav1.GetOptions{}); err != nil {
			b.WriteString(applyCommand(c))
		}
	}
	if e := s.first; e.Unstructured != nil {
		if s.api.HasSettings {
			// What is pasted without thought must not cost money.
			fmt.Fprintf(&b, "  kubectl explain %s.spec.forProvider --api-version=%s\n\nOnce you want one in the outside system:\n\n", s.api.KindsOf([]Example{e})[0].Resource.Resource, e.GetAPIVersion())
		}
		fmt.Fprintf(&b, "%s  kubectl get managed --all-namespaces\n", applyCommand(e))
	}
	if s.api.HasSettings && s.plane != nil && len(configs) > 0 && !s.api.requiresSettings {
		fmt.Fprintf(&b, "\nUntil you fill in the %s default, the Terraform provider takes its settings from this terminal's environment.\n", configs[0].GetKind())
	}
	if n := len(s.api.Kinds); n > maxEagerKinds && s.plane != nil {
		fmt.Fprintf(&b, "\nAll %d kinds would take gigabytes of memory, so each CRD is installed when you first apply an object of its kind.\n", n)
	} else if n > maxEagerKinds {
		fmt.Fprintf(&b, "\nAll %d kinds would take gigabytes of memory, so only those in use are installed. Add others at any time:\n\n  jetway crds apply %s/GROUP_PLURAL.yaml...\n",
			n, quotePath(s.api.crdDir()))
	}
	if kubeconfigOut != "" {
		if err := copyKubeconfig(kubeconfig, kubeconfigOut); err != nil {
			return err
		}
	}
	s.Logf("%s\nWatching jetway.yaml. Ctrl-C stops everything, and keeps the data.", &b)
	return nil
}

func applyCommand(e Example) string {
	command := fmt.Sprintf("  kubectl apply -f %s\n", quotePath(e.File))
	if e.hasPlaceholders() {
		return "  # Some values in this file are placeholders. Fill them in, in a copy.\n" + command
	}
	return command
}

// findKubectl returns the command that puts kubectl on PATH, if one is needed. Nothing here runs it, so its absence is no error.
func (s *session) findKubectl(ctx context.Context) string {
	if _, err := exec.LookPath("kubectl"); err == nil {
		return ""
	}
	paths, err := controlplane.Require(ctx, s.opts.Progress, controlplane.Kubectl)
	if err != nil {
		s.Logf("You will need kubectl: %v", err)
		return ""
	}
	return fmt.Sprintf("  export PATH=\"$PATH\":%s\n", quotePath(filepath.Dir(paths[controlplane.Kubectl])))
}

var plainWord = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

// quote makes text one word for a shell.
func quote(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

func quotePath(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	return quote(path)
}
