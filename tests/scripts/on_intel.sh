#!/usr/bin/env bash
# on_intel.sh COMMAND...: runs it on Intel's CPU runtime, which `./run test --all` installs.
prefix=${POWERTRAIN_INTEL_PREFIX:-$(cd "$(dirname "$0")/../.." && pwd)/.tools/intel}
if [[ ! -d $prefix/etc/OpenCL/vendors ]]; then
    echo "Intel's CPU runtime is not in $prefix"
    exit 77
fi
export LD_LIBRARY_PATH=$prefix/lib/intel-ocl-cpu:$prefix/lib
export OCL_ICD_VENDORS=$prefix/etc/OpenCL/vendors POWERTRAIN_DEVICE="intel(r) opencl"
exec "$@"
