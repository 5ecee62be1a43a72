#include "pipeline/sinogram/projection_steps.hpp"

#include <cmath>

#include "sinogram/scratch.hpp"
#include "support/require.hpp"

namespace powertrain::io {
namespace {

void require_positive(const char* flag, const std::optional<double>& value) {
    require(!value || (*value > 0 && std::isfinite(*value)), "sino: ", flag,
            " must be over 0, not ", value.value_or(0));
}

double given_or_stated(const ScanSource& source, const char* user, const char* flag,
                       const std::optional<double>& given, const Stated& stated) {
    require(given || stated.value, source.name(), ": ", user, " needs ", flag, ", since ",
            stated.problem);
    return given.value_or(stated.value.value_or(0));
}

} // namespace

ProjectionSteps::ProjectionSteps(const ScanSource& source, const ProjectionOptions& options)
    : source_(source), options_(options),
      shape_(sino::bin_shape(source.radios().shape(), {options.bin})) {
    require_positive("--zingers", options.zingers);
    require_positive("--paganin", options.paganin);
    require_positive("--energy", options.energy);
    require_positive("--distance", options.distance);
    require_positive("--pixel-size", options.pixel_size);
    require(options.paganin || !(options.energy || options.distance),
            "sino: --energy and --distance are used only with --paganin");
    const ScanFile& file = source.file();
    if (const auto size = options.pixel_size ? options.pixel_size : file.pixel_size.value) {
        pixel_size_ = *size * static_cast<double>(options.bin);
    }
    if (options.paganin) {
        const auto value_of = [&](const char* flag, const auto& given, const Stated& stated) {
            return given_or_stated(source, "--paganin", flag, given, stated);
        };
        optics_ = {value_of("--energy", options.energy, file.energy),
                   value_of("--distance", options.distance, file.distance),
                   value_of("--pixel-size", options.pixel_size, file.pixel_size)};
        paganin_ = {options.paganin, optics_->energy, optics_->distance, pixel_size_};
        reach_ = sino::paganin_reach(paganin_);
    }
    if (options.unsharp) {
        unsharp_ = {(*options.unsharp)[0], (*options.unsharp)[1]};
        require(unsharp_.amount >= 0 && std::isfinite(unsharp_.amount) && unsharp_.sigma > 0 &&
                    unsharp_.sigma <= 64,
                "sino: --unsharp needs an amount from 0 up and a sigma over 0 and up to 64, not ",
                unsharp_.amount, ':', unsharp_.sigma);
        reach_ += sino::unsharp_reach(unsharp_);
    }
}

Slab ProjectionSteps::slices_of(const Slab& rows) const {
    const std::size_t first = rows.begin / bin();
    require(first < shape_[1], source_.name(), ": --bin ", bin(), " drops the rows from ",
            first * bin(), " on, and so all of --slices");
    return {first, std::max<std::size_t>(rows.end() / bin() - first, 1)};
}

double ProjectionSteps::binned_axis(double axis) const {
    return bin() == 1 ? axis : (axis + 0.5) / static_cast<double>(bin()) - 0.5;
}

double ProjectionSteps::required_pixel_size(const char* flag) const {
    return given_or_stated(source_, flag, "--pixel-size", pixel_size_, source_.file().pixel_size);
}

Slab ProjectionSteps::rows_for(const Slab& slices) const {
    return Slab{slices.begin * bin(), slices.count * bin()}.widened(options_.zingers ? 1 : 0,
                                                                    source_.info().slices);
}

bool ProjectionSteps::wants_transmission() const {
    return options_.zingers || bin() > 1 || filters();
}

Array ProjectionSteps::launch(const Context& context, Array radios, const Slab& slices) const {
    const bool attenuation = !source_.holds_counts();
    if (options_.zingers) {
        const std::size_t top = slices.begin * bin() - rows_for(slices).begin;
        radios = sino::remove_zingers(context, radios, {*options_.zingers, attenuation})
                     .slice(1, top, top + slices.count * bin());
    }
    if (bin() > 1) {
        radios = sino::bin(context, radios, {bin(), attenuation});
    }
    if (filters() && attenuation) {
        sino::transmission_into(context, radios, radios);
    } else if (!filters() && source_.corrects() && wants_transmission()) {
        sino::attenuation_into(context, radios, radios);
    }
    return radios;
}

std::size_t ProjectionSteps::filter_scratch(const Context& context, const Shape& shape) const {
    return 2 * shape.size() * sizeof(float) +
           (options_.paganin ? sino::paganin_scratch(context, shape, paganin_) : 0);
}

void ProjectionSteps::filter(const Context& context, Array transmission, std::size_t first,
                             const Array& out) const {
    if (options_.paganin) {
        transmission = sino::paganin(context, transmission, paganin_);
    }
    if (options_.unsharp) {
        sino::unsharp_into(context, transmission, transmission, unsharp_);
    }
    sino::attenuation_into(context, transmission.slice(1, first, first + out.extent(1)), out);
}

} // namespace powertrain::io
