#!/usr/bin/env bash
# Compiles the C that replay builds with a program, with warnings as errors.
set -euo pipefail
cd "$(dirname "$0")"

lint=(gcc -fsyntax-only -Wall -Wextra -Werror)
"${lint[@]}" -DCOVERAGE runtime.c
"${lint[@]}" -fno-builtin -Wno-unused-parameter -include ../../c-models/intrinsics.h -include intrinsics.h start.c
