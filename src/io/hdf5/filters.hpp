#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

// The filters that we undo ourselves, so that chunks are decoded on all threads and need no
// plug-in.
namespace powertrain::io::hdf5 {

struct Filter {
    int id = 0;
    std::string name{};
    std::vector<unsigned> parameters{};
};

/// Whether `decode_chunk` knows this pipeline.
bool can_decode(std::span<const Filter> pipeline);

/// Undoes the filters whose bits are not set in `skipped`. False if the chunk is damaged.
bool decode_chunk(std::span<const Filter> pipeline, unsigned skipped,
                  std::span<const std::uint8_t> stored, std::span<std::uint8_t> out);

} // namespace powertrain::io::hdf5
