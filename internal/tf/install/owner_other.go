//go:build !unix

package install

import "io/fs"

// Windows has no modes to check, and gives each user their own cache and temporary folders.

func isOursAlone(fs.FileInfo) bool { return true }

func guardsEntries(fs.FileInfo) bool { return true }
