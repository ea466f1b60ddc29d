package project

import (
	"fmt"
	"path/filepath"

	"github.com/jetway-io/jetway/internal/config"
	"github.com/jetway-io/jetway/internal/lock"
)

// Checksums returns what the lock pins for the release that jetway.yaml names.
func (p *Project) Checksums() lock.Checksums {
	return lock.Pinned(p.config.Lock, p.config.Terraform.Source, p.config.Terraform.Version)
}

// Pin replaces the checksums in the lock, which must exist.
func (p *Project) Pin(checksums lock.Checksums) error {
	p.config.Lock = lock.WithChecksums(p.config.Lock, checksums)
	return replaceFile(filepath.Join(p.dir, config.LockName), p.config.Lock)
}

// carryChecksums gives the new lock the checksums of the old, unless the release
// has changed, and that of a plugin just fetched. It never replaces one: a daily
// upgrade that finds no new release would otherwise accept any build.
func (p *Project) carryChecksums(planned *plan) {
	checksums := p.Checksums()
	for platform, checksum := range p.fetched {
		if pinned, ok := checksums[platform]; !ok {
			checksums[platform] = checksum
		} else if pinned != checksum {
			planned.notes = append(planned.notes, fmt.Sprintf(
				"The plugin for %s is not the build that %s pins, so `jetway package` will refuse it. If you trust it, run `jetway package --repin`.",
				platform, config.LockName))
		}
	}
	if len(checksums) > 0 {
		planned.out.Lock = lock.WithChecksums(planned.out.Lock, checksums)
	}
}
