#include "io/formats.hpp"

#include <algorithm>

#include <powertrain/error.hpp>

#include "io/raster_formats.hpp"
#include "support/input_file.hpp"
#include "support/text.hpp"

namespace powertrain::io {
namespace {

bool serves(const Format& format, Role role) {
    return role == Role::any || format.role == Role::any || format.role == role;
}

template <class Accepts> const Format* first_format(Role role, const Accepts& accepts) {
    for (const Format* const format : all_formats()) {
        if (serves(*format, role) && accepts(*format)) {
            return format;
        }
    }
    return nullptr;
}

/// "a, b or c", without repeats.
std::string as_choice(const std::vector<std::string>& words) {
    std::vector<std::string> distinct;
    for (const std::string& word : words) {
        if (std::find(distinct.begin(), distinct.end(), word) == distinct.end()) {
            distinct.push_back(word);
        }
    }
    const std::string last = distinct.back();
    distinct.pop_back();
    return distinct.empty() ? last : concat(join(distinct, ", "), " or ", last);
}

} // namespace

std::span<const Format* const> all_formats() {
    static const std::vector<const Format*> formats = [] {
        std::vector<const Format*> all{&npy_format()};
        for (const auto group : {picture_formats, stack_formats, raster_formats}) {
            for (const Format& format : group()) {
                all.push_back(&format);
            }
        }
        return all;
    }();
    return formats;
}

Specimen specimen_of(const std::filesystem::path& path) {
    if (std::error_code ignored; std::filesystem::is_directory(path, ignored)) {
        return {.path = path, .is_folder = true};
    }
    const InputFile file(path);
    std::string head(std::min<std::uint64_t>(file.size(), 4096), '\0');
    file.read_at(0, head.data(), head.size());
    return {.path = path, .head = std::move(head)};
}

const Format* find_format(const Specimen& specimen, Role role) {
    return first_format(role, [&](const Format& format) {
        return format.open != nullptr && format.recognises(specimen);
    });
}

const Format* find_output_format(const std::filesystem::path& path, Role role) {
    const auto writing = [&](const std::string& suffix) {
        return first_format(role, [&](const Format& format) {
            return format.create != nullptr &&
                   std::count(format.suffixes.begin(), format.suffixes.end(), suffix) > 0;
        });
    };
    const std::filesystem::path name = path.has_filename() ? path : path.parent_path();
    const Format* const named = writing(extension_of(name));
    std::error_code ignored;
    const bool folder = !path.has_filename() || std::filesystem::is_directory(path, ignored);
    return named == nullptr && folder ? writing("") : named;
}

StoredArray open_array(const std::filesystem::path& path, const OpenOptions& options) {
    const bool no_file = options.role != Role::stack && is_gdal_name(path);
    const Specimen specimen = no_file ? Specimen{path} : specimen_of(path);
    const Format* const format =
        no_file ? &raster_formats().back() : find_format(specimen, options.role);
    if (format == nullptr) {
        std::vector<std::string> known;
        for (const Format* const other : all_formats()) {
            if (other->open != nullptr && serves(*other, options.role)) {
                known.emplace_back(other->name);
            }
        }
        throw FileError(path.string(), specimen.is_folder      ? "is a folder, not a file"
                                       : specimen.head.empty() ? "is empty"
                                                               : "is not " + as_choice(known));
    }
    StoredArray array = format->open(path, options);
    array.format = format;
    array.name = array.name.empty() ? path.string() : array.name;
    return array;
}

const Format& output_format(const std::filesystem::path& path, Role role) {
    if (const Format* const format = find_output_format(path, role)) {
        return *format;
    }
    std::vector<std::string> known;
    for (const Format* const format : all_formats()) {
        if (format->create != nullptr && serves(*format, role)) {
            const std::string_view suffix = format->suffixes.front();
            known.push_back(suffix.empty() ? concat("a name without a suffix for ", format->name)
                                           : std::string(suffix));
        }
    }
    throw FileError(path.string(), "cannot write this format: use " + as_choice(known));
}

NewArray create_array(const std::filesystem::path& path, const ArrayLayout& layout,
                      const CreateOptions& options) {
    return output_format(path, options.role).create(path, layout, options);
}

ForeignContent other_than(const Format& format) {
    return [&format](const std::filesystem::path& existing) -> std::string {
        if (!format.recognises(specimen_of(existing))) {
            return concat("is not ", format.name);
        }
        return format.holds_more != nullptr ? format.holds_more(existing) : "";
    };
}

ForeignContent other_than_text(std::string kind,
                               std::function<bool(std::string_view line)> is_ours) {
    return [kind = std::move(kind), is_ours = std::move(is_ours)](const auto& existing) {
        const std::string head = specimen_of(existing).head;
        const bool text = head.find('\0') == std::string::npos;
        return text && is_ours(trim(split(head, '\n').front())) ? "" : "is not " + kind;
    };
}

} // namespace powertrain::io
