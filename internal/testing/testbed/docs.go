package testbed

import "os"

// Unless a test names a source, the commands that it starts fetch no provider's docs.
func init() {
	if err := os.Setenv("JETWAY_DOCS", "none"); err != nil {
		panic(err)
	}
}
