// Package dev tests `jetway dev`, `jetway test` and the tutorial, as an author runs them.
// The tests that start several control planes have the build tag dev.
package dev
