#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>

// The one rule on what an output may replace. InputFile notes each file that it opens, and
// OutputFile and PendingPath check each output, both at the start and just before it appears.
namespace powertrain {

/// Every command and every public function that writes a file starts with one of these. While it
/// lives, no output replaces a file that this thread or its helpers have read. One made inside
/// another shares that one's files.
class JobFiles {
public:
    explicit JobFiles(bool overwrite = false);
    JobFiles(const JobFiles&) = delete;
    JobFiles& operator=(const JobFiles&) = delete;
    ~JobFiles();

    /// For `--overwrite`, which is parsed once a command's job has begun.
    void allow_overwrite() noexcept { overwrite_ = true; }

    /// This thread's innermost one, or null.
    static JobFiles*& current() noexcept;

    struct Inputs;
    [[nodiscard]] Inputs& inputs() const noexcept { return *inputs_; }
    [[nodiscard]] bool overwrites() const noexcept { return overwrite_; }

private:
    JobFiles* outer_;
    std::shared_ptr<Inputs> inputs_;
    bool overwrite_;
};

/// While it lives, what this thread reads is no input: an earlier output, or a cache.
class UnnotedReads {
public:
    UnnotedReads();
    UnnotedReads(const UnnotedReads&) = delete;
    UnnotedReads& operator=(const UnnotedReads&) = delete;
    ~UnnotedReads();

private:
    JobFiles* job_;
};

/// For a file that is not read through InputFile: by another library, or as "/dev/stdin".
void note_input(const std::filesystem::path& path);

/// Lets an output replace this input, because the output holds all of it.
void allow_in_place(const std::filesystem::path& path);

/// Says what an existing file or folder holds that the job would not write again, in words that
/// follow "it": "holds the data set 'labels'". "" if nothing. An Error counts as an answer.
using ForeignContent = std::function<std::string(const std::filesystem::path& existing)>;

/// Throws a FileError if `path`, or a file in the folder `path`, is an input. Without overwrite,
/// also if it is read-only or has foreign content.
void check_replaceable(const std::filesystem::path& path, const ForeignContent& foreign = {});

} // namespace powertrain
