#include "isochrone/access/outline.hpp"

#include <algorithm>
#include <array>

namespace powertrain::isochrone {
namespace {

/// The cells' bounding box with a margin of one. A corner has the index of the cell whose top left
/// it is.
class CellPieces {
public:
    CellPieces(std::span<const std::uint32_t> cells, std::size_t width) {
        std::size_t bottom = 0;
        std::size_t right = 0;
        for (const std::uint32_t cell : cells) {
            top_ = std::min(top_, cell / width);
            bottom = std::max(bottom, cell / width);
            left_ = std::min(left_, cell % width);
            right = std::max(right, cell % width);
        }
        pitch_ = right - left_ + 3;
        pieces_.resize((bottom - top_ + 3) * pitch_);
        traced_.resize(pieces_.size());
        for (const std::uint32_t cell : cells) {
            pieces_[(cell / width - top_ + 1) * pitch_ + cell % width - left_ + 1] = unnumbered;
        }
    }

    /// In columns and rows. Reading order meets a piece's outer ring before its holes.
    std::vector<Polygon> trace() {
        std::vector<Polygon> polygons;
        for (std::size_t cell = 0; cell < pieces_.size(); ++cell) {
            if (pieces_[cell] == unnumbered) {
                polygons.emplace_back();
                number_piece(cell, static_cast<std::uint32_t>(polygons.size()));
            }
            if (pieces_[cell] != 0 && pieces_[cell - pitch_] == 0 && !traced_[cell]) {
                polygons[pieces_[cell] - 1].push_back(ring_from(cell));
            }
        }
        return polygons;
    }

private:
    static constexpr std::uint32_t unnumbered = 0xffffffffU;

    void number_piece(std::size_t start, std::uint32_t number) {
        pieces_[start] = number;
        for (std::vector<std::size_t> pending{start}; !pending.empty();) {
            const std::size_t cell = pending.back();
            pending.pop_back();
            for (const std::size_t next : {cell - 1, cell + 1, cell - pitch_, cell + pitch_}) {
                if (pieces_[next] == unnumbered) {
                    pieces_[next] = number;
                    pending.push_back(next);
                }
            }
        }
    }

    /// Starts east along the cell's top, and keeps the piece on its right. Where the piece touches
    /// itself at a corner it turns left, so that no ring meets itself.
    Ring ring_from(std::size_t start) {
        // East, south, west and north: the step, and the cell ahead on the right of a corner.
        const std::array<std::size_t, 4> steps{1, pitch_, 0 - std::size_t{1}, 0 - pitch_};
        const std::array<std::size_t, 4> ahead{0, 0 - std::size_t{1}, 0 - pitch_ - 1, 0 - pitch_};
        const std::uint32_t piece = pieces_[start];
        Ring ring;
        std::size_t corner = start;
        std::size_t heading = 0;
        do {
            traced_[corner] = traced_[corner] || heading == 0;
            corner += steps[heading];
            const std::size_t left = (heading + 3) % 4;
            if (pieces_[corner + ahead[left]] == piece ||
                pieces_[corner + ahead[heading]] != piece) {
                heading = pieces_[corner + ahead[left]] == piece ? left : (heading + 1) % 4;
                const std::size_t row = corner / pitch_ + top_ - 1;
                ring.push_back(
                    {static_cast<double>(corner % pitch_ + left_ - 1), static_cast<double>(row)});
            }
        } while (corner != start || heading != 0);
        ring.push_back(ring.front());
        return ring;
    }

    std::size_t top_ = SIZE_MAX;
    std::size_t left_ = SIZE_MAX;
    std::size_t pitch_ = 0;
    /// From 1, and 0 outside.
    std::vector<std::uint32_t> pieces_;
    /// Whether a ring has the cell's top side.
    std::vector<bool> traced_;
};

} // namespace

std::vector<Polygon> outline_cells(std::span<const std::uint32_t> cells, std::size_t width,
                                   const GeoTransform& geotransform) {
    if (cells.empty()) {
        return {};
    }
    const GeoTransform& g = geotransform;
    std::vector<Polygon> polygons = CellPieces(cells, width).trace();
    for (Polygon& polygon : polygons) {
        for (Ring& ring : polygon) {
            for (Point& point : ring) {
                point = {g[0] + g[1] * point.x + g[2] * point.y,
                         g[3] + g[4] * point.x + g[5] * point.y};
            }
            if (g[1] * g[5] < g[2] * g[4]) {
                std::reverse(ring.begin(), ring.end());
            }
        }
    }
    return polygons;
}

} // namespace powertrain::isochrone
