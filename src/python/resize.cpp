#include <algorithm>
#include <cmath>

#include <powertrain/io/model_preset.hpp>
#include <powertrain/io/picture.hpp>
#include <powertrain/io/resize.hpp>

#include "python/binding.hpp"
#include "python/resize_options.hpp"
#include "support/require.hpp"

namespace powertrain::python {

PerChannel Converter<PerChannel>::from(nb::handle value) {
    return nb::isinstance<nb::iterable>(value) && !nb::isinstance<nb::str>(value)
               ? PerChannel(from_python<std::vector<float>>(value))
               : PerChannel(from_python<float>(value));
}

nb::object Converter<PerChannel>::to(const PerChannel& values) {
    nb::list list;
    for (std::size_t channel = 0; channel < values.size(); ++channel) {
        list.append(to_python(values[channel]));
    }
    return values.size() == 1 ? to_python(values[0]) : nb::tuple(list);
}

Padding Converter<Padding>::from(nb::handle value) {
    if (nb::isinstance<nb::str>(value) && from_python<std::string>(value) == "zero") {
        return Padding::zero();
    }
    Padding padding = 0;
    static_cast<PerChannel&>(padding) = from_python<PerChannel>(value);
    return padding;
}

nb::object Converter<Padding>::to(const Padding& value) {
    return value.is_zero() ? nb::str("zero") : to_python<PerChannel>(value);
}

PixelRange Converter<PixelRange>::from(nb::handle value) {
    const auto [least, most] = from_python<std::array<std::size_t, 2>>(value);
    return {least, most};
}

nb::object Converter<PixelRange>::to(const PixelRange& value) {
    return to_python(std::array{value.least, value.most});
}

Patches Converter<Patches>::from(nb::handle value) {
    const auto [side, merge, copies] = from_python<std::array<std::size_t, 3>>(value);
    return {side, merge, copies};
}

nb::object Converter<Patches>::to(const Patches& value) {
    return to_python(std::array{value.side, value.merge, value.copies});
}

template <> struct Converter<Box> {
    static Box from(nb::handle value) {
        const auto [left, top, right, bottom] = from_python<std::array<double, 4>>(value);
        return {left, top, right, bottom};
    }
    static nb::object to(const Box& box) {
        return to_python(std::array{box.left, box.top, box.right, box.bottom});
    }
};

/// The keywords that differ from their defaults.
template <> struct Converter<ResizeOptions> {
    static nb::object to(const ResizeOptions& options) {
        const ResizeOptions plain;
        nb::dict defaults;
        nb::dict keywords;
        Members<ResizeOptions>::visit(plain, [&](const char* name, const auto& member) {
            defaults[name] = to_python(member);
        });
        Members<ResizeOptions>::visit(options, [&](const char* name, const auto& member) {
            if (const nb::object value = to_python(member); value.not_equal(defaults[name])) {
                keywords[name] = value;
            }
        });
        return nb::borrow(keywords);
    }
};

/// An array, an encoded picture, or only the (shape, dtype) of an array.
struct GivenPicture {
    Reader reader;
    std::optional<std::string_view> encoded;
};

template <> struct Converter<GivenPicture> {
    static GivenPicture from(nb::handle value) {
        if (nb::isinstance<nb::bytes>(value)) {
            const auto bytes = nb::borrow<nb::bytes>(value);
            return {{}, std::string_view(bytes.c_str(), bytes.size())};
        }
        if (nb::isinstance<nb::tuple>(value)) {
            return {Reader(from_python<DType>(value[1]), from_python<Shape>(value[0]), {}), {}};
        }
        return {from_python<Reader>(value), {}};
    }
};

POWERTRAIN_OPTIONS(io::ResizeFileOptions, resize, rgb8, skip_bad, boxes, warps, border, format,
                   encoding, write, memory, progress);
POWERTRAIN_RECORD(io::ResizeReport, shape, inputs, placements, skipped);

template <> struct Converter<io::PictureBatch> {
    static nb::object to(const io::PictureBatch& batch) {
        return nb::make_tuple(to_python(batch.tensor), to_python(batch.placements));
    }
};

namespace {

using GivenPictures = std::span<const GivenPicture>;

/// Readers that decode what is encoded, and the options with what the encoded ones declare.
struct OpenPictures {
    OpenPictures(GivenPictures given, const ResizeOptions& wanted) : options(wanted) {
        std::vector<std::string_view> encoded;
        for (const GivenPicture& picture : given) {
            if (picture.encoded) {
                encoded.push_back(*picture.encoded);
            }
        }
        const std::vector<Reader> decoded = decode(encoded, encoded.size() == given.size());
        auto next = decoded.begin();
        readers.reserve(given.size());
        for (const GivenPicture& picture : given) {
            readers.push_back(picture.encoded ? *next++ : picture.reader);
        }
    }

    std::vector<Reader> decode(std::span<const std::string_view> encoded, bool are_all) {
        if (encoded.empty()) {
            return {};
        }
        require(!options.yuv && (are_all || options.layout_in == Layout::hwc),
                "resize: encoded pictures cannot share a batch with video frames or CHW arrays");
        const PerChannel background = options.background.value_or(255);
        require(background.size() == 1 && background[0] >= 0 && background[0] <= 255,
                "resize: the background of encoded pictures must be one value, from 0 to 255");
        options.layout_in = Layout::hwc;
        options.weigh_by_alpha = true;
        return io::picture_readers(encoded,
                                   {.rgb8 = options.decode_rgb || options.background.has_value(),
                                    .background = static_cast<std::uint8_t>(background[0])});
    }

    ResizeOptions options;
    std::vector<Reader> readers;
};

/// From rows of frame, left, top, right and bottom.
std::vector<FrameBox> frame_boxes(const HostView& table) {
    const std::span<const double> values = table.values<double>();
    std::vector<FrameBox> boxes;
    boxes.reserve(values.size() / 5);
    for (std::size_t at = 0; at + 5 <= values.size(); at += 5) {
        const double frame = values[at];
        require(frame >= 0 && frame < 1e15 && frame == std::floor(frame), "resize: the box in row ",
                boxes.size(), " is in frame ", frame, ", which is no index");
        boxes.push_back({static_cast<std::size_t>(frame),
                         {values[at + 1], values[at + 2], values[at + 3], values[at + 4]}});
    }
    return boxes;
}

std::vector<Warp> warps_in(const HostView& matrices) {
    const std::span<const double> values = matrices.values<double>();
    std::vector<Warp> maps(values.size() / 9);
    for (std::size_t index = 0; index < maps.size(); ++index) {
        std::copy_n(&values[9 * index], 9, maps[index].begin());
    }
    return maps;
}

/// Each operation's forms take the pictures, then `Extra`, then the options.
template <class... Extra> struct ResizeForms {
    template <class ShapeOf, class Into>
    static void bind(nb::module_& module, std::array<const char*, 3> names, ShapeOf shape_of,
                     Into into) {
        expose_callable<Shape, GivenPictures, Extra..., ResizeOptions>(
            module, names[0],
            [=](GivenPictures given, const Extra&... extra, const ResizeOptions& options) {
                return shape_of(OpenPictures(given, options), extra...);
            });
        expose_callable<Array, Context, GivenPictures, Extra..., ResizeOptions>(
            module, names[1],
            [=](const Context& context, GivenPictures given, const Extra&... extra,
                const ResizeOptions& options) {
                const OpenPictures open(given, options);
                Array out = context.empty(options.dtype, shape_of(open, extra...));
                into(context, open, extra..., out);
                return out;
            });
        expose_callable<void, Context, GivenPictures, Extra..., Writer, ResizeOptions>(
            module, names[2],
            [=](const Context& context, GivenPictures given, const Extra&... extra,
                const Writer& out, const ResizeOptions& options) {
                into(context, OpenPictures(given, options), extra..., out);
            });
    }
};

} // namespace

void bind_resize(nb::module_& module) {
    ResizeForms<>::bind(
        module, {"resize_shape", "resize", "resize_into"},
        [](const OpenPictures& open) {
            return resize_shape(open.readers[0].shape(), open.options);
        },
        [](const Context& context, const OpenPictures& open, const Writer& out) {
            resize_into(context, open.readers[0], out, open.options);
        });
    ResizeForms<>::bind(
        module, {"resize_batch_shape", "resize_batch", "resize_batch_into"},
        [](const OpenPictures& open) { return resize_batch_shape(open.readers, open.options); },
        [](const Context& context, const OpenPictures& open, const Writer& out) {
            resize_batch_into(context, open.readers, out, open.options);
        });
    ResizeForms<HostView>::bind(
        module, {"resize_boxes_shape", "resize_boxes", "resize_boxes_into"},
        [](const OpenPictures& open, const HostView& boxes) {
            return resize_boxes_shape(open.readers, frame_boxes(boxes), open.options);
        },
        [](const Context& context, const OpenPictures& open, const HostView& boxes,
           const Writer& out) {
            resize_boxes_into(context, open.readers, frame_boxes(boxes), out, open.options);
        });
    ResizeForms<HostView, Border>::bind(
        module, {"warp_batch_shape", "warp_batch", "warp_batch_into"},
        [](const OpenPictures& open, const HostView& matrices, Border /*border*/) {
            return warp_batch_shape(open.readers[0].shape(), matrices.extent(0), open.options);
        },
        [](const Context& context, const OpenPictures& open, const HostView& matrices,
           Border border, const Writer& out) {
            warp_batch_into(context, open.readers[0], warps_in(matrices), out, open.options,
                            border);
        });
    expose(module, "upload_pictures", upload_pictures);
    expose(module, "resize_placement", resize_placement);
    expose(module, "resize_placements", resize_placements);
    expose(module, "box_to_source", box_to_source);
    expose(module, "box_to_output", box_to_output);
    expose(module, "model_preset", io::model_preset);

    expose(module, "list_pictures", io::list_pictures);
    expose(module, "resize_file", io::resize_file);
    expose(module, "resize_files", io::resize_files);
    expose(module, "load_pictures", io::load_pictures);
}

} // namespace powertrain::python
