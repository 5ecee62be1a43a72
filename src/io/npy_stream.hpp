#pragma once

#include <filesystem>
#include <optional>

#include <powertrain/streams.hpp>

#include "io/npy_header.hpp"
#include "support/input_file.hpp"
#include "support/output_file.hpp"

// NumPy files that are too large to hold, a block at a time.
namespace powertrain::io {

class NpyReader {
public:
    explicit NpyReader(const std::filesystem::path& path);

    [[nodiscard]] DType dtype() const noexcept { return header_.dtype; }
    [[nodiscard]] const Shape& shape() const noexcept { return header_.shape; }
    [[nodiscard]] bool fortran_order() const noexcept { return header_.fortran_order; }

    /// Reads the block of `out`'s shape whose first index is `origin`, in any order and
    /// endianness, converting to `out`'s type as HostArray::copy_of does. Safe from several
    /// threads.
    void read(const Shape& origin, const MutableHostView& out) const;

private:
    InputFile file_;
    NpyHeader header_;
};

/// The file in its own type, or converted to `dtype`, with errors that name it.
Reader npy_reader(const std::filesystem::path& path, std::optional<DType> dtype = {});

class NpyWriter {
public:
    NpyWriter(const std::filesystem::path& path, DType dtype, const Shape& shape);

    /// Writes a block whose first index is `origin`. Blocks come in any order, from any thread.
    void write(const Shape& origin, const HostView& block);
    void commit() { file_.commit(); }

private:
    OutputFile file_;
    ArrayLayout layout_;
    std::size_t data_offset_ = 0;
};

} // namespace powertrain::io
