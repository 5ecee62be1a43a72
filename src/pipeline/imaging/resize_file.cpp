#include <powertrain/io/resize.hpp>

#include "imaging/resize_geometry.hpp"
#include "imaging/resize_stream.hpp"
#include "io/picture_formats.hpp"
#include "pipeline/imaging/picture_list.hpp"
#include "pipeline/imaging/resize_jobs.hpp"
#include "pipeline/imaging/resize_output.hpp"
#include "support/output_file.hpp"
#include "support/require.hpp"

namespace powertrain::io {
namespace {

bool names_output_folder(const std::filesystem::path& output) {
    std::error_code unknown;
    return !output.has_filename() || !output.has_extension() || is_directory(output, unknown);
}

void check_resize_job(const std::filesystem::path& output, const ResizeFileOptions& job) {
    imaging::check_resize_options(job.resize);
    require(!output.empty(), "resize: the output has no name");
    const bool folder = names_output_folder(output);
    require(folder || job.format.empty(),
            "resize: a format is for an output folder; a file's suffix names its own");
    require(job.boxes.empty() || job.warps.empty(), "resize: give either boxes or warps");
    require((job.boxes.empty() && job.warps.empty()) ||
                (!folder && &output_format(output, Role::image) == &npy_format()),
            output.string(),
            ": boxes and warps become one tensor, so the output must be a .npy file");
    if (!folder) {
        check_output(output, other_than(output_format(output, Role::image)));
    }
}

void warn_of_left_out(const Context& context, std::span<const std::filesystem::path> files) {
    std::vector<std::string> named;
    for (const std::filesystem::path& file : files.first(std::min<std::size_t>(files.size(), 20))) {
        named.push_back(file.string());
    }
    if (!files.empty()) {
        context.warn(concat(
            "left out, since only a list or the command line takes such files: ", join(named, ", "),
            files.size() > named.size() ? concat(" and ", files.size() - named.size(), " more")
                                        : ""));
    }
}

ResizeReport resize_several(const Context& context, std::span<const std::filesystem::path> inputs,
                            const std::filesystem::path& root, const std::filesystem::path& output,
                            const ResizeFileOptions& job) {
    if (names_output_folder(output)) {
        return resize_to_folder(context, inputs, root, output, job);
    }
    require(&output_format(output, Role::image) == &npy_format(), output.string(),
            ": for a batch of pictures the output must be a .npy file or a folder");
    return resize_to_tensor(context, inputs, output, job);
}

ResizeReport resize_one_file(const Context& context, const PictureSource& source,
                             const std::filesystem::path& path, const ResizeFileOptions& job) {
    const Format& format = output_format(path, Role::image);
    require(!source.is_batch || &format == &npy_format(), path.string(), ": the input is a batch, ",
            source.stored.reader.shape(), ", so the output must be a .npy file");
    const ResizeInput input = prepare_input({&source, 1}, job, is_picture_format(format));
    const ResizeOutput output = picture_output(source, input, format);
    const Shape shape = resize_shape(input.pictures[0].shape(), output.options);
    const NewArray file = create_array(path, {output.dtype, shape}, output.create);
    imaging::stream_resize(context, input.pictures[0], writer_for(output, file.writer, file.mask),
                           output.options, {job.memory, job.progress});
    file.commit();
    return {shape, {source.path}, {resize_placement(source.size, output.options)}};
}

} // namespace

ResizeReport resize_file(const Context& context, const std::filesystem::path& input,
                         const std::filesystem::path& output, const ResizeFileOptions& options) {
    const JobFiles job(options.write.overwrite);
    note_input(input);
    check_resize_job(output, options);
    if (names_several_pictures(input)) {
        const PictureListing listing = find_pictures(input, output, options.encoding);
        warn_of_left_out(context, listing.left_out);
        std::error_code unknown;
        return resize_several(context, listing.pictures, is_directory(input, unknown) ? input : "",
                              output, options);
    }
    if (names_output_folder(output)) {
        return resize_to_folder(context, {&input, 1}, {}, output, options);
    }
    const PictureSource source = open_source(input, options.resize);
    if (!options.warps.empty()) {
        return resize_warps_of(context, source, output, options);
    }
    return options.boxes.empty() ? resize_one_file(context, source, output, options)
                                 : resize_boxes_of(context, source, output, options);
}

ResizeReport resize_files(const Context& context, std::span<const std::filesystem::path> inputs,
                          const std::filesystem::path& output, const ResizeFileOptions& options) {
    const JobFiles job(options.write.overwrite);
    check_resize_job(output, options);
    return resize_several(context, inputs, {}, output, options);
}

} // namespace powertrain::io
