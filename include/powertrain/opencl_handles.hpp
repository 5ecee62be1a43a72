#pragma once

// OpenCL's opaque handle types, so that the public headers need none of its own.
// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
using cl_device_id = struct _cl_device_id*;
using cl_context = struct _cl_context*;
using cl_command_queue = struct _cl_command_queue*;
using cl_mem = struct _cl_mem*;
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
