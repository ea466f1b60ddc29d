package plugin

import (
	"os"

	"github.com/jetway-io/jetway/internal/tf/install"
)

// OfflineAt is [OpenOffline] for a plugin that has been found already.
func OfflineAt(address install.Address, executable string) (*Offline, error) {
	dir, err := os.MkdirTemp("", "jetway-")
	if err != nil {
		return nil, err
	}
	return &Offline{address: address, executable: executable, dir: dir}, nil
}
