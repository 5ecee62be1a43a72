#include <algorithm>
#include <vector>

#include "imaging/raster_batch.hpp"
#include "pipeline/raster/pass.hpp"
#include "support/sections.hpp"

namespace powertrain::pipeline::raster {
namespace {

using imaging::ImagePart;
using imaging::Window;

Window hull_of(const Window& one, const Window& other) {
    const std::size_t left = std::min(one.left, other.left);
    const std::size_t top = std::min(one.top, other.top);
    return {left,
            top,
            {std::max(one.left + one.size.width, other.left + other.size.width) - left,
             std::max(one.top + one.size.height, other.top + other.size.height) - top}};
}

/// One chunk of a pass, with its part of each level.
class Chunk {
public:
    Chunk(const Pass& pass, std::span<const Target> targets, std::size_t index)
        : pass_(pass), section_{pass.grid.origin(index), pass.grid.extent(index)} {
        for (std::size_t level = 0; level < pass.sizes.size(); ++level) {
            const auto scaled = [&](std::size_t axis, std::size_t side) {
                const std::size_t step = std::size_t{1} << level;
                return std::array{
                    section_.origin[axis] / step,
                    std::min(ceil_div(section_.origin[axis] + section_.shape[axis], step), side)};
            };
            const auto [top, bottom] = scaled(1, pass.sizes[level].height);
            const auto [left, right] = scaled(2, pass.sizes[level].width);
            // Where sides are rounded down, a last row or column can fall to the chunk before.
            if (top >= bottom || left >= right) {
                break;
            }
            stored_.push_back({left, top, {right - left, bottom - top}});
        }
        made_ = stored_;
        for (std::size_t level = made_.size() - 1; level > 0; --level) {
            made_[level - 1] =
                hull_of(made_[level - 1], pass.halving_to(level).source_of(made_[level]));
        }
        for (const Target& target : targets) {
            if (target.level < stored_.size()) {
                targets_.push_back(&target);
            }
        }
    }

    [[nodiscard]] runtime::Piece piece() const {
        runtime::Piece piece{{section_of(pass_.source.pixels, section_for(read(), Layer::pixels))}};
        if (pass_.source.mask) {
            piece.inputs.push_back(
                section_of(*pass_.source.mask, section_for(read(), Layer::mask)));
        }
        for (const Target* const target : targets_) {
            piece.outputs.push_back(
                section_of(target->writer, section_for(stored_[target->level], target->layer)));
        }
        return piece;
    }

    void launch(const Context& context, std::span<const Array> inputs,
                std::span<const Array> outputs) const {
        const Arithmetic& arithmetic = pass_.arithmetic;
        ImagePart held{{inputs[0], inputs.size() > 1 ? inputs[1] : Array(), arithmetic.alpha},
                       read()};
        for (std::size_t level = 0; level < made_.size(); ++level) {
            if (level > 0 || pass_.turn != nullptr) {
                const ImagePart next{
                    {place_for(context, level, Layer::pixels, outputs),
                     pass_.source.mask ? place_for(context, level, Layer::mask, outputs) : Array(),
                     arithmetic.alpha},
                    made_[level]};
                level > 0
                    ? halve_masked_part(context, pass_.halving_to(level), held, next,
                                        arithmetic.halving, arithmetic.skips_nan)
                    : transform_masked_part(context, *pass_.turn, held, next, arithmetic.skips_nan);
                held = next;
            }
            const MaskedImage own = part_of(held, stored_[level]).image;
            for (std::size_t index = 0; index < targets_.size(); ++index) {
                if (targets_[index]->level == level) { // Costs nothing where it was made in place.
                    copy_into(context,
                              targets_[index]->layer == Layer::mask ? own.mask : own.pixels,
                              outputs[index]);
                }
            }
        }
    }

private:
    [[nodiscard]] Window read() const {
        return pass_.turn != nullptr ? pass_.turn->source_of(made_[0]) : made_[0];
    }

    [[nodiscard]] Section section_for(const Window& window, Layer layer) const {
        Section section{imaging::with_size(section_.origin, {window.left, window.top}),
                        imaging::with_size(section_.shape, window.size)};
        section.shape[3] = layer == Layer::mask ? 1 : section.shape[3];
        return section;
    }

    /// An output if one takes just what is made, else scratch.
    [[nodiscard]] Array place_for(const Context& context, std::size_t level, Layer layer,
                                  std::span<const Array> outputs) const {
        const Shape shape = section_for(made_[level], layer).shape;
        for (std::size_t index = 0; index < targets_.size(); ++index) {
            if (targets_[index]->level == level && targets_[index]->layer == layer &&
                outputs[index].shape() == shape) {
                return outputs[index];
            }
        }
        return context.empty(layer == Layer::mask ? DType::u8 : pass_.source.pixels.dtype(), shape);
    }

    const Pass& pass_;
    Section section_;
    /// What it writes of each level, and what it makes so as to have the source of the next.
    std::vector<Window> stored_;
    std::vector<Window> made_;
    std::vector<const Target*> targets_;
};

} // namespace

void Pass::run(const Context& context, std::span<const Target> targets,
               const Progress& progress) const {
    runtime::drive(
        context, {.pieces = grid.count(),
                  .piece = [&](std::size_t index) { return Chunk(*this, targets, index).piece(); },
                  .launch =
                      [&](std::size_t index, auto inputs, auto outputs) {
                          Chunk(*this, targets, index).launch(context, inputs, outputs);
                      },
                  .progress = progress});
}

} // namespace powertrain::pipeline::raster
