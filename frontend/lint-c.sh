#!/usr/bin/env bash
# Compiles the headers, the models and the example drivers with warnings as errors, in both data models.
set -euo pipefail
cd "$(dirname "$0")"

include_all() { (cd "$1" && find . -name '*.h' ! -path './cverify/*' -printf '#include <%P>\n' | sort); }

for model in -m64 -m32; do
    lint=(gcc "$model" -fsyntax-only -fno-builtin -nostdinc -Wall -Werror)
    "${lint[@]}" -include intrinsics.h -include library/prelude.h library/*.c
    "${lint[@]}" -include intrinsics.h -include library/prelude.h -include linux/include/cverify/objects.h linux/*.c
    include_all include | "${lint[@]}" -Iinclude -xc -
    include_all linux/include | "${lint[@]}" -Ilinux/include -Iinclude -xc -
    "${lint[@]}" -Ilinux/include -Iinclude -DFAULT=0 ../c-examples/drivers/{mailbox,panel,thermal}.c
done
