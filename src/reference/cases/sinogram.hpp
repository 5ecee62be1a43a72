#pragma once

#include <optional>

#include "reference/cases/case.hpp"
#include "reference/compare.hpp"

// What the cases of tomography share.
namespace powertrain::reference {

/// Trial::input of those cases.
struct SinogramInput {
    HostArray stack;
    /// On the device, where a step in place works.
    Array out{};
    double axis = 0;
    HostArray operands{};
    /// The scalar reference on all of the input, where there is one.
    std::function<void()> run_reference{};
};

/// An operation whose result is a stack of slices that do not depend on each other.
struct StackStep {
    std::string what{};
    SinogramInput input{};
    /// The input is (A, Z, N), and a slice of the result comes from one index of its middle axis.
    bool from_radios = false;
    bool in_place = false;
    /// Left out, the input's.
    std::optional<Shape> out_shape{};
    std::function<void(const Context& context, const Reader& in, const Writer& out)> run{};
    /// From a contiguous stack of one slice to another.
    std::function<HostArray(const HostView& in)> reference{};
    Tolerance tolerance{.absolute = 2e-6, .relative = 2e-6};
    /// In place of comparing all of a slice with the reference.
    std::function<void(const HostView& in, const HostView& got)> check{};
};

Trial stack_trial(const Setting& setting, const StackStep& step);

/// A stack (Z, A, N), and the axis where a step has one.
struct StackSize {
    std::size_t slices = 64;
    std::size_t angles = 4000;
    std::size_t columns = 2048;
    double axis = 1800.5;

    [[nodiscard]] Shape shape() const { return {slices, angles, columns}; }
};

/// Values from 0.5 to 1.5.
HostArray noise_stack(const Shape& shape);

using MakeSized = std::function<Trial(const Setting&, const StackSize&)>;

/// A variant to test, of exactly that size.
Variant small_stack(const std::string& name, const MakeSized& make, const StackSize& size,
                    bool heavy = false);

/// A variant to time, which on a CPU has a quarter of the angles and at most 16 slices. `suffix`
/// makes it an awkward neighbour of `name`.
Variant timed_stack(const std::string& name, const MakeSized& make, const StackSize& size,
                    const std::string& suffix = {});

std::vector<Case> reconstruction_cases();
std::vector<Case> scan_cases();

} // namespace powertrain::reference
