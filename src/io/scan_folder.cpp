#include <algorithm>
#include <map>
#include <set>

#include <powertrain/error.hpp>

#include "io/scan_file.hpp"
#include "io/stack_formats.hpp"
#include "support/text.hpp"

namespace powertrain::io {
namespace {

using FrameFiles = std::vector<std::filesystem::path>;

std::size_t occurrences(const std::filesystem::path& file, std::string_view word) {
    const std::string stem = lower_case(file.stem().string());
    std::size_t count = 0;
    for (std::size_t at = stem.find(word); at != std::string::npos; at = stem.find(word, at + 1)) {
        ++count;
    }
    return count;
}

/// The files that hold one of the words more often than all do: then it names the sample.
FrameFiles files_named(const FrameFiles& all, std::initializer_list<std::string_view> words) {
    std::map<std::string_view, std::size_t> shared;
    for (const std::string_view word : words) {
        shared[word] = occurrences(all.front(), word);
        for (const auto& file : all) {
            shared[word] = std::min(shared[word], occurrences(file, word));
        }
    }
    FrameFiles named = all;
    std::erase_if(named, [&](const auto& file) {
        return std::all_of(words.begin(), words.end(),
                           [&](auto word) { return occurrences(file, word) == shared[word]; });
    });
    return named;
}

FrameFiles files_without(FrameFiles files, const FrameFiles& others) {
    const std::set<std::filesystem::path> taken(others.begin(), others.end());
    std::erase_if(files, [&](const auto& file) { return taken.contains(file); });
    return files;
}

constexpr std::string_view name_digits = "0123456789";

std::string without_numbers(const std::filesystem::path& file) {
    std::string stem = lower_case(file.stem().string());
    std::erase_if(stem, [](char character) {
        return name_digits.find(character) != std::string::npos || character == '.' ||
               character == '-' || character == '+';
    });
    return stem;
}

void require_one_series(const FrameFiles& files) {
    std::map<std::string, FrameFiles> series;
    for (const auto& file : files) {
        series[without_numbers(file)].push_back(file);
    }
    const auto [fewest, most] =
        std::minmax_element(series.begin(), series.end(), [](const auto& one, const auto& other) {
            return one.second.size() < other.second.size();
        });
    if (series.size() > 1) {
        throw FileError(fewest->second.front().string(),
                        concat("its name differs from that of the projection ",
                               most->second.front().filename().string(),
                               " by more than a number; move it out of the folder, and if it is a "
                               "flat or a dark, give it with --flats or --darks"));
    }
}

long long last_number_in(const std::filesystem::path& file) {
    std::string stem = file.stem().string();
    stem.resize(stem.find_last_of(name_digits) + 1);
    return parse_integer(stem.substr(stem.find_last_not_of(name_digits) + 1)).value_or(-1);
}

/// Where numbers that count up by one skip some, which no flat or dark has taken.
std::string skipped_number(const FrameFiles& projections, const FrameFiles& others) {
    std::set<long long> taken;
    for (const auto& file : others) {
        taken.insert(last_number_in(file));
    }
    std::size_t by_one = 0;
    std::string first_gap;
    for (std::size_t index = 1; index < projections.size(); ++index) {
        const long long before = last_number_in(projections[index - 1]);
        const long long step = last_number_in(projections[index]) - before;
        by_one += step == 1 ? 1 : 0;
        if (step > 1 && !taken.contains(before + 1) && first_gap.empty()) {
            first_gap =
                concat("a file is missing between ", projections[index - 1].filename().string(),
                       " and ", projections[index].filename().string());
        }
    }
    return 4 * by_one >= 3 * projections.size() ? first_gap : "";
}

} // namespace

ScanFile open_scan_folder(const std::filesystem::path& folder, bool projections) {
    const FrameFiles all = tiffs_in(folder);
    const FrameFiles darks = files_named(all, {"dark"});
    const FrameFiles flats = files_without(files_named(all, {"flat", "white"}), darks);
    const FrameFiles rest = files_without(files_without(all, darks), flats);
    if (projections) {
        require_one_series(rest);
    }
    const auto stack_of = [&](const FrameFiles& files, const char* what) {
        const std::string name = folder.string() + what;
        return files.empty() ? std::nullopt
                             : std::optional(as_frame_stack(name, read_tiffs(name, files)));
    };
    return {.format = "TIFF",
            .data = stack_of(rest, ""),
            .flats = stack_of(flats, ": the flats"),
            .darks = stack_of(darks, ": the darks"),
            .missing_file = skipped_number(rest, files_without(all, rest))};
}

} // namespace powertrain::io
