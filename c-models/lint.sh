#!/usr/bin/env bash
# Compiles the headers, the models and the example drivers with warnings as errors, in both data models.
set -euo pipefail
cd "$(dirname "$0")"

include_all() { (cd "$1" && find . -name '*.h' ! -path './cverify/*' -printf '#include <%P>\n' | sort); }
# These use structs that only the kernel's own headers have. tests/command/kernel.rs types them against those.
beyond_shipped_headers='/(char_device|device|file|property|regmap|softirq|sysfs|urb)\.c$'

for model in -m64 -m32; do
    lint=(gcc "$model" -fsyntax-only -fno-builtin -nostdinc -Wall -Werror)
    "${lint[@]}" -include intrinsics.h -include libc/prelude.h libc/*.c bare/*.c
    for file in libc/math/*.c; do
        sed '1i typedef double real;
            s/_F(/(/g' "$file" | "${lint[@]}" -include intrinsics.h -include libc/prelude.h -xc -
    done
    for file in linux/*.c; do
        [[ $file =~ $beyond_shipped_headers ]] && continue
        printf '#include <linux/types.h>\n#undef cpu_relax\n#include "linux/kernel.h"\n#include "%s"\n' "$file" |
            "${lint[@]}" -Ilinux/include -Iinclude -include intrinsics.h -include libc/prelude.h -xc -
    done
    (cd freertos && cat scheduler.c tasks.c queues.c notifications.c event_groups.c timers.c) |
        "${lint[@]}" -Iinclude -I../c-examples/freertos -include intrinsics.h -xc -
    include_all include | "${lint[@]}" -Iinclude -xc -
    include_all linux/include | "${lint[@]}" -Ilinux/include -Iinclude -xc -
    "${lint[@]}" -Ilinux/include -Iinclude -DFAULT=0 ../c-examples/drivers/{mailbox,panel,thermal}.c
done
