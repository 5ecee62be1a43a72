#include <powertrain/io/npy.hpp>

#include "io/npy_stream.hpp"

namespace powertrain::io {
namespace {

HostArray read_whole(const NpyReader& reader, DType dtype) {
    HostArray array(dtype, reader.shape());
    Shape origin;
    while (origin.rank() < array.rank()) {
        origin.push_back(0);
    }
    reader.read(origin, array);
    return array;
}

} // namespace

HostArray read_npy(const std::filesystem::path& path) {
    const NpyReader reader(path);
    return read_whole(reader, reader.dtype());
}

HostArray read_npy(const std::filesystem::path& path, DType dtype) {
    return read_whole(NpyReader(path), dtype);
}

void write_npy(const std::filesystem::path& path, const HostView& array) {
    if (!array.is_contiguous()) {
        write_npy(path, HostArray::copy_of(array));
        return;
    }
    OutputFile file(path);
    file.write(format_npy_header(array.dtype(), array.shape()));
    file.write(array.data(), array.bytes());
    file.commit();
}

} // namespace powertrain::io
