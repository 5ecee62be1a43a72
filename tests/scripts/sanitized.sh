#!/usr/bin/env bash
# sanitized.sh FOLDER: builds the program and the tests there with ASan and UBSan, and runs them.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
folder=$1

if [[ ! -f $folder/build.ninja ]]; then
    meson setup "$folder" "$here/../.." -Db_sanitize=address,undefined -Db_lundef=false \
        -Doptimization=0 -Dunity=on -Dunity_size=1000 -Dcuda=disabled -Dboost=disabled >/dev/null
fi
ninja -C "$folder" -j1 powertrain powertrain-tests

# The tests replace operator new to count calls, which looks like a mismatch to ASan.
export ASAN_OPTIONS=alloc_dealloc_mismatch=0:allocator_may_return_null=1
# g++ 12's leak checker crashes on the thread-local storage of a driver that has compiled.
ASAN_OPTIONS+=:intercept_tls_get_addr=0
export LSAN_OPTIONS=suppressions=$here/leaks.supp:print_suppressions=0
export UBSAN_OPTIONS=halt_on_error=1:print_stacktrace=1
exec "$folder/powertrain-tests" --test-suite-exclude=bench "${@:2}"
