#include <powertrain/io/resize.hpp>

#include <algorithm>

#include "imaging/resize_geometry.hpp"
#include "pipeline/imaging/resize_source.hpp"
#include "pipeline/imaging/resize_stream.hpp"
#include "support/input_file.hpp"
#include "support/parallel.hpp"
#include "support/require.hpp"

namespace powertrain::io {
namespace {

/// Pictures in files of their own. Every header is checked before any work is done.
class FileBatch {
public:
    FileBatch(const Context& context, std::span<const std::filesystem::path> paths,
              const ResizeFileOptions& options)
        : context_(context), paths_(paths), infos_(paths.size()), options_(options.resize) {
        require(!paths.empty(), "resize: the batch has no pictures");
        imaging::check_resize_options(options_);
        parallel_for(paths.size(), [&](std::size_t index) {
            infos_[index] = inspect_source(paths[index], options_);
        });
        format_ = common_format(context, paths, infos_, options);
        imaging::check_resize_options(options_, format_.dtype, format_.channels);

        std::vector<Size> sizes(paths.size());
        std::transform(infos_.begin(), infos_.end(), sizes.begin(),
                       [](const SourceInfo& info) { return info.size; });
        placements_ = resize_placements(sizes, options_);
        // A chunk of the batch must not shrink by itself where the whole does not.
        if (placements_[0].output == options_.size) {
            options_.stride = 0;
        }
    }

    [[nodiscard]] const std::vector<Placement>& placements() const { return placements_; }

    [[nodiscard]] ResizeStream stream() const {
        return {imaging::batch_shape(paths_.size(), placements_[0].output, format_.channels,
                                     options_.layout),
                [this](std::size_t index) { return source_bytes(index); },
                [this](std::size_t begin, std::size_t end) { return read(begin, end); },
                [this](const std::vector<HostArray>& pictures, const Array& out) {
                    const std::vector<HostView> views(pictures.begin(), pictures.end());
                    resize_batch_into(context_, upload_pictures(context_, views), out, options_);
                }};
    }

private:
    [[nodiscard]] std::size_t source_bytes(std::size_t index) const {
        const Size size = infos_[index].size;
        return size.width * size.height * format_.channels * size_of(format_.dtype);
    }

    [[nodiscard]] std::vector<HostArray> read(std::size_t begin, std::size_t end) const {
        std::vector<HostArray> pictures(end - begin);
        parallel_for(pictures.size(), [&](std::size_t index) {
            pictures[index] =
                read_source(paths_[begin + index], infos_[begin + index], format_).pixels;
        });
        return pictures;
    }

    const Context& context_;
    std::span<const std::filesystem::path> paths_;
    std::vector<SourceInfo> infos_;
    ResizeOptions options_;
    PixelFormat format_;
    std::vector<Placement> placements_;
};

} // namespace

ResizeReport resize_files(const Context& context, std::span<const std::filesystem::path> inputs,
                          const std::filesystem::path& output, const ResizeFileOptions& options) {
    require(extension_of(output) == ".npy", output.string(),
            ": a batch of pictures becomes one tensor, so the output must be a .npy file");
    const FileBatch batch(context, inputs, options);
    const ResizeStream stream = batch.stream();
    stream_to_npy(context, stream, output, options);
    return {stream.shape, {inputs.begin(), inputs.end()}, batch.placements()};
}

PictureBatch load_pictures(const Context& context, std::span<const std::filesystem::path> inputs,
                           const ResizeFileOptions& options) {
    const FileBatch batch(context, inputs, options);
    return {stream_to_device(context, batch.stream(), options), batch.placements()};
}

} // namespace powertrain::io
