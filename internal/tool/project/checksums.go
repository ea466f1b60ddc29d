package project

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"

	"github.com/jetway-io/jetway/internal/generator/config"
	"github.com/jetway-io/jetway/internal/generator/lock"
	"github.com/jetway-io/jetway/internal/tool/atomicfile"
)

// Checksums returns what the lock pins for the release that jetway.yaml names.
func (p *Project) Checksums() lock.Checksums {
	return lock.Pinned(p.config.Lock, p.config.Terraform.Source, p.config.Terraform.Version)
}

// Pin replaces the checksums in the lock, which must be as it was when the project
// was opened: that can be minutes ago.
func (p *Project) Pin(checksums lock.Checksums) error {
	path := filepath.Join(p.dir, config.LockName)
	if now, err := os.ReadFile(path); err != nil {
		return err
	} else if !bytes.Equal(now, p.config.Lock) {
		return fmt.Errorf("%s changed while this command ran; run it again", path)
	}
	p.config.Lock = lock.WithChecksums(p.config.Lock, checksums)
	return atomicfile.Write(path, p.config.Lock)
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
			planned.Notes = append(planned.Notes, fmt.Sprintf(
				"The plugin for %s is not the build that %s pins, so `jetway package` will refuse it. If you trust it, run `jetway package --repin`.",
				platform, config.LockName))
		}
	}
	if len(checksums) > 0 {
		planned.out.Lock = lock.WithChecksums(planned.out.Lock, checksums)
	}
}
