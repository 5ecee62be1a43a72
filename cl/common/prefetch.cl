// Asks a CPU for a cache line that is needed soon; any address will do. OpenCL's own prefetch does
// nothing on PoCL, and a GPU hides the wait behind other work-items.

#if defined(__clang__) && (defined(__x86_64__) || defined(__aarch64__))
#define PREFETCH_LINE(address) __builtin_prefetch((const void*)(size_t)(address))
#else
#define PREFETCH_LINE(address) (void)(address)
#endif
