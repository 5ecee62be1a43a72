#include <algorithm>
#include <map>

#include "imaging/resize_geometry.hpp"
#include "imaging/resize_stream.hpp"
#include "io/gdal/side_files.hpp"
#include "io/picture_formats.hpp"
#include "io/raster_formats.hpp"
#include "io/raster_metadata.hpp"
#include "pipeline/imaging/resize_jobs.hpp"
#include "pipeline/imaging/resize_output.hpp"
#include "pipeline/imaging/source_batch.hpp"
#include "runtime/driver.hpp"
#include "support/features.hpp"
#include "support/parallel.hpp"
#include "support/pending_path.hpp"
#include "support/require.hpp"

namespace powertrain::io {
namespace {

namespace fs = std::filesystem;

fs::path plain_absolute(const fs::path& path) {
    return fs::absolute(path).lexically_normal();
}

fs::path innermost_shared_folder(std::span<const fs::path> files) {
    fs::path shared = plain_absolute(files.front()).parent_path();
    for (const fs::path& file : files) {
        while (*plain_absolute(file).lexically_relative(shared).begin() == "..") {
            shared = shared.parent_path();
        }
    }
    return shared;
}

/// A name stays if its suffix can be written, since labels refer to it. Else the suffix is
/// replaced, or follows the old one where that would give two files one name.
std::vector<fs::path> names_in_folder(std::span<const PictureSource> sources, const fs::path& root,
                                      const std::string& suffix) {
    std::vector<fs::path> own;
    std::vector<fs::path> names;
    std::map<fs::path, std::size_t> uses;
    for (const PictureSource& source : sources) {
        fs::path name = own.emplace_back(plain_absolute(source.path).lexically_relative(root));
        const Format& format = *source.stored.format;
        if (!suffix.empty()) {
            name.replace_extension(suffix);
        } else if (find_output_format(name, Role::image) == nullptr) {
            const bool raster =
                !is_picture_format(format) &&
                (has_place(source.stored.metadata) || source.stored.metadata.nodata ||
                 size_of(source.stored.reader.dtype()) > 1);
            name.replace_extension(format.create != nullptr ? format.suffixes.front()
                                   : raster                 ? ".tif"
                                                            : ".png");
        }
        ++uses[names.emplace_back(name)];
    }
    std::map<fs::path, fs::path> taken;
    for (std::size_t index = 0; index < names.size(); ++index) {
        if (uses[names[index]] > 1 && names[index] != own[index]) {
            names[index] = own[index].concat(names[index].extension().native());
        }
        const auto [other, fresh] = taken.emplace(names[index], sources[index].path);
        require(fresh, "resize: ", other->second.string(), " and ", sources[index].path.string(),
                " would both become ", names[index].string());
    }
    return names;
}

std::string other_than_its_suffix(const fs::path& existing) {
    const Format* const format = find_output_format(existing, Role::image);
    return format != nullptr ? other_than(*format)(existing) : "";
}

/// Also clears what would describe the TIFFs that are replaced.
void move_into_folder(PendingPath& pending, [[maybe_unused]] const fs::path& folder,
                      [[maybe_unused]] std::span<const fs::path> names) {
    if constexpr (features::gdal) {
        std::vector<fs::path> stale;
        for (const fs::path& name : names) {
            if (find_output_format(name, Role::image) != &tiff_format()) {
                continue;
            }
            for (const fs::path& side : gdal::stale_side_files(folder / name)) {
                if (!fs::exists((pending.path() / name).replace_filename(side.filename()))) {
                    check_replaceable(stale.emplace_back(side));
                }
            }
        }
        pending.merge(other_than_its_suffix);
        gdal::remove_side_files(stale);
    } else {
        pending.merge(other_than_its_suffix);
    }
}

struct FolderPicture {
    Reader source;
    ResizeOptions options;
    /// It encodes and writes the whole file.
    Writer out;
};

FolderPicture plan_folder_picture(const Context& context, const PictureSource& source,
                                  const fs::path& path, const fs::path& shown,
                                  const ResizeFileOptions& job) {
    const Format& format = output_format(shown, Role::image);
    const ResizeInput input = prepare_input({&source, 1}, job, is_picture_format(format));
    const ResizeOutput output = picture_output(source, input, format);
    const Shape shape = resize_shape(input.pictures[0].shape(), output.options);
    if (is_picture_format(format)) {
        check_picture_shape(format, shown.string(), shape);
    }
    const auto write = [output, path](const Shape& /*origin*/, const HostView& whole) {
        const NewArray file = create_array(path, {output.dtype, whole.shape()}, output.create);
        writer_for(output, file.writer, file.mask).write_all(whole);
        file.commit();
    };
    const Writer out(output.options.dtype, shape, write, {.block = shape});
    imaging::require_picture_fits(context, input.pictures[0].bytes(), out.bytes(), job.memory);
    return {input.pictures[0], output.options, out};
}

/// The first picture of each piece, and then their number.
std::vector<std::size_t>
folder_pieces(const Context& context, std::span<const FolderPicture> pictures, std::size_t memory) {
    const auto bytes_of = [](const FolderPicture& picture) {
        return picture.source.bytes() + picture.out.bytes();
    };
    std::size_t total = 0;
    for (const FolderPicture& picture : pictures) {
        total += bytes_of(picture);
    }
    // One more share is for the codecs' own buffers.
    const std::size_t most =
        runtime::memory_budget(context, memory).total / (runtime::held_copies(context) + 1);
    const std::size_t preferred = runtime::preferred_piece_bytes(total);
    std::vector<std::size_t> bounds{0};
    for (std::size_t index = 0, filled = 0; index < pictures.size(); ++index) {
        // A thread decodes a whole picture, so a piece has one for each if they fit.
        const bool enough = index - bounds.back() >= host_threads() && filled >= preferred;
        if (filled > 0 && (enough || filled + bytes_of(pictures[index]) > most)) {
            bounds.push_back(index);
            filled = 0;
        }
        filled += bytes_of(pictures[index]);
    }
    bounds.push_back(pictures.size());
    return bounds;
}

void resize_each(const Context& context, std::span<const FolderPicture> pictures,
                 const ResizeFileOptions& job) {
    const std::vector<std::size_t> bounds = folder_pieces(context, pictures, job.memory);
    runtime::DrivenJob driven{.pieces = bounds.size() - 1};
    driven.piece = [&](std::size_t piece) {
        runtime::Piece slices;
        for (std::size_t index = bounds[piece]; index < bounds[piece + 1]; ++index) {
            slices.inputs.push_back(pictures[index].source);
            slices.outputs.push_back(pictures[index].out);
        }
        return slices;
    };
    driven.launch = [&](std::size_t piece, std::span<const Array> inputs,
                        std::span<const Array> outputs) {
        for (std::size_t index = 0; index < inputs.size(); ++index) {
            resize_into(context, inputs[index], outputs[index],
                        pictures[bounds[piece] + index].options);
        }
    };
    if (job.progress) {
        driven.progress = [&](std::size_t done, std::size_t) {
            job.progress(bounds[done], bounds.back());
        };
    }
    runtime::drive(context, driven);
}

} // namespace

ResizeReport resize_to_folder(const Context& context, std::span<const fs::path> inputs,
                              const fs::path& root, const fs::path& output,
                              const ResizeFileOptions& job) {
    const std::string suffix =
        job.format.empty() || job.format.starts_with('.') ? job.format : '.' + job.format;
    require(suffix.empty() || find_output_format("a" + suffix, Role::image) != nullptr,
            "resize: the format must be png, jpg, webp, bmp, tif or npy, not '", job.format, '\'');
    const fs::path folder = output.has_filename() ? output : output.parent_path();
    if (std::error_code unknown;
        fs::exists(folder, unknown) && !fs::is_directory(folder, unknown)) {
        throw FileError(folder.string(), "is not a folder");
    }
    SourceBatch batch(context, inputs, job);
    const fs::path top = root.empty() ? innermost_shared_folder(inputs) : plain_absolute(root);
    return batch.run([&](std::span<const PictureSource> sources) {
        const std::vector<fs::path> names = names_in_folder(sources, top, suffix);
        PendingPath pending(PendingPath::Beside{folder});
        ResizeReport report{.shape = {sources.size()}};
        std::vector<FolderPicture> pictures;
        for (std::size_t index = 0; index < sources.size(); ++index) {
            check_replaceable(folder / names[index], other_than_its_suffix);
            const fs::path path = pending.place_for(names[index]);
            pictures.push_back(
                plan_folder_picture(context, sources[index], path, folder / names[index], job));
            pictures.back().source = batch.watched(index, pictures.back().source);
            report.inputs.push_back(sources[index].path);
            report.placements.push_back(resize_placement(sources[index].size, job.resize));
        }
        resize_each(context, pictures, job);
        move_into_folder(pending, folder, names);
        return report;
    });
}

} // namespace powertrain::io
