// One sample of a raster. The host defines SAMPLE (uchar, ushort, short or float), SAMPLE_BYTES,
// IS_FLOAT, CHANNELS (1 to 4) and HAS_NODATA.

#include "common/launch.cl"

#pragma OPENCL FP_CONTRACT OFF

#define PIXEL_BYTES (CHANNELS * SAMPLE_BYTES)

// What a sample is worked on as.
#if IS_FLOAT
typedef float Value;
#else
typedef int Value;
#endif

// The four parameters of a batch of images with dense rows. Offset and strides count samples.
#define IMAGES(type, name)                                                                         \
    __global type *name, ulong name##_offset, ulong name##_row_stride, ulong name##_image_stride
// Where this work-item's image starts.
#define THIS_IMAGE(name) (name + name##_offset + get_global_id(2) * name##_image_stride)

INLINE bool is_nodata(Value sample, Value nodata) {
#if !HAS_NODATA
    (void)sample;
    (void)nodata;
    return false;
#elif IS_FLOAT
    return (sample == nodata) | ((sample != sample) & (nodata != nodata));
#else
    return sample == nodata;
#endif
}

// A result that comes from valid samples must not read as nodata.
INLINE Value off_nodata(Value result, Value nodata) {
#if IS_FLOAT
    const float next = nodata == 0.0f ? FLT_MIN : as_float(as_uint(nodata) + 1);
#else
    const int next = nodata + 1;
#endif
    return (HAS_NODATA != 0) & (result == nodata) ? next : result;
}
