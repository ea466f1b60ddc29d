#!/usr/bin/env bash
# Runs `make generate`, and fails with the names of the files that it changed.
# Uncommitted work does not count: the tree is compared with itself, not with HEAD.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# snapshot prints the ID of a tree object for the work tree, through an index of its own.
snapshot() {
	GIT_INDEX_FILE=$scratch/index git add --all
	GIT_INDEX_FILE=$scratch/index git write-tree
}

before=$(snapshot)
make --no-print-directory generate
after=$(snapshot)

if [[ $before != "$after" ]]; then
	echo "These generated files were stale, and are now up to date. Commit them:" >&2
	git --no-pager diff --name-status "$before" "$after" >&2
	exit 1
fi
echo "Generated files are up to date."
