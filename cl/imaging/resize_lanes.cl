// Types that hold one value for each of LANES neighbouring output pixels: scalars where LANES is 1,
// as on a GPU, else vectors, which a CPU needs to fill its SIMD units.

#include "common/launch.cl"

#if LANES == 1
#define LANED(name) name
#define ALL_LANES(condition) (condition)
#define LOAD_LANES(address) (*(address))
#define STORE_LANES(value, address) (*(address) = (value))
#else
#define LANED(name) CAT(name, LANES)
#define ALL_LANES all
#define LOAD_LANES(address) LANED(vload)(0, address)
#define STORE_LANES(value, address) LANED(vstore)(value, 0, address)
#endif

#if LANES == 1
#define PAIRED(name) name##2
#elif LANES == 4
#define PAIRED(name) name##8
#else
#define PAIRED(name) name##16
#endif

typedef PAIRED(int) LanePairs;
typedef LANED(float) Floats;
typedef LANED(int) Ints;
typedef LANED(uint) Uints;

#define TO_FLOATS LANED(convert_float)
#define TO_INTS LANED(convert_int)
#define AS_FLOATS LANED(as_float)
#define AS_INTS LANED(as_int)
#define AS_UINTS LANED(as_uint)
#define AS_LANE_PAIRS PAIRED(as_int)

// Unrolled loops keep private arrays in registers.
#define FOR_EACH(index, count) _Pragma("unroll") for (int index = 0; index < (count); ++index)
