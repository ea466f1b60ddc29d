// Package upgrade tests what happens to a cluster when a provider moves to another
// release. The Terraform provider in bump changes in every way that Jetway absorbs.
// The suite in releases, which has the build tag upgrade, uses real providers.
package upgrade
