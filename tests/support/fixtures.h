#pragma once

#include "engine/core/error.h"
#include "engine/dataset/dataset.h"
#include "engine/text/phrases.h"

#include <functional>
#include <optional>

// Free of Qt, so that the tests of `neural` can use it too.
namespace headroom::test {

/// A temporary folder with a space and non-ASCII letters in its name.
class Scratch {
public:
    Scratch();
    Scratch(const Scratch&) = delete;
    Scratch& operator=(const Scratch&) = delete;
    ~Scratch();

    const Path& path() const { return m_path; }
    Path operator/(std::string_view name) const { return m_path / pathFromUtf8(name); }

    /// These create the folders on the way, and return the file's path.
    Path write(std::string_view name, std::string_view content) const;
    Path writeImage(std::string_view name, Size size = {100, 80}) const;

private:
    Path m_path;
};

/// The sample's scenes at a quarter of their size, in `scratch/images`: first train, then val.
Dataset smallDataset(const Scratch& scratch, int trainImages, int valImages);

/// `smallDataset` as a project, whose folder is returned.
Path smallProject(const Scratch& scratch, int trainImages = 12, int valImages = 3);

/// The engine error that `action` throws, if it does.
std::optional<Error> errorOf(const std::function<void()>& action);

/// The message of the bad-input error that `action` throws, or what it did instead.
std::string refusalOf(const std::function<void()>& action);

} // namespace headroom::test
