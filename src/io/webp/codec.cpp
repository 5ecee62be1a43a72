#include <cstdint>
#include <memory>

#include <webp/decode.h>
#include <webp/demux.h>
#include <webp/encode.h>

#include <powertrain/error.hpp>

#include "io/picture_codec.hpp"

namespace powertrain::io {
namespace {

WebPData as_webp_data(std::string_view bytes) {
    return {reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size()};
}

void check_webp(const PictureBytes& bytes, VP8StatusCode status) {
    switch (status) {
    case VP8_STATUS_OK: return;
    case VP8_STATUS_NOT_ENOUGH_DATA: bytes.fail_as_cut();
    case VP8_STATUS_OUT_OF_MEMORY: throw std::bad_alloc();
    default: bytes.fail_as_damaged("libwebp cannot decode it");
    }
}

WebPBitstreamFeatures webp_features(const PictureBytes& bytes, const WebPData& data) {
    WebPBitstreamFeatures features{};
    check_webp(bytes, WebPGetFeatures(data.bytes, data.size, &features));
    return features;
}

unsigned webp_orientation(const PictureBytes& bytes, const WebPData& data) {
    WebPDemuxState state = WEBP_DEMUX_PARSE_ERROR;
    const std::unique_ptr<WebPDemuxer, void (*)(WebPDemuxer*)> chunks(
        WebPDemuxPartial(&data, &state), WebPDemuxDelete);
    if (state != WEBP_DEMUX_DONE) {
        check_webp(bytes, state == WEBP_DEMUX_PARSE_ERROR ? VP8_STATUS_BITSTREAM_ERROR
                                                          : VP8_STATUS_NOT_ENOUGH_DATA);
    }
    WebPChunkIterator exif{};
    return WebPDemuxGetChunk(chunks.get(), "EXIF", 1, &exif) != 0
               ? exif_orientation(
                     {reinterpret_cast<const char*>(exif.chunk.bytes), exif.chunk.size})
               : 1;
}

PictureHeader describe_webp(PictureBytes& bytes) {
    // Only the extended form has EXIF data, which follows its pixels.
    const bool extended = bytes.copy(12, 4) == "VP8X";
    const WebPData data = as_webp_data(extended ? bytes.all() : bytes.first(64));
    const WebPBitstreamFeatures features = webp_features(bytes, data);
    bytes.check_claim(features.width, features.height, max_picture_pixels);
    return {{features.height, features.width, features.has_alpha != 0 ? 4 : 3},
            DType::u8,
            extended ? webp_orientation(bytes, data) : 1};
}

void decode_first_webp_frame(const PictureBytes& bytes, const WebPData& data,
                             const MutableHostView& out) {
    const std::unique_ptr<WebPAnimDecoder, void (*)(WebPAnimDecoder*)> frames(
        WebPAnimDecoderNew(&data, nullptr), WebPAnimDecoderDelete);
    std::uint8_t* rgba = nullptr;
    int time = 0;
    if (!frames || WebPAnimDecoderGetNext(frames.get(), &rgba, &time) == 0) {
        check_webp(bytes, VP8_STATUS_BITSTREAM_ERROR);
    }
    copy_into(HostView(rgba, {out.extent(0), out.extent(1), 4}).slice(2, 0, out.extent(2)), out);
}

void decode_webp(PictureBytes& bytes, const MutableHostView& out) {
    const WebPData data = as_webp_data(bytes.all());
    if (webp_features(bytes, data).has_animation != 0) {
        decode_first_webp_frame(bytes, data, out);
        return;
    }
    WebPDecoderConfig config;
    WebPInitDecoderConfig(&config);
    config.output.colorspace = out.extent(2) == 4 ? MODE_RGBA : MODE_RGB;
    config.output.is_external_memory = 1;
    config.output.u.RGBA = {static_cast<std::uint8_t*>(out.data()),
                            static_cast<int>(out.extent(1) * out.extent(2)), out.bytes()};
    check_webp(bytes, WebPDecode(data.bytes, data.size, &config));
}

std::string encode_webp(const HostView& pixels) {
    const auto encode = pixels.extent(2) == 4 ? WebPEncodeLosslessRGBA : WebPEncodeLosslessRGB;
    std::uint8_t* data = nullptr;
    const std::size_t size =
        encode(static_cast<const std::uint8_t*>(pixels.data()), static_cast<int>(pixels.extent(1)),
               static_cast<int>(pixels.extent(0)),
               static_cast<int>(pixels.extent(1) * pixels.extent(2)), &data);
    const std::unique_ptr<void, void (*)(void*)> owner(data, WebPFree);
    if (size == 0) {
        throw Error("cannot encode a WebP picture");
    }
    return {reinterpret_cast<const char*>(data), size};
}

} // namespace

const PictureCodec webp_codec{describe_webp, decode_webp, encode_webp};

} // namespace powertrain::io
