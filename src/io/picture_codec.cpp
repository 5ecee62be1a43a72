#include "io/picture_codec.hpp"

#include <algorithm>

#include <powertrain/error.hpp>

#include "support/text.hpp"

namespace powertrain::io {

PictureBytes::PictureBytes(const std::filesystem::path& path)
    : name_(path.string()), file_(std::in_place, path), size_(file_->size()) {
    if (size_ > max_picture_file_bytes) {
        fail(concat("holds ", format_bytes(size_), ", more than a picture's limit of ",
                    format_bytes(max_picture_file_bytes)));
    }
}

PictureBytes::PictureBytes(std::string name, std::string_view encoded)
    : name_(std::move(name)), size_(encoded.size()), loaded_(encoded) {}

std::string_view PictureBytes::first(std::size_t bytes) {
    if (loaded_.size() < std::min(bytes, size_)) {
        const HostArray longer(
            DType::u8, {std::min(std::max({bytes, 4 * loaded_.size(), std::size_t{4096}}), size_)});
        auto* const start = static_cast<char*>(longer.data());
        std::copy(loaded_.begin(), loaded_.end(), start);
        file_->read_at(loaded_.size(), start + loaded_.size(), longer.size() - loaded_.size());
        buffer_ = longer;
        loaded_ = {start, longer.size()};
    }
    return loaded_;
}

std::string PictureBytes::copy(std::size_t position, std::size_t bytes) const {
    if (position > size_ || bytes > size_ - position) {
        fail_as_cut();
    }
    if (position + bytes <= loaded_.size()) {
        return std::string(loaded_.substr(position, bytes));
    }
    std::string part(bytes, '\0');
    file_->read_at(position, part.data(), bytes);
    return part;
}

void PictureBytes::fail(std::string_view problem) const {
    throw FileError(name_, std::string(problem));
}

void PictureBytes::fail_as_damaged(std::string_view detail) const {
    fail(concat("the picture is damaged (", detail, ')'));
}

void PictureBytes::check_claim(std::size_t width, std::size_t height,
                               std::size_t pixels_per_byte) const {
    const auto refuse_claim = [&](const auto&... reason) {
        fail(concat("the header claims ", width, 'x', height, " pixels", reason...));
    };
    if (width == 0 || height == 0) {
        refuse_claim();
    }
    if (std::max(width, height) > max_picture_side || width * height > max_picture_pixels) {
        refuse_claim("; the limits are ", max_picture_side, " a side and ", max_picture_pixels,
                     " in all");
    }
    if (width * height / pixels_per_byte > size_) {
        refuse_claim(", more than the file's ", size_, " bytes can hold");
    }
}

} // namespace powertrain::io
