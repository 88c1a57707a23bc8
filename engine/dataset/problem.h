#pragma once

#include "engine/core/monitor.h"
#include "engine/geometry/box.h"

#include <optional>

namespace headroom {

/// Something that was repaired or left out without ending the work, or that would harm a training.
struct Problem {
    /// In the order in which they are shown, the gravest first.
    enum class Kind {
        UnusableImage,
        UnreadFile,
        MissingImage,
        LeftOutObject,
        ConflictingLabels,
        Interpretation, ///< The files allow several readings, or had to be converted.
        Pixels,
        Classes,
        Splits,
        RepairedObject,
        UnlabelledImage,
        UnfinishedImage,
        DuplicateImage,
        DuplicateObject,
        TinyObject,
        RareClass,
        RotatedBoxes,
        Other,
    };

    Kind kind = Kind::Other;
    Path file;
    std::string message;
    Path image;               ///< The image that it concerns, where `file` is another.
    std::optional<Box> place; ///< In that image's upright pixels.

    static Problem of(Kind kind, const Error& error)
    {
        return {kind, error.file(), error.causeAndAdvice()};
    }
    /// A sentence, as an error's would be.
    std::string describe() const { return badInput(message, file).what(); }
};

/// For JSON and the store, such as "missing_image".
std::string nameOf(Problem::Kind kind);
Problem::Kind problemKindNamed(std::string_view name);
/// A heading, such as "Labels without an image".
std::string titleOf(Problem::Kind kind);

/// Calls `work` on each item, with progress. Bad input in one item does not cost the others, and is
/// returned as a problem of that `kind`.
template <typename Item, typename Work>
[[nodiscard]] std::vector<Problem>
forEachReporting(const std::vector<Item>& items, const std::string& activity,
                 const Monitor& monitor, Problem::Kind kind, const Work& work)
{
    std::vector<Problem> problems;
    for (Progress progress{activity, 0, std::ssize(items)}; const Item& item : items) {
        monitor.advance(progress);
        ++progress.done;
        try {
            work(item);
        } catch (const Error& error) {
            if (error.kind() != Error::Kind::BadInput)
                throw;
            problems.push_back(Problem::of(kind, error));
        }
    }
    return problems;
}

inline void append(std::vector<Problem>& problems, const std::vector<Problem>& more)
{
    problems.insert(problems.end(), more.begin(), more.end());
}

} // namespace headroom
