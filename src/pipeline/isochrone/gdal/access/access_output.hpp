#pragma once

#include <filesystem>
#include <optional>

#include <powertrain/io/access.hpp>

#include "io/formats.hpp"
#include "support/output_file.hpp"

namespace powertrain::isochrone {

/// The map or the table of an accessibility job, and its preview.
class AccessOutput {
public:
    /// Throws what the paths give cause for, before anything is read.
    static void check(const std::filesystem::path& path, const io::AccessibilityOptions& options,
                      bool table);

    AccessOutput(const std::filesystem::path& path, const io::AccessibilityReport& report,
                 const io::AccessibilityOptions& options);

    /// f32 (height, width, bands). A table's rows come in order.
    [[nodiscard]] const Writer& writer() const noexcept { return writer_; }
    void commit();

private:
    void write_rows(std::size_t first, const HostView& rows);
    void keep_for_preview(const Shape& origin, const HostView& part) const;

    const io::AccessibilityReport& report_;
    std::filesystem::path preview_;
    std::size_t shown_band_;
    /// A large map shows every `step_`th row and column.
    std::size_t step_;
    HostArray shown_;
    io::NewArray map_;
    std::optional<OutputFile> table_;
    Writer writer_;
};

} // namespace powertrain::isochrone
