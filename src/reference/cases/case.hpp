#pragma once

#include <any>
#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include <powertrain/context.hpp>

#include "reference/random.hpp"

// One case for each operation says how to make its input, run it and check it. The self-test, the
// random tests and the benchmark all read it.
namespace powertrain::reference {

/// What a trial sizes itself by.
struct Setting {
    Context context;
    /// Small sizes, for a CPU.
    bool quick = false;
    /// The device is an NVIDIA card that the CUDA baselines can run on.
    bool cuda = false;
    /// How many share the device's memory.
    std::size_t jobs = 1;

    /// The largest count up to `wanted` (and at least 1) of items, such as pictures or rows, that
    /// fits when each takes `bytes_in_all` over all arrays and `bytes_in_largest` in the largest.
    [[nodiscard]] std::size_t fit(std::size_t wanted, std::size_t bytes_in_all,
                                  std::size_t bytes_in_largest) const;
};

/// An operation with one input on the device.
struct Trial {
    /// The sizes in use: "64 x 1920x1080 RGB u8 to 640x672 f32".
    std::string description{};
    /// Enqueues the work.
    std::function<void()> run{};
    /// Poisons the output, or restores an input that `run` overwrites. Called before each checked
    /// run, and before each timed one too if `in_place`.
    std::function<void()> reset{};
    /// Throws unless the output of one run after `reset` agrees with the scalar reference.
    std::function<void()> verify{};
    /// The same work from host memory to host memory, and a check of that result.
    std::function<void()> end_to_end{};
    std::function<void()> verify_end_to_end{};
    bool in_place = false;
    /// The bytes that the work must move, and the cell or pixel updates that it makes (or 0).
    double bytes = 0;
    double updates = 0;
    /// What `end_to_end` reads and writes.
    double host_bytes_in = 0;
    double host_bytes_out = 0;
    /// The family's own record of the input and the options, for the benchmark's baselines.
    std::any input{};
};

using MakeTrial = std::function<Trial(const Setting&)>;

struct Variant {
    std::string name;
    MakeTrial make;
    /// To test: it would take a simulator too long.
    bool heavy = false;
    /// To time: set on an awkward shape, to the variant whose speed it should keep 70% of.
    std::string neighbour{};
};

struct Case {
    std::string operation;
    /// Small inputs that between them reach every path, under the tuning of a GPU and of a CPU: a
    /// second tile, batch and launch. `tests/planted` holds a fault for each.
    std::vector<Variant> to_test{};
    /// Their names are the benchmark's.
    std::vector<Variant> to_time{};
    /// A small input of any shape.
    std::function<Variant(Random&)> at_random{};
};

std::vector<Case> runtime_cases();
std::vector<Case> resize_cases();
std::vector<Case> raster_cases();
std::vector<Case> sinogram_cases();
std::vector<Case> wlcss_cases();
std::vector<Case> isochrone_cases();

std::vector<Case> all_cases();

/// Runs it on the device and from host to host, and throws on a wrong result.
void check_variant(const Context& context, const Variant& variant);

/// Outputs with a margin on either side, which a kernel must leave alone.
class GuardedOutputs {
public:
    explicit GuardedOutputs(Context context) : context_(std::move(context)) {}

    Array add(DType dtype, const Shape& shape);
    [[nodiscard]] const std::vector<Array>& arrays() const noexcept { return arrays_; }
    [[nodiscard]] std::size_t bytes() const;
    /// Host arrays of the same types and shapes.
    [[nodiscard]] std::vector<HostArray> host_twins() const;

    /// Fills the outputs and their margins with a value that no right result is full of.
    void poison() const;
    void require_margins_intact() const;

private:
    Context context_;
    std::vector<Array> arrays_;
    std::vector<Array> with_margins_;
};

} // namespace powertrain::reference
