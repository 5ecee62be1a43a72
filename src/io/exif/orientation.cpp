#include <memory>

#include <libexif/exif-data.h>

#include "io/picture_codec.hpp"

namespace powertrain::io {

unsigned exif_orientation(std::string_view exif) {
    // PNG and WebP leave out the mark that libexif looks for.
    const std::string mark("Exif\0\0", 6);
    const std::string marked = (exif.starts_with(mark) ? "" : mark) + std::string(exif);
    const std::unique_ptr<ExifData, void (*)(ExifData*)> data(exif_data_new(), exif_data_unref);
    if (!data) {
        throw std::bad_alloc();
    }
    exif_data_unset_option(data.get(), EXIF_DATA_OPTION_FOLLOW_SPECIFICATION);
    exif_data_load_data(data.get(), reinterpret_cast<const unsigned char*>(marked.data()),
                        static_cast<unsigned>(marked.size()));
    const ExifEntry* const tag =
        exif_content_get_entry(data->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION);
    if (tag == nullptr || tag->size < 2) {
        return 1;
    }
    const ExifByteOrder order = exif_data_get_byte_order(data.get());
    const unsigned value = tag->format == EXIF_FORMAT_LONG && tag->size >= 4
                               ? exif_get_long(tag->data, order)
                               : exif_get_short(tag->data, order);
    return value >= 1 && value <= 8 ? value : 1;
}

} // namespace powertrain::io
