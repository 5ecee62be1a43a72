#include <powertrain/io/npy.hpp>

#include <memory>

#include "io/formats.hpp"
#include "io/npy_stream.hpp"
#include "support/sections.hpp"

namespace powertrain::io {
namespace {

StoredArray open_npy(const std::filesystem::path& path, const OpenOptions& /*options*/) {
    return {.reader = npy_reader(path)};
}

NewArray create_npy(const std::filesystem::path& path, const ArrayLayout& layout,
                    const CreateOptions& /*options*/) {
    const auto file = std::make_shared<NpyWriter>(path, layout.dtype(), layout.shape());
    return {{layout.dtype(), layout.shape(),
             [file](const Shape& origin, const HostView& part) { file->write(origin, part); }},
            [file] { file->commit(); }};
}

} // namespace

Reader npy_reader(const std::filesystem::path& path, std::optional<DType> dtype) {
    const auto file = std::make_shared<const NpyReader>(path);
    // In Fortran order, a few rows are spread over the whole file.
    Shape block = filled_shape(file->shape().rank(), 1);
    if (file->fortran_order() && block.rank() > 1) {
        block[0] = 1024;
    }
    return {dtype.value_or(file->dtype()),
            file->shape(),
            [file](const Shape& origin, const MutableHostView& out) { file->read(origin, out); },
            {.block = block}};
}

const Format& npy_format() {
    static const Format format{
        .name = "a .npy file",
        .role = Role::any,
        .suffixes = {".npy"},
        .recognises =
            [](const Specimen& specimen) { return specimen.head.starts_with("\223NUMPY"); },
        .open = open_npy,
        .create = create_npy};
    return format;
}

HostArray read_npy(const std::filesystem::path& path) {
    return npy_reader(path).read_all();
}

HostArray read_npy(const std::filesystem::path& path, DType dtype) {
    return npy_reader(path, dtype).read_all();
}

void write_npy(const std::filesystem::path& path, const HostView& array,
               const WriteOptions& options) {
    const JobFiles job(options.overwrite);
    const NewArray file = create_npy(path, array, {});
    file.writer.write_all(array);
    file.commit();
}

} // namespace powertrain::io
