#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include <powertrain/interop/cuda.hpp>

#include "support/os/shared_library.hpp"

// The part of CUDA's driver API that sharing needs, declared by its stable binary interface.
namespace powertrain::runtime::cu {

using Status = int;
using Address = std::uint64_t;
using Allocation = std::uint64_t;
using Handle = void*;
using Uuid = std::array<unsigned char, 16>;
using cuda::Stream;

constexpr int file_descriptor_handle = 1;
constexpr int pointer_device_ordinal = 9;
constexpr unsigned event_without_timing = 2;

struct Location {
    int kind = 1; // A device.
    int ordinal = 0;
};

struct AllocationProperties {
    int kind = 1; // Pinned.
    int handle_kinds = file_descriptor_handle;
    Location location;
    void* windows_security = nullptr;
    std::uint64_t flags = 0;
};

struct Permission {
    Location location;
    int flags = 3; // Read and write.
};

struct RowsInMemory {
    std::size_t x = 0;
    std::size_t y = 0;
    int kind = 2; // Device memory.
    void* host = nullptr;
    Address device = 0;
    void* array = nullptr;
    std::size_t pitch = 0;
};

struct RowCopy {
    RowsInMemory from;
    RowsInMemory to;
    std::size_t row_bytes = 0;
    std::size_t rows = 0;
};

os::SharedLibrary& library();

/// Throws a DeviceError, or OutOfMemory: "cannot <action>: CUDA_ERROR_...".
void check(Status status, std::string_view action);

template <class... Parameters> using Call = const os::LateFunction<Status(Parameters...)>;

inline constinit Call<unsigned> init{library, "cuInit"};
inline constinit Call<Status, const char**> error_name{library, "cuGetErrorName"};
inline constinit Call<int*> device_count{library, "cuDeviceGetCount"};
inline constinit Call<Uuid*, int> device_uuid{library, "cuDeviceGetUuid_v2"};
inline constinit Call<Handle*, int> retain_context{library, "cuDevicePrimaryCtxRetain"};
inline constinit Call<int> release_context{library, "cuDevicePrimaryCtxRelease_v2"};
inline constinit Call<Handle> push_context{library, "cuCtxPushCurrent_v2"};
inline constinit Call<Handle*> pop_context{library, "cuCtxPopCurrent_v2"};
inline constinit Call<> wait_for_context{library, "cuCtxSynchronize"};
inline constinit Call<Stream> wait_for_stream{library, "cuStreamSynchronize"};
inline constinit Call<Handle*, unsigned> create_event{library, "cuEventCreate"};
inline constinit Call<Handle> destroy_event{library, "cuEventDestroy_v2"};
inline constinit Call<Handle> wait_for_event{library, "cuEventSynchronize"};
/// From CUDA 12.5 on.
inline constinit Call<Handle, Handle> record_all_streams{library, "cuCtxRecordEvent"};
inline constinit Call<void*, int, Address> pointer_attribute{library, "cuPointerGetAttribute"};
inline constinit Call<std::size_t*, const AllocationProperties*, int> granularity{
    library, "cuMemGetAllocationGranularity"};
inline constinit Call<Allocation*, std::size_t, const AllocationProperties*, std::uint64_t>
    allocate{library, "cuMemCreate"};
inline constinit Call<Allocation> release{library, "cuMemRelease"};
inline constinit Call<void*, Allocation, int, std::uint64_t> export_allocation{
    library, "cuMemExportToShareableHandle"};
inline constinit Call<Address*, std::size_t, std::size_t, Address, std::uint64_t> reserve_range{
    library, "cuMemAddressReserve"};
inline constinit Call<Address, std::size_t> free_range{library, "cuMemAddressFree"};
inline constinit Call<Address, std::size_t, std::size_t, Allocation, std::uint64_t> map{library,
                                                                                        "cuMemMap"};
inline constinit Call<Address, std::size_t> unmap{library, "cuMemUnmap"};
inline constinit Call<Address, std::size_t, const Permission*, std::size_t> permit{
    library, "cuMemSetAccess"};
inline constinit Call<Address, Address, std::size_t, Stream> copy{library, "cuMemcpyDtoDAsync_v2"};
inline constinit Call<const RowCopy*, Stream> copy_rows{library, "cuMemcpy2DAsync_v2"};

} // namespace powertrain::runtime::cu
