// The samples of a raster. The host defines SAMPLE (uchar, ushort, short or float), SAMPLE_BYTES,
// IS_FLOAT, CHANNELS (1 to 4), HAS_NODATA, and LANES: how many are worked on at once.

#include "common/lanes.cl"

#pragma OPENCL FP_CONTRACT OFF

#define PIXEL_BYTES (CHANNELS * SAMPLE_BYTES)

// A sample arrives in a kernel as a Parameter and is worked on as a Value. Flags hold comparisons.
// A file that defines SHORT_VALUES fits twice as many bytes in a vector.
#if IS_FLOAT
#define VALUE float
typedef float Parameter;
typedef Ints Flags;
#else
#if SAMPLE_BYTES == 1 && LANES > 1 && defined(SHORT_VALUES)
#define VALUE short
#else
#define VALUE int
#endif
typedef int Parameter;
typedef LANED(VALUE) Flags;
// Added to a signed sample, it makes division and conversion round down.
#define LIFT ((SAMPLE)-1 < 0 ? 32768 : 0)
#endif
typedef VALUE Value;
typedef LANED(VALUE) Values;
#define TO_VALUES LANED(CAT(convert_, VALUE))
#define TO_SAMPLES LANED(CAT(convert_, SAMPLE))

// The four parameters of a batch of images with dense rows. Offset and strides count samples.
#define IMAGES(type, name)                                                                         \
    __global type *name, ulong name##_offset, ulong name##_row_stride, ulong name##_image_stride
// Where this work-item's image starts.
#define THIS_IMAGE(name) (name + name##_offset + get_global_id(2) * name##_image_stride)

INLINE Flags is_nodata(Values sample, Value nodata) {
#if !HAS_NODATA
    (void)sample;
    (void)nodata;
    return 0;
#elif IS_FLOAT
    return nodata == nodata ? sample == nodata : sample != sample;
#else
    return sample == nodata;
#endif
}

INLINE Flags has_nodata(Values a, Values b, Values c, Values d, Value nodata) {
    return is_nodata(a, nodata) | is_nodata(b, nodata) | is_nodata(c, nodata) |
           is_nodata(d, nodata);
}

// A result that comes from valid samples must not read as nodata.
INLINE Values off_nodata(Values result, Value nodata) {
#if IS_FLOAT
    const Value next = nodata == 0.0f ? FLT_MIN : as_float(as_uint(nodata) + 1);
#else
    const Value next = nodata + 1;
#endif
    return HAS_NODATA ? (result == nodata ? next : result) : result;
}
