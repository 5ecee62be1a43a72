#include <algorithm>

#include "io/npz_stream.hpp"
#include "isochrone/grid.hpp"
#include "isochrone/lists.hpp"
#include "pipeline/isochrone/catchments.hpp"
#include "runtime/driver.hpp"
#include "support/arithmetic.hpp"

namespace powertrain::isochrone {
namespace {

constexpr std::string_view list_key = "array";
/// Small enough to stay in a CPU's cache from inflating to the kernel.
constexpr std::size_t row_chunk_bytes = std::size_t{4} << 20U;

/// The type in which the kernel takes a file's entries.
DType entry_dtype(DType stored) {
    if (is_floating(stored)) {
        return stored;
    }
    return stored == DType::u32 || size_of(stored) == 8 ? DType::i64 : DType::i32;
}

/// The stream's next entries, whose parts the driver asks for in order.
Reader next_entries(io::NpzStream& stream, std::size_t count) {
    const DType stored = stream.header().dtype;
    const DType dtype = entry_dtype(stored);
    const auto read = [&stream, stored](const Shape& /*origin*/, const MutableHostView& out) {
        stream.read({out.data(), {stored, out.shape()}});
    };
    // u64 wraps round, as the raster's ids do.
    const Reader entries(size_of(stored) == 8 ? dtype : stored, {count}, read, {.strand = &stream});
    return entries.dtype() == dtype ? entries : entries.as(dtype);
}

/// Cuts a file of lines (rows, or columns in Fortran order) into whole lines or parts of one.
class LineChunks {
public:
    LineChunks(std::size_t lines, std::size_t line_length, std::size_t most_entries)
        : lines_(lines), length_(line_length), part_length_(std::min(line_length, most_entries)),
          lines_each_(std::min({lines, most_entries / part_length_, max_list_width})),
          parts_(ceil_div(line_length, part_length_)) {}

    [[nodiscard]] std::size_t count() const { return ceil_div(lines_, lines_each_) * parts_; }
    [[nodiscard]] Shape origin(std::size_t chunk) const {
        return {chunk / parts_ * lines_each_, chunk % parts_ * part_length_};
    }
    [[nodiscard]] Shape shape(std::size_t chunk) const {
        return {std::min(lines_each_, lines_ - origin(chunk)[0]),
                std::min(part_length_, length_ - origin(chunk)[1])};
    }

private:
    std::size_t lines_;
    std::size_t length_;
    std::size_t part_length_;
    std::size_t lines_each_;
    std::size_t parts_;
};

class ListSource final : public CatchmentSource {
public:
    ListSource(const Context& context, const Tile& tile, const std::filesystem::path& path)
        : context_(context), grid_(tile.grid), path_(path) {
        open();
    }

    void fill(const MaskPass& pass) override {
        const std::unique_ptr<io::NpzStream> stream = open();
        const io::NpyHeader& header = stream->header();
        if (header.shape.size() == 0) {
            return;
        }
        const bool by_columns = header.fortran_order;
        const LineChunks chunks = plan_chunks(header, pass.memory);
        const auto piece = [&](std::size_t chunk) {
            return runtime::Piece{{next_entries(*stream, chunks.shape(chunk).size())}};
        };
        const auto launch = [&](std::size_t chunk, std::span<const Array> inputs,
                                auto /*outputs*/) {
            const Shape origin = chunks.origin(chunk);
            const Shape shape = chunks.shape(chunk);
            const Array lines = inputs[0].reshape(shape);
            add_lists(context_, grid_, by_columns ? lines.swap_axes(0, 1) : lines,
                      origin[by_columns ? 1 : 0], pass.masks, pass.options);
            if (!by_columns && origin[1] + shape[1] == header.shape[1]) {
                pass.on_complete(origin[0] + shape[0]);
            }
        };
        runtime::drive(context_, {chunks.count(), piece, launch, pass.progress});
    }

private:
    std::unique_ptr<io::NpzStream> open() const {
        auto stream = std::make_unique<io::NpzStream>(path_, list_key);
        const io::NpyHeader& header = stream->header();
        blaming(path_, [&] {
            require_lists(GridState::of(grid_), {entry_dtype(header.dtype), header.shape});
            GridState::of(grid_).require_rows(header.shape[0], "the lists");
        });
        return stream;
    }

    [[nodiscard]] LineChunks plan_chunks(const io::NpyHeader& header, std::size_t memory) const {
        // Each chunk of columns visits every mask, so those chunks are as large as memory allows.
        const std::size_t bytes =
            std::min({memory / runtime::held_copies(context_), context_.device().max_allocation,
                      header.fortran_order ? memory : row_chunk_bytes});
        const std::size_t line_axis = header.fortran_order ? 1 : 0;
        return {header.shape[line_axis], header.shape[1 - line_axis],
                std::max<std::size_t>(bytes / size_of(entry_dtype(header.dtype)), 1024)};
    }

    const Context& context_;
    const Grid& grid_;
    std::filesystem::path path_;
};

} // namespace

std::unique_ptr<CatchmentSource> open_lists(const Context& context, const Tile& tile,
                                            const std::filesystem::path& path) {
    return std::make_unique<ListSource>(context, tile, path);
}

} // namespace powertrain::isochrone
