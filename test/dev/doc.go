// Package dev tests `jetway dev`, `jetway test` and the tutorial, as an author runs them.
package dev
