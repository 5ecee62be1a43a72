#include "reference/scan.hpp"

#include <algorithm>
#include <cmath>

#include "reference/cases/sinogram.hpp"
#include "reference/sinogram.hpp"
#include "support/require.hpp"

namespace powertrain::reference {
namespace {

constexpr Tolerance scan_rounding{.absolute = 4e-6, .relative = 4e-6};

/// An operation whose whole result is compared with `wanted`.
Trial whole_trial(const Setting& setting, const HostArray& input, const HostArray& wanted,
                  const std::function<void(const Context&, const Array&, const Array&)>& run,
                  const Tolerance& tolerance = scan_rounding) {
    GuardedOutputs outputs(setting.context);
    const Array out = outputs.add(wanted.dtype(), wanted.shape());
    return {.description = concat(input.shape(), ' ', input.dtype()),
            .run = [=, context = setting.context,
                    in = setting.context.upload(input)] { run(context, in, out); },
            .reset = [=] { outputs.poison(); },
            .verify =
                [=] {
                    require_match("the result", out.download(), wanted, tolerance);
                    outputs.require_margins_intact();
                }};
}

void set_counts(const MutableHostView& part, std::uint16_t count) {
    copy_into(HostView(&count, {DType::u16, part.shape(), Strides{}}), part);
}

/// Counts (frames, Z, N) of a detector with no faults.
struct RawFrames {
    RawFrames(const StackSize& size, std::size_t flat_count)
        : radios(
              random_array(DType::u16, {size.angles, size.slices, size.columns}, 1, 2000, 30000)),
          flats(random_array(DType::u16, {flat_count, size.slices, size.columns}, 2, 30000, 32000)),
          darks(random_array(DType::u16, {4, size.slices, size.columns}, 3, 90, 110)) {}

    /// One of each kind, with gaps at both ends of a row and across work-items.
    void add_faults() const {
        const std::size_t angles = radios.extent(0);
        const std::size_t columns = radios.extent(2);
        set_counts(flats.select(0, 1), 9000);
        set_counts(darks.select(0, 3), 31000);
        set_counts(flats.select(1, 0).select(1, columns / 2), 1000);
        set_counts(radios.select(0, 2).slice(1, 0, columns * 2 / 3), 0);
        set_counts(radios.select(0, angles - 2).select(1, columns - 1), 50);
        for (const std::size_t blank : {std::size_t{0}, angles / 2, angles / 2 + 1}) {
            set_counts(radios.select(0, blank).select(0, 0), 150);
        }
    }

    HostArray radios;
    HostArray flats;
    HostArray darks;
};

/// Into sinograms, as a reconstruction has it.
Trial correction_trial(const Setting& setting, const RawFrames& raw, sino::CorrectOptions options) {
    const Context& device = setting.context;
    const std::size_t slices = raw.radios.extent(1);
    options.repair = true;
    options.darks = device.upload(raw.darks);
    options.repairs = device.empty(DType::u32, {slices, 5});
    const Shape shape = raw.radios.swap_axes(0, 1).shape();
    StackStep step{.what = "flats, darks, repair and -log, transposed",
                   .input = {raw.radios},
                   .from_radios = true,
                   .out_shape = shape};
    step.run = [=, flats = device.upload(raw.flats)](const Context& context, const Reader& in,
                                                     const Writer& out) {
        sino::correct_into(context, in, flats, out.swap_axes(0, 1), options);
    };
    step.check = [=](const HostView& in, const HostView& got) {
        // The slice is known by its second projection.
        std::size_t slice = 0;
        while (!mismatch(in.select(0, 0).select(0, 1), raw.radios.select(0, 1).select(0, slice))
                    .empty()) {
            ++slice;
        }
        require_match(concat("slice ", slice), got.select(0, 0),
                      sino_repair(in.select(0, 0), raw.flats.select(1, slice),
                                  raw.darks.select(1, slice), options),
                      scan_rounding);
    };
    return stack_trial(setting, step);
}

Trial sound_correction(const Setting& setting, const StackSize& size) {
    return correction_trial(setting, RawFrames(size, 4), {});
}

Trial faulty_correction(const Setting& setting, const StackSize& size) {
    const RawFrames raw(size, 9);
    raw.add_faults();
    sino::CorrectOptions options{.flat_scale = 1.25};
    for (std::size_t index = 0; index < size.angles; ++index) {
        options.angles.push_back(static_cast<double>(index * 7 % size.angles));
    }
    return correction_trial(setting, raw, options);
}

/// Two pixels fail in half of the projections, and only the first is also wrong in the rest.
Trial erratic_correction(const Setting& setting, const StackSize& size) {
    const RawFrames raw(size, 4);
    copy_into(random_array(DType::u16, raw.radios.shape(), 1, 20000, 20500), raw.radios);
    set_counts(raw.radios.select(2, 9), 9000);
    for (const std::size_t column : {9, 20}) {
        set_counts(raw.radios.select(2, column).slice(0, size.angles / 2, size.angles), 0);
    }
    return correction_trial(setting, raw, {});
}

/// Flats before, amid and after the radios. Those in the middle are one bad one.
Trial drifting_correction(const Setting& setting, const StackSize& size) {
    const RawFrames raw(size, 5);
    set_counts(raw.flats.select(0, 2), 9000);
    const std::size_t half = size.angles / 2;
    sino::CorrectOptions options{.flat_frames = {1, 2, half + 2, size.angles + 2, size.angles + 3}};
    for (std::size_t frame = 0; options.radio_frames.size() < size.angles; ++frame) {
        if (std::count(options.flat_frames.begin(), options.flat_frames.end(), frame) == 0) {
            options.radio_frames.push_back(frame);
        }
    }
    return correction_trial(setting, raw, options);
}

HostArray mapped_values(const HostView& array, float (*function)(float)) {
    HostArray result = HostArray::copy_of(array);
    const auto values = result.values<float>();
    std::transform(values.begin(), values.end(), values.begin(), function);
    return result;
}

HostArray as_attenuation(const HostView& transmission) {
    return mapped_values(transmission, [](float value) { return -std::log(value); });
}

/// Zingers, binning and the logarithm, on transmission and again on attenuation.
Trial radio_steps_trial(const Setting& setting, const StackSize& size) {
    const HostArray radios = noise_stack({size.angles, size.slices, size.columns});
    const HostArray once = sino_bin(sino_remove_zingers(radios, 0.2), 2);
    const HostArray twice = sino_bin(sino_remove_zingers(once, 0.1), 2);
    return whole_trial(
        setting, radios, twice, [](const Context& context, const Array& in, const Array& out) {
            const Array half = sino::bin(context, sino::remove_zingers(context, in, {0.2}));
            sino::attenuation_into(context, half, half);
            sino::bin_into(context, sino::remove_zingers(context, half, {0.1, true}), out,
                           {2, true});
            sino::transmission_into(context, out, out);
        });
}

Trial gaps_trial(const Setting& setting, const StackSize& size) {
    const HostArray radios = mapped_values(
        as_attenuation(noise_stack({size.angles, size.slices, size.columns})),
        [](float value) { return value > 0.2F ? NAN : (value < -0.3F ? INFINITY : value); });
    const auto first_row = radios.values<float>().first(size.columns);
    std::fill(first_row.begin(), first_row.end(), NAN);
    const Array repairs = setting.context.empty(DType::u32, {size.slices, 5});
    return whole_trial(setting, radios, sino_fill_gaps(radios),
                       [=](const Context& context, const Array& in, const Array& out) {
                           sino::repair_into(context, in, out, {repairs});
                       });
}

Trial air_trial(const Setting& setting, const StackSize& size) {
    constexpr std::size_t band = 3;
    const HostArray radios = noise_stack({size.angles, size.slices, size.columns});
    const HostArray wanted = HostArray::zeros(DType::f32, {size.slices, size.columns});
    for (std::size_t row = 0; row < size.slices; ++row) {
        for (const std::size_t first : {std::size_t{1}, size.columns - band}) {
            const HostArray air =
                HostArray::copy_of(radios.select(1, row).slice(1, first, first + band));
            double sum = 0;
            for (const float value : air.values<float>()) {
                sum += value;
            }
            for (float& value : wanted.select(0, row).values<float>()) {
                value = std::max(value, static_cast<float>(sum / static_cast<double>(air.size())));
            }
        }
    }
    return whole_trial(
        setting, radios, wanted, [](const Context& context, const Array& in, const Array& out) {
            copy_into(context, sino::air_flat(context, in, {1, in.extent(2) - band, band}), out);
        });
}

Trial last_steps_trial(const Setting& setting, const StackSize& size) {
    const HostArray slices = noise_stack(size.shape());
    const sino::FinishOptions options{2, sino::Circle{3.5, 2, 4.2}, {1.8, 2.2}};
    return whole_trial(setting, slices, sino_finish(sino_halve(slices), DType::u8, options),
                       [=](const Context& context, const Array& in, const Array& out) {
                           const Array half = context.empty(DType::f32, out.shape());
                           sino::halve_into(context, in, half);
                           sino::finish_into(context, half, out, options);
                       },
                       {.absolute = 1});
}

/// The fine search answers in quarters of a column, so it must give `size.axis` itself.
MakeSized axis_trial(double arc, double tolerance) {
    return [=](const Setting& setting, const StackSize& size) {
        const double radius =
            std::min(size.axis, static_cast<double>(size.columns) - size.axis) - 3;
        const HostArray sinogram = project_discs(
            disc_phantom(radius, 0.02), even_angles(size.angles, arc), size.columns, size.axis);
        const auto found = std::make_shared<double>();
        return Trial{.description = concat(sinogram.shape(), " over ", arc, " degrees"),
                     .run =
                         [=, context = setting.context, in = setting.context.upload(sinogram)] {
                             *found = sino::find_axis(context, in, {.full_turn = arc == 360});
                         },
                     .verify =
                         [=] {
                             require(std::abs(*found - size.axis) <= tolerance, "the axis is ",
                                     size.axis, ", not ", *found);
                         }};
    };
}

Variant random_correction(Random& random) {
    const StackSize size{random.between(1, 4), 7 * random.between(1, 5) + 3,
                         random.between(9, 300)};
    return small_stack(concat(size.shape()), faulty_correction, size);
}

} // namespace

std::vector<Case> scan_cases() {
    return {{"sino-correct",
             {small_stack("with every fault", faulty_correction, {2, 11, 36}),
              small_stack("of long, odd rows", faulty_correction, {1, 10, 1101}, true),
              small_stack("with an erratic pixel", erratic_correction, {2, 40, 36}),
              small_stack("between runs of flats", drifting_correction, {2, 10, 36}, true)},
             {timed_stack("sino-correct", sound_correction, {}),
              timed_stack("sino-correct", sound_correction, {16, 4001, 2047}, "odd"),
              timed_stack("sino-correct", sound_correction, {64, 2000, 2560}, "wide"),
              timed_stack("sino-correct", drifting_correction, {}, "drift")},
             random_correction},
            {"sino-radios",
             {small_stack("zingers, bins and logarithms", radio_steps_trial, {9, 2, 37}),
              small_stack("gaps", gaps_trial, {2, 2, 300}),
              small_stack("air", air_trial, {2, 300, 9})}},
            {"sino-slices", {small_stack("halved and rounded", last_steps_trial, {3, 11, 17})}},
            {"sino-axis",
             {small_stack("of a half turn", axis_trial(180, 0), {1, 40, 48, 21.25}),
              small_stack("of a full turn", axis_trial(360, 0.1), {1, 41, 48, 26.3})}}};
}

} // namespace powertrain::reference
