//go:build unix

package install

import (
	"io/fs"
	"os"
	"syscall"
)

func ownedBy(info fs.FileInfo, uid int) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && int(stat.Uid) == uid
}

// isOursAlone reports whether this user owns a file, and others have no right to it.
func isOursAlone(info fs.FileInfo) bool {
	return ownedBy(info, os.Geteuid()) && info.Mode()&0o077 == 0
}

// guardsEntries reports whether only this user and root can rename what they have in a folder.
func guardsEntries(dir fs.FileInfo) bool {
	return (ownedBy(dir, os.Geteuid()) || ownedBy(dir, 0)) && (dir.Mode()&0o022 == 0 || dir.Mode()&fs.ModeSticky != 0)
}
