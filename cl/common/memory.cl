// Wide accesses to addresses that are known to be aligned to the whole vector: the host checks it
// (row_alignment), or the kernel rounds the address itself. Elsewhere use UNALIGNED.
// They exist because NVIDIA splits vload16 of bytes into sixteen loads, at 15% of the copy rate.

#define LOAD_ALIGNED(type, address) (*(__global const type*)(address))
#define STORE_ALIGNED(type, address, value) (*(__global type*)(address) = (value))
#define STORE_ALIGNED_LOCAL(type, address, value) (*(__local type*)(address) = (value))

// The `type` at an address that is aligned only to its own elements, to read or to assign. It makes
// one access on a CPU, where PoCL splits vloadn and vstoren into several.
#define UNALIGNED(type, address) UNALIGNED_IN(__global, type, address)
#define UNALIGNED_LOCAL(type, address) UNALIGNED_IN(__local, type, address)
#define UNALIGNED_IN(space, type, address)                                                         \
    ((space struct __attribute__((packed, aligned(sizeof *(address)))) { type all; }*)(address))   \
        ->all

// Qualifies a pointer through which each lane loads from a place of its own. LLVM would join the
// loads into a gather, which Intel's microcode against Downfall makes several times as slow.
#ifdef __AVX2__
#define LANE_BY_LANE volatile
#else
#define LANE_BY_LANE
#endif
#define LOAD_LANE(type, address) UNALIGNED_IN(LANE_BY_LANE __global, type, address)

// How many bytes `address` lies past a multiple of `alignment`, a power of two.
#define MISALIGNMENT(address, alignment) ((uint)(size_t)(address) & ((alignment)-1))
