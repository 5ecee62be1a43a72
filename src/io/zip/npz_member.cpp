#include "io/zip/npz_member.hpp"

#include <memory>
#include <vector>

#include <zip.h>

#include <powertrain/error.hpp>

#include "support/text.hpp"

namespace powertrain::io {
namespace {

/// DEFLATE spends at least two bits on 258 bytes.
constexpr std::uint64_t best_deflate_ratio = 1032;

/// One thread at a time may use it. The member is closed before its archive.
struct OpenArchive {
    std::string path;
    std::unique_ptr<zip_t, void (*)(zip_t*)> archive{nullptr, zip_discard};
    std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> member{nullptr, zip_fclose};

    void read(void* data, std::size_t bytes) const {
        for (std::size_t done = 0; done < bytes;) {
            const zip_int64_t count =
                zip_fread(member.get(), static_cast<char*>(data) + done, bytes - done);
            if (count <= 0) {
                throw FileError(
                    path, count == 0 ? "is cut short"
                                     : concat("cannot read: ", zip_file_strerror(member.get())));
            }
            done += static_cast<std::size_t>(count);
        }
    }
};

zip_t* open_archive(const std::string& path) {
    int code = 0;
    zip_t* archive = zip_open(path.c_str(), ZIP_RDONLY, &code);
    if (archive == nullptr) {
        zip_error_t error;
        zip_error_init_with_code(&error, code);
        const std::string reason = zip_error_strerror(&error);
        zip_error_fini(&error);
        throw FileError(path, concat("is damaged or cut short (", reason, ")"));
    }
    return archive;
}

zip_uint64_t find_array(const OpenArchive& open, std::string_view key) {
    constexpr std::string_view suffix = ".npy";
    constexpr std::size_t most_keys_shown = 10;
    std::vector<std::string> keys;
    zip_int64_t last_array = 0;
    for (zip_int64_t index = 0; index < zip_get_num_entries(open.archive.get(), 0); ++index) {
        const char* text = zip_get_name(open.archive.get(), index, ZIP_FL_ENC_GUESS);
        std::string_view name = text != nullptr ? text : "";
        if (!name.ends_with(suffix)) {
            continue;
        }
        name.remove_suffix(suffix.size());
        if (name == key) {
            return index;
        }
        last_array = index;
        if (keys.size() < most_keys_shown) {
            keys.push_back(concat('\'', name.substr(0, 60), '\''));
        }
    }
    if (keys.size() != 1) {
        throw FileError(open.path, keys.empty() ? "holds no NumPy array"
                                                : concat("has no array called '", key, "', only ",
                                                         join(keys, ", ")));
    }
    return last_array;
}

} // namespace

StoredNpy open_npz_member(const InputFile& file, std::string_view key) {
    const auto open = std::make_shared<OpenArchive>();
    open->path = file.path().string();
    open->archive.reset(open_archive(open->path));
    zip_t* archive = open->archive.get();
    const zip_uint64_t index = find_array(*open, key);

    constexpr zip_uint64_t needed = ZIP_STAT_SIZE | ZIP_STAT_COMP_SIZE | ZIP_STAT_CRC |
                                    ZIP_STAT_COMP_METHOD | ZIP_STAT_ENCRYPTION_METHOD;
    zip_stat_t entry;
    if (zip_stat_index(archive, index, 0, &entry) != 0 || (entry.valid & needed) != needed) {
        throw FileError(open->path, concat("is damaged (", zip_strerror(archive), ")"));
    }
    if (entry.encryption_method != ZIP_EM_NONE) {
        throw FileError(open->path, "is encrypted");
    }
    const bool deflated = entry.comp_method == ZIP_CM_DEFLATE;
    if (!deflated && entry.comp_method != ZIP_CM_STORE) {
        throw FileError(open->path, concat("uses ZIP compression method ", entry.comp_method,
                                           "; save it with numpy.savez or numpy.savez_compressed"));
    }
    if (entry.comp_size > file.size() ||
        entry.size / (deflated ? best_deflate_ratio : 1) > entry.comp_size) {
        throw FileError(open->path, concat("claims ", format_bytes(entry.size),
                                           ", which is more than the file can hold"));
    }
    // libzip would inflate and check on one thread, at half the speed of doing both apart.
    open->member.reset(zip_fopen_index(archive, index, ZIP_FL_COMPRESSED));
    if (!open->member) {
        throw FileError(open->path, concat("cannot read: ", zip_strerror(archive)));
    }
    return {.read = [open](void* data, std::size_t bytes) { open->read(data, bytes); },
            .stored_bytes = entry.comp_size,
            .bytes = entry.size,
            .deflated = deflated,
            .crc = entry.crc};
}

} // namespace powertrain::io
