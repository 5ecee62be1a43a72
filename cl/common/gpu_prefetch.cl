// Asks a GPU for a cache line without holding a register until it arrives, for kernels with too few
// work-items in flight to hide the wait. Where there is no instruction for it, it does nothing.

#if TARGET_PTX
#define GPU_PREFETCH(address) __asm__ volatile("prefetch.global.L1 [%0];" : : "l"(address))
#else
#define GPU_PREFETCH(address) (void)(address)
#endif
