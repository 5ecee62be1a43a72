#include <memory>

#include "reference/cases/case.hpp"
#include "reference/compare.hpp"

namespace powertrain::reference {
namespace {

Variant transposed_copy(const std::string& name, DType dtype, const Shape& shape, bool heavy) {
    const auto make = [=](const Setting& setting) {
        const Context context = setting.context;
        const HostArray input = random_array(dtype, shape, 2);
        const HostView turned = input.swap_axes(0, 2);
        const Array source = context.upload(input).swap_axes(0, 2);
        GuardedOutputs outputs(context);
        const Array out = outputs.add(dtype, turned.shape());
        const HostArray host_out(dtype, turned.shape());
        return Trial{.run = [=] { copy_into(context, source, out); },
                     .reset = [=] { outputs.poison(); },
                     .verify =
                         [=] {
                             require_match("a copy", out.download(), input.swap_axes(0, 2));
                             require_match("a strided download", source.slice(1, 2, 5).download(),
                                           turned.slice(1, 2, 5));
                             outputs.require_margins_intact();
                         },
                     .end_to_end = [=] { stream_into(context, turned, host_out); },
                     .verify_end_to_end = [=] { require_match("a stream", host_out, turned); }};
    };
    return {name, make, heavy};
}

/// More pieces than the driver has slots, each of several parts.
Variant long_stream() {
    const auto make = [](const Setting& setting) {
        const HostArray input = random_array(DType::u32, {1201, 4099}, 3);
        const HostArray out = HostArray::zeros(DType::u32, {1201, 4100});
        return Trial{
            .run =
                [=, context = setting.context] {
                    stream_into(context, input.slice(1, 1, 4099), out.slice(1, 0, 4098));
                },
            .verify =
                [=] { require_match("a stream", out.slice(1, 0, 4098), input.slice(1, 1, 4099)); }};
    };
    return {"of many pieces", make, true};
}

} // namespace

std::vector<Case> runtime_cases() {
    return {{.operation = "strided copy",
             .to_test = {transposed_copy("f32", DType::f32, {3, 5, 7}, false),
                         transposed_copy("of several groups", DType::u16, {70, 7, 9}, false)}},
            {.operation = "stream", .to_test = {long_stream()}}};
}

} // namespace powertrain::reference
