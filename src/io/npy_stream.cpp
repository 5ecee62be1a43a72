#include "io/npy_stream.hpp"

#include <algorithm>

#include "io/file_runs.hpp"
#include "io/formats.hpp"
#include "support/host_copy.hpp"
#include "support/require.hpp"

namespace powertrain::io {
namespace {

Shape reversed(const Shape& shape) {
    Shape result;
    for (std::size_t axis = shape.rank(); axis-- > 0;) {
        result.push_back(shape[axis]);
    }
    return result;
}

HostView with_axes_reversed(HostView view) {
    for (std::size_t axis = 0; axis < view.rank() / 2; ++axis) {
        view = view.swap_axes(axis, view.rank() - 1 - axis);
    }
    return view;
}

NpyHeader header_of(const InputFile& file) {
    std::uint64_t position = 0;
    return read_npy_header(file.path().string(), file.size(), [&](void* data, std::size_t bytes) {
        file.read_at(position, data, bytes);
        position += bytes;
    });
}

} // namespace

NpyReader::NpyReader(const std::filesystem::path& path) : file_(path), header_(header_of(file_)) {}

void NpyReader::read(const Shape& origin, const MutableHostView& out) const {
    // A Fortran-order file is a C-order one with its axes reversed.
    const auto as_stored = [&](const Shape& shape) {
        return fortran_order() ? reversed(shape) : shape;
    };
    const bool direct = !fortran_order() && out.dtype() == dtype() && out.is_contiguous();
    const HostArray temporary = direct ? HostArray() : HostArray(dtype(), as_stored(out.shape()));
    const MutableHostView& stored = direct ? out : temporary;
    for_each_file_run({dtype(), as_stored(shape())}, as_stored(origin), stored.shape(),
                      [&](std::size_t in_file, std::size_t in_block, std::size_t bytes) {
                          file_.read_at(header_.data_offset + in_file,
                                        static_cast<std::byte*>(stored.data()) + in_block, bytes);
                      });
    if (header_.swapped) {
        swap_bytes(stored);
    }
    if (direct) {
        return;
    }
    const HostView block = fortran_order() ? with_axes_reversed(stored) : HostView(stored);
    try {
        if (out.dtype() == dtype()) {
            copy_into(block, out);
        } else if (block.is_contiguous() && out.is_contiguous()) {
            convert_into(block, out);
        } else {
            copy_into(HostArray::copy_of(block, out.dtype()), out);
        }
    } catch (const InvalidArgument& problem) {
        const bool shifted =
            std::any_of(origin.begin(), origin.end(), [](auto i) { return i != 0; });
        throw FileError(
            file_.path().string(),
            concat(problem.what(), shifted ? ", counting from " + to_string(origin) : ""));
    }
}

NpyWriter::NpyWriter(const std::filesystem::path& path, DType dtype, const Shape& shape)
    : file_(path, other_than(npy_format())), layout_(dtype, shape) {
    const std::string header = format_npy_header(dtype, shape);
    file_.reserve(header.size() + layout_.bytes());
    file_.write_at(0, header.data(), header.size());
    data_offset_ = header.size();
}

void NpyWriter::write(const Shape& origin, const HostView& block) {
    require_dtype("npy: a block", block, {layout_.dtype()});
    if (!block.is_contiguous()) {
        write(origin, HostArray::copy_of(block));
        return;
    }
    for_each_file_run(layout_, origin, block.shape(),
                      [&](std::size_t in_file, std::size_t in_block, std::size_t bytes) {
                          file_.write_at(data_offset_ + in_file,
                                         static_cast<const std::byte*>(block.data()) + in_block,
                                         bytes);
                      });
}

} // namespace powertrain::io
