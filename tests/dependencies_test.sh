#!/usr/bin/env bash
# Checks that each component includes only its own headers and those of its dependencies.
# Usage: dependencies_test.sh COMPONENTS_FILE. Each line of that file has a component's directory, then those of its
# dependencies.
set -euo pipefail
components_file=$1
mapfile -t directories < <(cut -d' ' -f1 "$components_file" | sort --reverse)

# Sets `component` to the innermost component directory that holds the path $1.
find_component() {
  for component in "${directories[@]}"; do [[ $1 != "$component"/* ]] || return 0; done
  component=none
}

include_count=0 violation_count=0
while read -r directory dependencies; do
  while IFS='"' read -r location header _; do
    file=${location%%:*}
    find_component "$file"
    [[ $component == "$directory" && $header != embedded/* && $header != log_formats.h ]] || continue
    [[ -f $header ]] || header=src/$header
    find_component "$header"
    ((++include_count))
    [[ " $directory $dependencies " != *" $component "* && $file != src/backends/registry.cpp ]] || continue
    echo "$file includes $header, but $directory does not depend on $component"
    ((++violation_count))
  done < <(grep --recursive '^#include "' "$directory")
done <"$components_file"
((include_count > 0 && violation_count == 0))
