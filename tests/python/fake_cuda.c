// Preloaded, this makes PoCL pass for an NVIDIA card; as libcuda, it keeps the card's memory on the
// host. It shows which bytes move, and nothing about the order of streams.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static void* opencl(const char* name) { return dlsym(dlopen("libOpenCL.so.1", RTLD_LAZY), name); }

static int answer(const void* value, size_t bytes, void* out, size_t* size) {
    if (out) memcpy(out, value, bytes);
    if (size) *size = bytes;
    return 0;
}

typedef int Query(void*, unsigned, size_t, void*, size_t*);
static const char zeros[16], name[] = "NVIDIA CUDA", sharing[] = "cl_khr_external_memory_opaque_fd";

int clGetPlatformInfo(void* platform, unsigned what, size_t room, void* out, size_t* size) {
    if (what == 0x0902) return answer(name, sizeof name, out, size);
    return ((Query*)opencl("clGetPlatformInfo"))(platform, what, room, out, size);
}

int clGetDeviceInfo(void* device, unsigned what, size_t room, void* out, size_t* size) {
    if (what == 0x1030) return answer(sharing, sizeof sharing, out, size);
    if (what == 0x106A || what >= 0x4000) return answer(zeros, room, out, size);
    return ((Query*)opencl("clGetDeviceInfo"))(device, what, room, out, size);
}

void* clCreateBufferWithProperties(void* context, const uint64_t* properties, uint64_t flags,
                                   size_t bytes, void* host, int* status) {
    host = mmap(0, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, properties[1], 0);
    close(properties[1]);
    void* (*create)(void*, uint64_t, size_t, void*, int*) = opencl("clCreateBuffer");
    return create(context, flags | 8, bytes, host, status);
}

#define NOTHING(call) int call() { return 0; }
NOTHING(cuInit) NOTHING(cuDeviceGetUuid_v2) NOTHING(cuDevicePrimaryCtxRetain)
NOTHING(cuDevicePrimaryCtxRelease_v2) NOTHING(cuCtxPushCurrent_v2) NOTHING(cuCtxPopCurrent_v2)
NOTHING(cuCtxSynchronize) NOTHING(cuStreamSynchronize) NOTHING(cuEventCreate)
NOTHING(cuMemSetAccess) NOTHING(cuMemUnmap)

int cuDeviceGetCount(int* count) { return !(*count = 1); }
int cuPointerGetAttribute(int* ordinal) { return *ordinal = 0; }
int cuMemGetAllocationGranularity(size_t* bytes) { return !(*bytes = 4096); }
int cuMemCreate(uint64_t* file, size_t bytes) { return ftruncate(*file = memfd_create("", 0), bytes); }
int cuMemRelease(uint64_t file) { return close(file); }
int cuMemExportToShareableHandle(int* out, uint64_t file) { return (*out = dup(file)) < 0; }
int cuMemAddressFree(void* start, size_t bytes) { return munmap(start, bytes); }

int cuMemAddressReserve(void** start, size_t bytes) {
    return (*start = mmap(0, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)) == MAP_FAILED;
}

int cuMemMap(void* start, size_t bytes, size_t offset, uint64_t file) {
    return mmap(start, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, file, offset) != start;
}

int cuMemcpyDtoDAsync_v2(void* to, const void* from, size_t bytes) {
    return !memcpy(to, from, bytes);
}

struct Rows { size_t x, y; int kind; void* host; char* device; void* array; size_t pitch; };
struct RowCopy { struct Rows from, to; size_t bytes, rows; };

int cuMemcpy2DAsync_v2(const struct RowCopy* copy) {
    for (size_t row = 0; row < copy->rows; ++row) {
        memcpy(copy->to.device + row * copy->to.pitch, copy->from.device + row * copy->from.pitch,
               copy->bytes);
    }
    return 0;
}
