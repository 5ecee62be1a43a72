#!/usr/bin/env bash
# gpu_checks.sh [BUILD [OUT]]: the checks that CI cannot run, on the GPU in POWERTRAIN_DEVICE.
# The large arrays need about 40 GB on the card. The benchmark's reports go to OUT.
set -uo pipefail
build=${1:-build}
out=${2:-results}
export POWERTRAIN_DEVICE=${POWERTRAIN_DEVICE:-gpu}
mkdir -p "$out"

status=0
"$build/powertrain" selftest || status=1
"$build/powertrain-tests" || status=1
"$build/powertrain-tests" --test-suite=large --no-skip || status=1
"$build/powertrain-bench" --sweep --json "$out/bench.json" --html "$out/bench.html" || status=1
exit "$status"
