#pragma once

#include <cstddef>
#include <memory>
#include <span>

// nabu's CUDA sinogram passes, rewritten from their launch layouts.
namespace powertrain::cuda {

enum class SinoStep { transpose, stitch, weight, chebyshev, subtract, divide };

struct SinoProblem {
    SinoStep step;
    std::size_t slices;
    std::size_t angles;
    std::size_t columns;
    /// Radios (A, Z, N) to transpose or stitch, else sinograms (Z, A, N).
    const float* input;
    /// To stitch, it is on the detector and at least 1 from the middle.
    double axis = 0;
    /// (A, N), to subtract or divide by.
    const float* array = nullptr;
};

class SinoOriginal {
public:
    /// `fair` keeps the arithmetic, but covers all slices in one launch without idle blocks.
    SinoOriginal(const SinoProblem& problem, bool fair);
    ~SinoOriginal();

    /// Does the work once on a fresh copy of the input, and returns its milliseconds.
    double run();
    void download(std::span<float> out) const;

private:
    struct State;
    std::unique_ptr<State> state_;
};

} // namespace powertrain::cuda
