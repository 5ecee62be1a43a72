// Hints that a cache line is needed soon. Each does nothing on the other kind of device.

// For a CPU; any address will do. OpenCL's own prefetch does nothing on PoCL.
#if defined(__clang__) && (defined(__x86_64__) || defined(__aarch64__))
#define CPU_PREFETCH(address) __builtin_prefetch((const void*)(size_t)(address))
#else
#define CPU_PREFETCH(address) (void)(address)
#endif

// For GPU kernels with too few work-items in flight to hide the wait. It holds no register.
#if TARGET_PTX
#define GPU_PREFETCH(address) __asm__ volatile("prefetch.global.L1 [%0];" : : "l"(address))
#else
#define GPU_PREFETCH(address) (void)(address)
#endif
