#include <algorithm>
#include <fstream>
#include <memory>

#include <nlohmann/json.hpp>
#include <zlib.h>

#include "io/codecs/codecs.hpp"
#include "io/stack_formats.hpp"
#include "support/arithmetic.hpp"
#include "support/features.hpp"
#include "support/file_errors.hpp"
#include "support/input_file.hpp"
#include "support/pending_path.hpp"
#include "support/sections.hpp"

namespace powertrain::io {
namespace {

using ZarrJson = nlohmann::json;

/// A chunk lies in one slice, so that none has to wait for a later slab.
Shape zarr_chunk_of(const Shape& level) {
    constexpr std::size_t side = 1024;
    return {1, std::min(level[1], side), std::min(level[2], side)};
}

ZarrJson zarr_compressor() {
    return features::codecs ? ZarrJson{{"id", "blosc"},
                                       {"cname", "zstd"},
                                       {"clevel", 1},
                                       {"shuffle", 1},
                                       {"blocksize", 0}}
                            : ZarrJson{{"id", "zlib"}, {"level", Z_BEST_SPEED}};
}

std::string compressed_zarr_chunk(const HostView& chunk) {
    if constexpr (features::codecs) {
        return codecs::to_blosc(chunk);
    } else {
        uLongf length = compressBound(chunk.bytes());
        std::string packed(length, '\0');
        require(compress2(reinterpret_cast<Bytef*>(packed.data()), &length,
                          static_cast<const Bytef*>(chunk.data()), chunk.bytes(),
                          Z_BEST_SPEED) == Z_OK,
                "zlib cannot compress a chunk");
        packed.resize(length);
        return packed;
    }
}

/// The folder as a whole is pending, so its files need not be.
struct ZarrFolder {
    ZarrFolder(std::filesystem::path path, const ForeignContent& foreign)
        : name(std::move(path)), pending(name, foreign) {}

    void store(const std::string& key, std::string_view content) const {
        std::ofstream file(pending.place_for(key), std::ios::binary);
        file << content;
        file.close();
        if (!file) {
            throw_system_error(name, "write");
        }
    }

    void store_chunks(std::size_t level, const Shape& chunk, const Shape& origin,
                      const HostView& part) const {
        for (const Section& piece : cut_into_sections(part.shape(), {.grain = chunk})) {
            const HostArray whole = piece.shape == chunk ? HostArray(part.dtype(), chunk)
                                                         : HostArray::zeros(part.dtype(), chunk);
            copy_into(section_of(part, piece),
                      section_of<MutableHostView>(whole, whole_section(piece.shape)));
            std::string key = concat(level);
            for (std::size_t axis = 0; axis < 3; ++axis) {
                key += concat('/', (origin[axis] + piece.origin[axis]) / chunk[axis]);
            }
            store(key, compressed_zarr_chunk(whole));
        }
    }

    std::filesystem::path name;
    PendingPath pending;
};

ZarrJson zarr_array_facts(DType dtype, const Shape& shape) {
    const auto as_list = [](const Shape& extents) {
        return std::vector<std::size_t>(extents.begin(), extents.end());
    };
    const char order = size_of(dtype) == 1 ? '|' : '<';
    return {{"zarr_format", 2},
            {"shape", as_list(shape)},
            {"chunks", as_list(zarr_chunk_of(shape))},
            {"dtype", concat(order, name_of(dtype).front(), size_of(dtype))},
            {"compressor", zarr_compressor()},
            {"fill_value", 0},
            {"order", "C"},
            {"filters", nullptr},
            {"dimension_separator", "/"}};
}

ZarrJson zarr_group_facts(std::size_t levels, std::size_t slices, const StackTags& tags) {
    ZarrJson scales{{"version", "0.4"}};
    for (const char* name : {"z", "y", "x"}) {
        scales["axes"].push_back({{"name", name}, {"type", "space"}});
        if (tags.contains(stack_tag::pixel_size)) {
            scales["axes"].back()["unit"] = "micrometer";
        }
    }
    const double pixel = number_in(tags, stack_tag::pixel_size, 1);
    for (std::size_t level = 0; level < levels; ++level) {
        const auto factor = static_cast<double>(std::size_t{1} << level);
        const ZarrJson scale{{"type", "scale"}, {"scale", std::vector(3, factor * pixel)}};
        const ZarrJson shift{{"type", "translation"},
                             {"translation", std::vector(3, (factor - 1) / 2 * pixel)}};
        scales["datasets"].push_back(
            {{"path", concat(level)}, {"coordinateTransformations", {scale, shift}}});
    }
    ZarrJson ours{{"format", 1}, {"slices", slices}};
    for (const auto& [name, text] : tags) {
        const ZarrJson number = ZarrJson::parse(text, nullptr, false);
        ours[name] = number.is_number() ? number : ZarrJson(text);
    }
    return {{"multiscales", ZarrJson::array({scales})}, {"powertrain", ours}};
}

} // namespace

ForeignContent other_than_zarr(std::size_t slices, const StackTags& tags) {
    return [slices, tags](const std::filesystem::path& existing) -> std::string {
        ZarrJson facts =
            ZarrJson::parse(read_file(existing / ".zattrs", 1U << 20U), nullptr, false);
        const ZarrJson::json_pointer count("/powertrain/slices");
        const ZarrJson::json_pointer start("/powertrain/first_slice");
        if (!facts.is_object() || facts.size() != 2 || !facts.contains(count) ||
            !facts[count].is_number()) {
            return "is a Zarr group that holds more than a volume of ours";
        }
        for (const auto& entry : std::filesystem::directory_iterator(existing)) {
            const std::string name = entry.path().filename().string();
            if (!name.starts_with('.') && !parse_integer(name)) {
                return "holds " + name;
            }
        }
        const double first = facts[start].is_number() ? facts[start].get<double>() : 0;
        const double end = first + facts[count].get<double>();
        const double new_first = number_in(tags, stack_tag::first_slice, 0);
        const bool covered = new_first <= first && new_first + static_cast<double>(slices) >= end;
        return covered || !tags.contains(stack_tag::scan_slices)
                   ? ""
                   : concat("holds the slices ", first, ':', end,
                            " (ranges add up only in a folder of TIFFs)");
    };
}

NewLevels create_zarr(const std::filesystem::path& path, const ArrayLayout& layout,
                      const StackTags& tags, std::size_t smallest) {
    const auto folder = std::make_shared<ZarrFolder>(path, other_than_zarr(layout.extent(0), tags));
    NewLevels zarr{.commit = [folder] { folder->pending.commit(); }};
    for (Shape shape = layout.shape();;
         shape = {ceil_div(shape[0], 2), ceil_div(shape[1], 2), ceil_div(shape[2], 2)}) {
        const std::size_t level = zarr.levels.size();
        const Shape chunk = zarr_chunk_of(shape);
        folder->store(concat(level, "/.zarray"), zarr_array_facts(layout.dtype(), shape).dump(1));
        const auto write = [folder, level, chunk](const Shape& origin, const HostView& part) {
            folder->store_chunks(level, chunk, origin, part);
        };
        zarr.levels.emplace_back(layout.dtype(), shape, write, Storage{.block = chunk});
        if (*std::max_element(shape.begin(), shape.end()) <= smallest) {
            break;
        }
    }
    folder->store(".zgroup", R"({"zarr_format": 2})");
    folder->store(".zattrs", zarr_group_facts(zarr.levels.size(), layout.extent(0), tags).dump(1));
    return zarr;
}

} // namespace powertrain::io
