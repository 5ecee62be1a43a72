#include <powertrain/io/model_preset.hpp>

#include <algorithm>
#include <cmath>

#include <nlohmann/json.hpp>

#include "imaging/resize_options.hpp"
#include "support/input_file.hpp"
#include "support/require.hpp"

namespace powertrain::io {
namespace {

/// An object in a configuration. A key whose value is null counts as absent.
class ModelSettings {
public:
    explicit ModelSettings(nlohmann::json values) : values_(std::move(values)) {}

    static ModelSettings read(const std::filesystem::path& path) {
        auto values =
            nlohmann::json::parse(read_file(path, std::size_t{64} << 20U), nullptr, false);
        if (!values.is_object()) {
            throw FileError(path.string(), "it is not a model's configuration in JSON");
        }
        return ModelSettings(std::move(values));
    }

    [[nodiscard]] const nlohmann::json& all() const { return values_; }

    [[nodiscard]] bool has(const std::string& key) const {
        return values_.contains(key) && !values_[key].is_null();
    }

    [[nodiscard]] const nlohmann::json& at(const std::string& key) const {
        require(has(key), key, " is missing");
        return values_[key];
    }

    [[nodiscard]] ModelSettings object(const std::string& key) const {
        expect(at(key).is_object(), key);
        return ModelSettings(at(key));
    }

    [[nodiscard]] std::string text(const std::string& key) const {
        expect(at(key).is_string(), key);
        return at(key).get<std::string>();
    }

    [[nodiscard]] bool flag(const std::string& key, bool otherwise) const {
        expect(!has(key) || at(key).is_boolean(), key);
        return has(key) ? at(key).get<bool>() : otherwise;
    }

    [[nodiscard]] double number(const std::string& key,
                                std::optional<double> otherwise = {}) const {
        if (otherwise && !has(key)) {
            return *otherwise;
        }
        expect(at(key).is_number(), key);
        return at(key).get<double>();
    }

    [[nodiscard]] std::size_t count(const std::string& key,
                                    std::optional<double> otherwise = {}) const {
        const double value = number(key, otherwise);
        expect(value >= 0 && value < 1e15 && value == std::floor(value), key);
        return static_cast<std::size_t>(value);
    }

    [[nodiscard]] PerChannel per_channel(const std::string& key) const {
        const nlohmann::json list = at(key).is_array() ? at(key) : nlohmann::json::array({at(key)});
        std::vector<float> values;
        for (const nlohmann::json& value : list) {
            expect(value.is_number() && (list.size() == 1 || list.size() == 3), key);
            values.push_back(static_cast<float>(value.get<double>()));
        }
        expect(!values.empty(), key);
        return PerChannel(values);
    }

    /// One number is a square.
    [[nodiscard]] Size size(const std::string& key) const {
        if (at(key).is_number()) {
            return {count(key), count(key)};
        }
        const ModelSettings sides = object(key);
        expect(sides.has("width") && sides.has("height"), key);
        return {sides.count("width"), sides.count("height")};
    }

    void expect(bool supported, const std::string& key) const {
        if (!supported) {
            refuse(key, " is ", at(key).dump(), ", which is not supported");
        }
    }

private:
    nlohmann::json values_;
};

std::size_t side_before_crop(std::size_t side, const ModelSettings& settings,
                             std::optional<double> otherwise = {}) {
    const double share = settings.number("crop_pct", otherwise);
    settings.expect(share >= 1e-3 && share <= 1, "crop_pct");
    return static_cast<std::size_t>(static_cast<double>(side) / share);
}

ResizeOptions timm_preset(const ModelSettings& settings) {
    const nlohmann::json& axes = settings.at("input_size");
    settings.expect(axes.is_array() && axes.size() == 3 && axes[0] == 3 &&
                        axes[1].is_number_unsigned() && axes[2].is_number_unsigned(),
                    "input_size");
    ResizeOptions options{.size = {axes[2].get<std::size_t>(), axes[1].get<std::size_t>()},
                          .centre = Centring::even,
                          .scale = 1.0 / 255,
                          .mean = settings.per_channel("mean"),
                          .std = settings.per_channel("std")};
    const Size inner{side_before_crop(options.size.width, settings),
                     side_before_crop(options.size.height, settings)};
    const std::string mode = settings.has("crop_mode") ? settings.text("crop_mode") : "center";
    settings.expect(mode == "center" || mode == "squash", "crop_mode");
    if (mode == "squash") {
        options.inner = inner;
    } else {
        require(inner.width == inner.height,
                "input_size is oblong, and crop_mode center then keeps "
                "the aspect ratio in a way that is not supported");
        options.shortest = inner.width;
    }
    const std::string filter = settings.text("interpolation");
    settings.expect(filter == "bilinear" || filter == "bicubic", "interpolation");
    options.interpolation = filter == "bicubic" ? Interpolation::cubic : Interpolation::linear;
    return options;
}

/// "vit" from ViTImageProcessorFast, and "qwen2vl" from qwen2_vl.
std::string processor_kind(const std::string& name) {
    std::string kind = lower_case(name);
    kind = kind.substr(0, std::min(kind.find("imageprocessor"), kind.find("featureextractor")));
    std::erase(kind, '_');
    constexpr std::array known{"vit", "siglip", "clip", "bit", "convnext", "detr", "qwen2vl"};
    require(std::find(known.begin(), known.end(), kind) != known.end(), name,
            " is not supported; the kinds are ViT, Siglip, CLIP, Bit, ConvNext, Detr and Qwen2VL");
    return kind;
}

/// A step that is switched on and that we do not take would give other pixels.
void refuse_unknown_steps(const ModelSettings& settings, const std::string& kind) {
    constexpr std::array known{"do_resize",      "do_rescale",     "do_normalize",
                               "do_center_crop", "do_convert_rgb", "do_convert_annotations"};
    for (const auto& item : settings.all().items()) {
        const std::string& key = item.key();
        const bool taken = std::find(known.begin(), known.end(), key) != known.end() ||
                           (key == "do_pad" && kind == "detr");
        settings.expect(taken || !key.starts_with("do_") || !settings.flag(key, false), key);
    }
    settings.expect(settings.flag("do_resize", true), "do_resize");
    settings.expect(!settings.flag("use_square_size", false), "use_square_size");
    settings.expect(!settings.has("pad_size"), "pad_size");
}

void set_patch_geometry(ResizeOptions& options, const ModelSettings& settings) {
    const auto pixels = [&](const std::string& key, const std::string& edge) {
        require(settings.has(key) || settings.has("size"), key, " is missing");
        return settings.has(key) ? settings.count(key) : settings.object("size").count(edge);
    };
    const Patches patches{settings.count("patch_size", 14), settings.count("merge_size", 2),
                          settings.count("temporal_patch_size", 2)};
    options.patches = patches;
    options.multiple = patches.side * patches.merge;
    options.pixels = {pixels("min_pixels", "shortest_edge"), pixels("max_pixels", "longest_edge")};
}

void set_processor_geometry(ResizeOptions& options, const ModelSettings& settings,
                            const std::string& kind) {
    const bool is_number = settings.at("size").is_number();
    const bool stretches = is_number ? kind == "vit" || kind == "siglip"
                                     : !settings.object("size").has("shortest_edge");
    const auto shortest = [&] {
        return is_number ? settings.count("size") : settings.object("size").count("shortest_edge");
    };
    if (kind == "convnext") {
        options.size = {shortest(), shortest()};
        if (shortest() < 384) {
            options.shortest = side_before_crop(shortest(), settings, 0.875);
        }
        return;
    }
    const bool crops = settings.flag("do_center_crop", kind == "clip" || kind == "bit");
    if (crops) {
        options.size = settings.size("crop_size");
    }
    if (stretches) {
        (crops ? options.inner.emplace() : options.size) = settings.size("size");
        return;
    }
    options.shortest = shortest();
    if (is_number && kind == "detr") {
        options.longest = settings.count("max_size", 1333);
    } else if (!is_number && settings.object("size").has("longest_edge")) {
        options.longest = settings.object("size").count("longest_edge");
    }
}

ResizeOptions processor_preset(const ModelSettings& settings, const std::filesystem::path& model) {
    std::string name;
    if (settings.has("image_processor_type") || settings.has("feature_extractor_type")) {
        name = settings.text(settings.has("image_processor_type") ? "image_processor_type"
                                                                  : "feature_extractor_type");
    } else {
        require(std::filesystem::exists(model),
                "image_processor_type is missing, and no config.json gives a model_type");
        name = ModelSettings::read(model).text("model_type");
    }
    const std::string kind = processor_kind(name);
    refuse_unknown_steps(settings, kind);

    ResizeOptions options;
    constexpr std::array filters{Interpolation::nearest, Interpolation::lanczos,
                                 Interpolation::linear, Interpolation::cubic, Interpolation::area};
    const std::size_t filter = settings.count("resample", kind == "vit" || kind == "detr" ? 2 : 3);
    settings.expect(filter < filters.size(), "resample");
    options.interpolation = filters[filter];
    if (settings.flag("do_rescale", true)) {
        options.scale = settings.number("rescale_factor", 1.0 / 255);
    }
    if (settings.flag("do_normalize", true)) {
        options.mean = settings.per_channel("image_mean");
        options.std = settings.per_channel("image_std");
    }
    kind == "qwen2vl" ? set_patch_geometry(options, settings)
                      : set_processor_geometry(options, settings, kind);
    return options;
}

std::filesystem::path configuration_in(const std::filesystem::path& folder) {
    for (const char* const name :
         {"preprocessor_config.json", "processor_config.json", "config.json"}) {
        if (std::filesystem::exists(folder / name)) {
            return folder / name;
        }
    }
    throw FileError(folder.string(), "it holds no preprocessor_config.json or config.json");
}

} // namespace

ResizeOptions model_preset(const std::filesystem::path& folder_or_file, ResizeRounding rounding) {
    require(imaging::is_fixed_point(rounding),
            "a model's rounding must be pillow, pillow12 or torch");
    std::error_code unknown;
    const std::filesystem::path path = std::filesystem::is_directory(folder_or_file, unknown)
                                           ? configuration_in(folder_or_file)
                                           : folder_or_file;
    const ModelSettings settings = ModelSettings::read(path);
    try {
        require(!settings.has("model_type") || settings.has("pretrained_cfg") ||
                    settings.has("size") || settings.has("image_mean"),
                "it has no pretrained_cfg, as timm's has; a model of transformers needs its "
                "preprocessor_config.json");
        ResizeOptions options = settings.has("pretrained_cfg")
                                    ? timm_preset(settings.object("pretrained_cfg"))
                                    : processor_preset(settings.has("image_processor")
                                                           ? settings.object("image_processor")
                                                           : settings,
                                                       path.parent_path() / "config.json");
        options.decode_rgb = true;
        options.rounding = rounding;
        options.layout = Layout::chw;
        imaging::check_resize_options(options);
        return options;
    } catch (const InvalidArgument& problem) {
        refuse(path.string(), ": ", problem.what());
    }
}

} // namespace powertrain::io
