#include "support/job_files.hpp"

#include <map>
#include <mutex>
#include <set>
#include <utility>

#include <powertrain/error.hpp>

#include "support/os/files.hpp"
#include "support/text.hpp"

namespace powertrain {

namespace fs = std::filesystem;

struct JobFiles::Inputs {
    std::mutex mutex;
    /// The name under which each was read.
    std::map<os::FileIdentity, fs::path> read;
    std::set<os::FileIdentity> in_place;
};

namespace {

[[noreturn]] void refuse_without_overwrite(const fs::path& path, const std::string& reason) {
    throw FileError(path.string(), concat("was not replaced, since it ", reason,
                                          "; choose another name, or use --overwrite (in Python "
                                          "and C++, the option overwrite)"));
}

void refuse_if_input(const JobFiles& job, const fs::path& path) {
    const std::optional<os::FileIdentity> identity = os::identity_of(path);
    JobFiles::Inputs& inputs = job.inputs();
    const std::lock_guard lock(inputs.mutex);
    const auto input = identity ? inputs.read.find(*identity) : inputs.read.end();
    if (input != inputs.read.end() && !inputs.in_place.contains(*identity) &&
        os::identity_of(input->second) == identity) {
        throw FileError(path.string(),
                        concat("is an input of this job",
                               input->second == path ? "" : " (" + input->second.string() + ')',
                               ", which would be lost; choose another name for the output"));
    }
}

std::string foreign_content_of(const fs::path& path, const ForeignContent& foreign) {
    const UnnotedReads unnoted;
    try {
        return foreign(path);
    } catch (const Error& error) {
        return concat("is not an earlier result (", error.what(), ')');
    }
}

} // namespace

JobFiles::JobFiles(bool overwrite)
    : outer_(current()), inputs_(outer_ != nullptr ? outer_->inputs_ : std::make_shared<Inputs>()),
      overwrite_(overwrite || (outer_ != nullptr && outer_->overwrite_)) {
    current() = this;
}

JobFiles::~JobFiles() {
    current() = outer_;
}

JobFiles*& JobFiles::current() noexcept {
    thread_local JobFiles* job = nullptr;
    return job;
}

UnnotedReads::UnnotedReads() : job_(std::exchange(JobFiles::current(), nullptr)) {}

UnnotedReads::~UnnotedReads() {
    JobFiles::current() = job_;
}

void note_input(const fs::path& path) {
    const JobFiles* const job = JobFiles::current();
    if (const auto identity = job != nullptr ? os::identity_of(path) : std::nullopt) {
        const std::lock_guard lock(job->inputs().mutex);
        job->inputs().read.insert_or_assign(*identity, path);
    }
}

void allow_in_place(const fs::path& path) {
    const JobFiles* const job = JobFiles::current();
    if (const auto identity = job != nullptr ? os::identity_of(path) : std::nullopt) {
        const std::lock_guard lock(job->inputs().mutex);
        job->inputs().in_place.insert(*identity);
    }
}

void check_replaceable(const fs::path& path, const ForeignContent& foreign) {
    std::error_code ignored;
    const bool folder = fs::is_directory(path, ignored);
    if (!folder && !fs::is_regular_file(path, ignored)) {
        return;
    }
    const JobFiles* const job = JobFiles::current();
    const bool overwrite = job != nullptr && job->overwrites();
    // An input is the graver reason, so the others wait until all have been seen.
    fs::path read_only;
    const auto look_at = [&](const fs::path& entry) {
        if (job != nullptr) {
            refuse_if_input(*job, entry);
        }
        if (!overwrite && read_only.empty() && os::is_read_only(entry)) {
            read_only = entry;
        }
    };
    look_at(path);
    if (folder) {
        for (const fs::directory_entry& entry : fs::recursive_directory_iterator(path, ignored)) {
            look_at(entry.path());
        }
    }
    if (!read_only.empty()) {
        refuse_without_overwrite(read_only, "is read-only");
    }
    if (!overwrite && foreign && !fs::is_empty(path, ignored)) {
        if (const std::string content = foreign_content_of(path, foreign); !content.empty()) {
            refuse_without_overwrite(path, content);
        }
    }
}

} // namespace powertrain
