#pragma once

#include <filesystem>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>

#include <powertrain/dtype.hpp>
#include <powertrain/shape.hpp>

#include "io/hdf5/api.hpp"

// What every use of HDF5 starts from.
namespace powertrain::io::hdf5 {

inline constexpr const char* unreadable = "cannot read";

/// Every call into HDF5 happens under one of these. It keeps our other threads out, since not every
/// build of HDF5 is safe for them, and it stops HDF5 from printing its errors.
class Session {
public:
    /// `name` is what errors are about.
    explicit Session(std::string name);
    Session(const Session&) = delete;
    Session& operator=(const Session&) = delete;
    ~Session();

    [[nodiscard]] const std::string& name() const noexcept { return name_; }

    /// Passes on an identifier, count or status; a negative one throws with HDF5's reason.
    template <class Result> Result check(Result result, std::string_view problem) const {
        if (result < 0) {
            fail(problem);
        }
        return result;
    }

private:
    [[noreturn]] void fail(std::string_view problem) const;

    std::unique_lock<std::recursive_mutex> lock_;
    std::string name_;
    H5E_auto2_t printer_ = nullptr;
    void* printer_data_ = nullptr;
};

/// Owns an identifier of any kind. A file stays open for as long as anything in it is.
class Handle {
public:
    explicit Handle(hid_t id) : id_(id) {}
    Handle(Handle&& other) noexcept : id_(std::exchange(other.id_, H5I_INVALID_HID)) {}
    ~Handle();

    operator hid_t() const noexcept { return id_; } // NOLINT(google-explicit-constructor)

private:
    hid_t id_;
};

Handle open_file(const Session& session, const std::filesystem::path& path);

/// Whether every link along the path is there. The last one may still lead nowhere.
bool has_link(hid_t parent, const std::string& path);

/// Notes each file on the way there as an input of the job.
Handle open_dataset(const Session& session, hid_t file, const std::string& path);

/// For the functions that tell a name's length when they are given no room for it.
template <class Query> std::string queried_name(const Session& session, const Query& query) {
    std::string name(static_cast<std::size_t>(session.check(query(nullptr, 0), unreadable)), '\0');
    session.check(query(name.data(), name.size() + 1), unreadable);
    return name;
}

/// The file that holds the object, which a link may have led to.
std::filesystem::path file_of(const Session& session, hid_t object);

Shape shape_of(const Session& session, hid_t dataset);

/// The library's type for ours. It has none for f16.
hid_t native_type(DType dtype);

} // namespace powertrain::io::hdf5
