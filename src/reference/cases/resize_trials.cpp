#include "reference/cases/resize_trials.hpp"

#include <algorithm>
#include <cmath>
#include <memory>

#include "reference/cases/resize.hpp"
#include "reference/resize.hpp"
#include "support/parallel.hpp"
#include "support/text.hpp"

namespace powertrain::reference {
namespace {

HostArray random_frames(const Setting& setting, const ResizeWork& work) {
    const auto [width, height] = work.source;
    const ResizeOptions& options = work.options;
    Shape shape = options.yuv                        ? Shape{1, height / 2 * 3, width}
                  : options.layout_in == Layout::chw ? Shape{1, work.channels, height, width}
                                                     : Shape{1, height, width, work.channels};
    const std::size_t in = shape.size() * size_of(work.dtype);
    const std::size_t out = resize_shape(shape, options).size() * size_of(options.dtype);
    shape[0] = setting.fit(setting.quick && work.count >= 8 ? work.count / 8 : work.count, in + out,
                           std::max(in, out));
    return work.highest == 0
               ? random_array(work.dtype, shape, 1)
               : HostArray::copy_of(random_array(DType::u8, shape, 1, 0, work.highest), work.dtype);
}

/// The source rows that hold a tap, and of them the columns under the output, must be read.
double source_bytes_needed(const Placement& place, double pixel_bytes,
                           const ResizeOptions& options) {
    const auto share = [](std::size_t output, std::size_t inner) {
        return static_cast<double>(std::min(output, inner)) / static_cast<double>(inner);
    };
    const bool two_taps = !options.antialias && options.interpolation <= Interpolation::nearest &&
                          options.rounding <= ResizeRounding::opencv;
    const std::size_t taps = options.interpolation == Interpolation::nearest ? 1 : 2;
    const auto height = static_cast<double>(place.source.height);
    const double rows =
        two_taps ? std::min(static_cast<double>(taps * place.inner.height), height) : height;
    const double chroma_rows = options.yuv ? std::min(rows, height / 2) : 0;
    return (rows + chroma_rows) * static_cast<double>(place.source.width) * pixel_bytes *
           share(place.output.width, place.inner.width) *
           share(place.output.height, place.inner.height);
}

double pixel_bytes_of(const ResizeWork& work) {
    return work.options.yuv ? 1 : static_cast<double>(work.channels * size_of(work.dtype));
}

using ExpectedPicture = std::function<HostArray(std::size_t index)>;

/// Checks all pictures of a small batch, and some spread over a large one.
void check_results(const Reader& results, std::size_t count, const ExpectedPicture& expected,
                   const Tolerance& tolerance, bool in_patches = false) {
    if (in_patches) {
        for (std::size_t index = 0, row = 0; index < count; ++index) {
            const HostArray want = expected(index);
            require_match(concat("picture ", index),
                          results.slice(0, row, row + want.extent(0)).read_all(), want, tolerance);
            row += want.extent(0);
        }
        return;
    }
    const std::size_t checks =
        results.size() < std::size_t{1} << 20U ? count : std::min<std::size_t>(count, 4);
    const HostArray all = checks == count ? results.read_all() : HostArray();
    parallel_for(checks, [&](std::size_t check) {
        const std::size_t index = check * (count - 1) / std::max<std::size_t>(checks - 1, 1);
        const Reader from = checks == count ? Reader(all) : results;
        require_match(concat("picture ", index),
                      from.slice(0, index, index + 1).read_all().select(0, 0), expected(index),
                      tolerance);
    });
}

/// `work(on_host, out)` takes its input from the device or from host memory.
Trial resize_trial(const Context& context, DType dtype, const Shape& shape, std::size_t bytes_in,
                   const std::function<void(bool on_host, const Writer& out)>& work,
                   const std::function<void(const Reader& results)>& check) {
    GuardedOutputs outputs(context);
    const Array out = outputs.add(dtype, shape);
    const HostArray twin = outputs.host_twins()[0];
    return {.description = concat(" to ", shape, ' ', dtype),
            .run = [=, writer = Writer(out)] { work(false, writer); },
            .reset = [=] { outputs.poison(); },
            .verify =
                [=] {
                    check(out);
                    outputs.require_margins_intact();
                },
            .end_to_end = [=] { work(true, twin); },
            .verify_end_to_end = [=] { check(twin); },
            .bytes = static_cast<double>(out.bytes()),
            .host_bytes_in = static_cast<double>(bytes_in),
            .host_bytes_out = static_cast<double>(out.bytes())};
}

Trial alike_trial(const Context& context, const ResizeWork& work, const HostArray& frames,
                  const Reader& source) {
    const ResizeOptions options = work.options;
    const Placement place = resize_placement(work.source, options);
    Trial trial = resize_trial(
        context, options.dtype, resize_shape(frames.shape(), options), frames.bytes(),
        [=](bool on_host, const Writer& out) {
            resize_into(context, on_host ? Reader(frames) : source, out, options);
        },
        [=](const Reader& results) {
            check_results(
                results, frames.extent(0),
                [&](std::size_t index) {
                    return resize_placed(frames.select(0, index), place, options);
                },
                resize_tolerance(frames.dtype(), options), options.patches.has_value());
        });
    trial.description.insert(0, concat(frames.shape(), ' ', frames.dtype()));
    trial.bytes += static_cast<double>(frames.extent(0)) *
                   source_bytes_needed(place, pixel_bytes_of(work), options);
    trial.input = ResizeInput{frames, options};
    return trial;
}

std::vector<FrameBox> random_boxes(Random& random, std::size_t count, std::size_t frames,
                                   Size frame, Size largest) {
    std::vector<FrameBox> boxes(count);
    for (FrameBox& box : boxes) {
        const std::size_t width = random.between(largest.width / 8 + 1, largest.width);
        const std::size_t height = random.between(largest.height / 8 + 1, largest.height);
        const auto left = static_cast<double>(random.between(0, frame.width - width));
        const auto top = static_cast<double>(random.between(0, frame.height - height));
        box = {random.between(0, frames - 1),
               {left, top, left + static_cast<double>(width), top + static_cast<double>(height)}};
    }
    return boxes;
}

template <class View> std::vector<Reader> each_frame(const View& frames) {
    std::vector<Reader> readers;
    for (std::size_t index = 0; index < frames.extent(0); ++index) {
        readers.emplace_back(frames.select(0, index));
    }
    return readers;
}

} // namespace

MakeTrial resize_of(const ResizeWork& work) {
    return [=](const Setting& setting) {
        const HostArray frames = random_frames(setting, work);
        return alike_trial(setting.context, work, frames, setting.context.upload(frames));
    };
}

MakeTrial resize_from_pinned(const ResizeWork& work) {
    return [=](const Setting& setting) {
        const HostArray frames = random_frames(setting, work);
        const HostArray pinned = setting.context.pinned(frames.dtype(), frames.shape());
        copy_into(frames, pinned);
        Trial trial = alike_trial(setting.context, work, pinned, pinned);
        trial.description += ", from pinned memory";
        trial.bytes = static_cast<double>(pinned.bytes());
        trial.end_to_end = trial.verify_end_to_end = {};
        return trial;
    };
}

MakeTrial mixed_batch_of(const ResizeWork& work) {
    return [=](const Setting& setting) {
        const Context context = setting.context;
        const ResizeOptions options = work.options;
        const HostArray frames = random_frames(setting, work);
        Random random(2);
        std::vector<HostView> crops;
        std::vector<Size> sizes;
        std::size_t bytes = 0;
        for (std::size_t index = 0; index < frames.extent(0); ++index) {
            const std::size_t side = std::min(work.source.width, work.source.height);
            const std::size_t longer = random.between(side / 2, side);
            crops.push_back(frames.select(0, index)
                                .slice(index % 2, 0, longer)
                                .slice(1 - index % 2, 0, random.between(longer / 2, longer)));
            sizes.push_back({crops.back().extent(1), crops.back().extent(0)});
            bytes += crops.back().bytes();
        }
        const std::vector<Array> arrays = upload_pictures(context, crops);
        const std::vector<Reader> readers(crops.begin(), crops.end());
        const std::vector<Placement> places = resize_placements(sizes, options);
        Trial trial = resize_trial(
            context, options.dtype, resize_batch_shape(arrays, options), bytes,
            [=](bool on_host, const Writer& out) {
                on_host ? resize_batch_into(context, readers, out, options)
                        : resize_batch_into(context, arrays, out, options);
            },
            [=](const Reader& results) {
                check_results(
                    results, crops.size(),
                    [&](std::size_t index) {
                        return resize_placed(crops[index], places[index], options);
                    },
                    resize_tolerance(frames.dtype(), options), options.patches.has_value());
            });
        trial.description.insert(0, concat(crops.size(), " pictures of mixed sizes"));
        for (const Placement& place : places) {
            trial.bytes += source_bytes_needed(place, pixel_bytes_of(work), options);
        }
        return trial;
    };
}

MakeTrial boxes_of(const ResizeWork& work, std::size_t boxes, Size largest, bool repeat) {
    return [=](const Setting& setting) {
        const Context context = setting.context;
        const ResizeOptions options = work.options;
        const HostArray frames = random_frames({context}, work);
        const std::vector<Reader> on_host = each_frame<HostView>(frames);
        const std::vector<Reader> on_device = each_frame(context.upload(frames));
        const std::size_t count = setting.quick && options.size.height >= 128 ? boxes / 8 : boxes;
        // Drawn in advance, since drawing is no part of the work. No timing takes more runs.
        const auto lists = std::make_shared<std::vector<std::vector<FrameBox>>>(repeat ? 1 : 256);
        Random random(3);
        for (std::vector<FrameBox>& list : *lists) {
            list = random_boxes(random, count, frames.extent(0), work.source, largest);
        }
        const auto latest = std::make_shared<std::size_t>(0);
        const auto expected = [=](std::size_t index) {
            const FrameBox& box = (*lists)[*latest][index];
            const auto at = [](double position) { return static_cast<std::size_t>(position); };
            ResizeOptions plain = options;
            plain.yuv.reset();
            plain.layout_in = Layout::hwc;
            return resize(decoded_picture(frames.select(0, box.frame), options)
                              .slice(0, at(box.box.top), at(box.box.bottom))
                              .slice(1, at(box.box.left), at(box.box.right)),
                          plain);
        };
        Trial trial = resize_trial(
            context, options.dtype, resize_boxes_shape(on_device, lists->front(), options),
            frames.bytes(),
            [=](bool from_host, const Writer& out) {
                *latest = (*latest + 1) % lists->size();
                resize_boxes_into(context, from_host ? on_host : on_device, (*lists)[*latest], out,
                                  options);
            },
            [=](const Reader& results) {
                check_results(results, count, expected, resize_tolerance(frames.dtype(), options));
            });
        trial.description.insert(0, concat(count, " boxes from ", frames.shape()));
        trial.bytes += static_cast<double>(frames.bytes());
        return trial;
    };
}

MakeTrial warps_of(const ResizeWork& work, std::size_t maps, Border border) {
    return [=](const Setting& setting) {
        const Context context = setting.context;
        const ResizeOptions options = work.options;
        const HostArray frames = random_frames(setting, work);
        const Reader on_device = context.upload(frames.select(0, 0));
        Random random(4);
        std::vector<Warp> warps(setting.quick && maps >= 64 ? maps / 8 : maps);
        for (Warp& warp : warps) {
            const double angle = random.uniform(-0.6, 0.6);
            const double scale = random.uniform(0.5, 1.5);
            const double x = random.uniform(0, static_cast<double>(work.source.width));
            const double y = random.uniform(0, static_cast<double>(work.source.height));
            const double cosine = scale * std::cos(angle);
            const double sine = scale * std::sin(angle);
            warp = {cosine, -sine,  sine * y - cosine * x + 9,
                    sine,   cosine, 7 - sine * x - cosine * y,
                    1e-5,   -2e-5,  1};
        }
        // Positions are float32, and noise changes by up to its whole range within a pixel.
        const Tolerance tolerance{.absolute = 255 * options.scale * 1e-6 *
                                              static_cast<double>(work.source.width + 100)};
        Trial trial = resize_trial(
            context, options.dtype, warp_batch_shape(on_device.shape(), warps.size(), options),
            frames.bytes(),
            [=](bool on_host, const Writer& out) {
                warp_batch_into(context, on_host ? Reader(frames.select(0, 0)) : on_device, warps,
                                out, options, border);
            },
            [=](const Reader& results) {
                check_results(
                    results, warps.size(),
                    [&](std::size_t index) {
                        return warp(frames.select(0, 0), warps[index], options, border);
                    },
                    tolerance);
            });
        trial.description.insert(0, concat(warps.size(), " warps of ", on_device.shape()));
        trial.bytes += static_cast<double>(frames.bytes());
        return trial;
    };
}

} // namespace powertrain::reference
