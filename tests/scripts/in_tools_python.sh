#!/usr/bin/env bash
# in_tools_python.sh SCRIPT: runs it with the Python packages that `./run test --all` installs.
exec "$(cd "$(dirname "$0")/../.." && pwd)/.tools/python/bin/python" "$@"
