package install

import (
	"archive/zip"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/mod/semver"
)

// platform is this machine's, in the form of every target below: OS_ARCH.
const platform = runtime.GOOS + "_" + runtime.GOARCH

// A release is a provider version in a filesystem mirror, for one platform.
type release struct {
	// path is the executable, or the zip archive that holds it.
	path   string
	zipped bool
	// host is the one that it is filed under.
	host string
}

// scanMirror returns the provider's releases by version. Where there is a
// choice it takes the provider's own host, then the unpacked layout.
func scanMirror(mirror string, addr Address, target string) map[string]release {
	releases := map[string]release{}
	for _, host := range addr.hosts() {
		dir := filepath.Join(mirror, host, addr.Namespace, addr.Type)
		// A folder that cannot be read offers nothing. Versions sort before archives.
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			version, found := readRelease(dir, entry.Name(), addr, target)
			if _, taken := releases[version]; !taken && found.path != "" && semver.IsValid("v"+version) {
				found.host = host
				releases[version] = found
			}
		}
	}
	return releases
}

func readRelease(dir, name string, addr Address, target string) (version string, found release) {
	if rest, ok := strings.CutPrefix(name, pluginName(addr)+"_"); ok {
		if version, ok := strings.CutSuffix(rest, "_"+target+".zip"); ok {
			return version, release{path: filepath.Join(dir, name), zipped: true}
		}
	}
	return name, release{path: executableIn(filepath.Join(dir, name, target), addr)}
}

// unpackedRelease returns the folder of this machine's build in a mirror.
func unpackedRelease(mirror string, addr Address, version string) string {
	return filepath.Join(mirror, addr.Host, addr.Namespace, addr.Type, version, platform)
}

func pluginName(addr Address) string {
	return "terraform-provider-" + addr.Type
}

// executableIn returns the plugin in an unpacked release, or "".
func executableIn(dir string, addr Address) string {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		rest, ok := strings.CutPrefix(entry.Name(), pluginName(addr))
		if ok && !entry.IsDir() && (rest == "" || rest[0] == '_' || rest[0] == '.') {
			return filepath.Join(dir, entry.Name())
		}
	}
	return ""
}

// findInMirror returns the plugin of a version, or of the newest if that is empty.
func findInMirror(mirror string, addr Address, version, target string, cache cache) (Plugin, error) {
	mirror, err := filepath.Abs(mirror)
	if err != nil {
		return Plugin{}, err
	}
	if _, err := os.ReadDir(mirror); err != nil {
		return Plugin{}, fmt.Errorf("cannot read the plugin folder: %w", err)
	}
	releases := scanMirror(mirror, addr, target)
	if len(releases) == 0 {
		return Plugin{}, fmt.Errorf("the plugin folder %s has no %s for %s; it belongs in %s%s", mirror, addr.Source(), target,
			filepath.Join(addr.String(), "VERSION", target), otherOwners(mirror, addr, target))
	}
	versions := slices.SortedFunc(maps.Keys(releases), func(a, b string) int { return semver.Compare("v"+a, "v"+b) })
	if version == "" {
		// The other registry's releases count only if a named one has none here.
		own := slices.DeleteFunc(slices.Clone(versions), func(v string) bool { return releases[v].host != addr.Host })
		if version = newest(versions); !addr.AnyRegistry && len(own) > 0 {
			version = newest(own)
		}
	}
	found, ok := releases[version]
	if !ok {
		return Plugin{}, fmt.Errorf("the plugin folder %s has no %s %s for %s; it has %s",
			mirror, addr.Source(), version, target, strings.Join(versions, ", "))
	}
	if found.zipped {
		if found.path, err = unpack(found.path, addr, cache); err != nil {
			return Plugin{}, fmt.Errorf("cannot unpack %s: %w", releases[version].path, err)
		}
	}
	if own := namedVersion.FindStringSubmatch(filepath.Base(found.path)); own != nil && own[1] != version {
		return Plugin{}, fmt.Errorf("the plugin %s is version %s by its name, but is filed as %s", found.path, own[1], version)
	}
	plugin := Plugin{Address: addr, Version: version, Platform: target, Executable: found.path}
	if !addr.AnyRegistry && found.host != addr.Host {
		plugin.Warnings = []string{fmt.Sprintf("The plugin folder has no %s %s, so the one under %s is used, which may be another build.", addr, version, found.host)}
	}
	return plugin, nil
}

// namedVersion finds the version in the name of an executable, where releases carry it.
var namedVersion = regexp.MustCompile(`_v(\d+\.\d+\.\d+[^_]*?)(_x\d+)?(\.exe)?$`)

// newest takes sorted versions, and passes over prereleases if it can.
func newest(versions []string) string {
	for _, version := range slices.Backward(versions) {
		if semver.Prerelease("v"+version) == "" {
			return version
		}
	}
	return versions[len(versions)-1]
}

// otherOwners ends a message with a provider of the same type in another namespace.
func otherOwners(mirror string, addr Address, target string) string {
	for _, host := range addr.hosts() {
		namespaces, _ := os.ReadDir(filepath.Join(mirror, host))
		for _, namespace := range namespaces {
			other := Address{Host: host, Namespace: namespace.Name(), Type: addr.Type}
			if len(scanMirror(mirror, other, target)) > 0 {
				return "; the folder does have " + other.Name()
			}
		}
	}
	return ""
}

// unpack extracts an archive into the cache once, and returns the plugin in it.
// The folder is named by the archive's digest, so a replaced archive is noticed.
func unpack(archive string, addr Address, cache cache) (string, error) {
	cacheDir, err := cache()
	if err != nil {
		return "", err
	}
	digest, err := fileDigest(archive)
	if err != nil {
		return "", err
	}
	dir := filepath.Join(cacheDir, "unpacked", digest)
	if executable := executableIn(dir, addr); executable != "" {
		return executable, nil
	}
	staging, err := stagingDir(cacheDir)
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(staging)

	reader, err := zip.OpenReader(archive)
	if err != nil {
		return "", err
	}
	defer reader.Close()
	// CopyFS keeps every file inside the folder, whatever its name in the archive.
	if err := os.CopyFS(staging, reader); err != nil {
		return "", err
	}
	executable := executableIn(staging, addr)
	if executable == "" {
		return "", errors.New("it holds no " + pluginName(addr))
	}
	if err := os.Chmod(executable, 0o755); err != nil {
		return "", err
	}
	return publish(staging, dir, addr)
}

func fileDigest(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	hash := sha256.New()
	if _, err := io.Copy(hash, file); err != nil {
		return "", err
	}
	return fmt.Sprintf("%x", hash.Sum(nil)), nil
}
