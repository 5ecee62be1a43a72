#include "io/inflater.hpp"

#include <new>

#include <zlib.h>

#include "support/features.hpp"

namespace powertrain::io {
namespace {

class ZlibInflater final : public Inflater {
public:
    ZlibInflater() {
        if (inflateInit2(&stream_, -MAX_WBITS) != Z_OK) {
            throw std::bad_alloc();
        }
    }

    ~ZlibInflater() override { inflateEnd(&stream_); }

    Status inflate(std::span<std::uint8_t>& input, std::span<std::uint8_t>& output) override {
        stream_.next_in = input.data();
        stream_.avail_in = static_cast<uInt>(input.size());
        stream_.next_out = output.data();
        stream_.avail_out = static_cast<uInt>(output.size());
        const int status = ::inflate(&stream_, Z_NO_FLUSH);
        input = input.last(stream_.avail_in);
        output = output.last(stream_.avail_out);
        switch (status) {
        case Z_OK:
        case Z_BUF_ERROR: return Status::going;
        case Z_STREAM_END: return Status::ended;
        case Z_MEM_ERROR: throw std::bad_alloc();
        default: return Status::damaged;
        }
    }

private:
    z_stream stream_{};
};

} // namespace

std::unique_ptr<Inflater> make_zlib_inflater() {
    return std::make_unique<ZlibInflater>();
}

std::unique_ptr<Inflater> make_inflater() {
    if constexpr (features::isal) {
        return isal::make_inflater();
    } else {
        return make_zlib_inflater();
    }
}

std::uint32_t update_crc(std::uint32_t crc, const void* data, std::size_t bytes) {
    if constexpr (features::isal) {
        return isal::update_crc(crc, data, bytes);
    } else {
        return static_cast<std::uint32_t>(crc32_z(crc, static_cast<const Bytef*>(data), bytes));
    }
}

} // namespace powertrain::io
